snugfit_library(
  learning
  SOURCES
    clauses.cpp
    differences.cpp
    graph_model.cpp
    learner.cpp
    stacks.cpp
    sums.cpp
  DEPENDS snugfit_core
)

snugfit_library(
  model
  SOURCES
    assigned_solver.cpp
    assignment.cpp
    budget.cpp
    eviction.cpp
    flexible_solver.cpp
    hinted_plan.cpp
    joint_search.cpp
    pair_annealing.cpp
    pair_search.cpp
    pair_solver.cpp
    pool_filler.cpp
    pool_solver.cpp
  DEPENDS snugfit_engine
)

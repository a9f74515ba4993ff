snugfit_library(
  generate
  SOURCES
    constraints.cpp
    derived.cpp
    generate.cpp
    packings.cpp
    transformer.cpp
  DEPENDS snugfit_cpu snugfit_metrics
)

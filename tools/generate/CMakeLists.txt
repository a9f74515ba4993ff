snugfit_library(
  generate
  SOURCES
    constraints.cpp
    dataflow.cpp
    derived.cpp
    generate.cpp
    packings.cpp
    sharing.cpp
    streams.cpp
    transformer.cpp
  DEPENDS snugfit_cpu snugfit_metrics
)

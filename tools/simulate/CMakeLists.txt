snugfit_library(
  simulate
  SOURCES
    allocators.cpp
    heap.cpp
    projection.cpp
    replay.cpp
  DEPENDS snugfit_metrics
)

snugfit_library(
  metrics
  SOURCES
    coverage.cpp
    features.cpp
    fragmentation.cpp
    layout.cpp
    overlaps.cpp
    timeline.cpp
  DEPENDS snugfit_core
)

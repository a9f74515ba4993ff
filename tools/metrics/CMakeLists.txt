snugfit_library(
  metrics
  SOURCES
    coverage.cpp
    features.cpp
    fragmentation.cpp
    layout.cpp
    timeline.cpp
  DEPENDS snugfit_core
)

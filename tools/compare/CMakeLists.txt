snugfit_library(
  compare
  SOURCES
    comparison.cpp
    corpus.cpp
    fingerprint.cpp
    manifest.cpp
    plot.cpp
    runner.cpp
    runs.cpp
    simulation.cpp
    tables.cpp
  DEPENDS snugfit_api snugfit_baselines snugfit_generate snugfit_io snugfit_report snugfit_simulate
)

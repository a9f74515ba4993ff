snugfit_library(
  baselines
  SOURCES
    baselines.cpp
    greedy.cpp
    job.cpp
    minimalloc.cpp
    order_search.cpp
    telamalloc.cpp
  DEPENDS snugfit_cpu snugfit_metrics
)

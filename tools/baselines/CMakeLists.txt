snugfit_library(
  baselines
  SOURCES
    baselines.cpp
    greedy.cpp
    job.cpp
    list_schedules.cpp
    minimalloc.cpp
    order_search.cpp
    telamalloc.cpp
  DEPENDS snugfit_solver snugfit_metrics
)

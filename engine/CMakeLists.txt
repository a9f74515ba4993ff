snugfit_library(
  engine
  SOURCES
    accelerator.cpp
    batch_repair.cpp
    draft.cpp
    instance_solver.cpp
    neighbourhood_search.cpp
    part_solver.cpp
    window_repair.cpp
    working_plan.cpp
  DEPENDS snugfit_cpu snugfit_gpu
)

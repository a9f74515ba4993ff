snugfit_library(
  cpu
  SOURCES
    batch_evaluator.cpp
    brancher.cpp
    first_fit.cpp
    guide.cpp
    job_queue.cpp
    obstacle_tables.cpp
    occupancy.cpp
    orders.cpp
    partial_plan.cpp
    rank_tree.cpp
    refuted_parts.cpp
    scheduler.cpp
    search_space.cpp
    skyline.cpp
    valley_search.cpp
  DEPENDS snugfit_core snugfit_partition
)
if(SNUGFIT_THREADS)
  target_sources(snugfit_cpu PRIVATE threads_tbb.cpp)
  target_link_libraries(snugfit_cpu PRIVATE TBB::tbb Threads::Threads)
else()
  target_sources(snugfit_cpu PRIVATE threads_serial.cpp)
endif()

snugfit_library(
  cpu
  SOURCES
    cdcl/clauses.cpp
    cdcl/differences.cpp
    cdcl/graph_model.cpp
    cdcl/solver.cpp
    cdcl/stacks.cpp
    cdcl/sums.cpp
    dfs/brancher.cpp
    dfs/guide.cpp
    dfs/nogoods.cpp
    dfs/obstacle_tables.cpp
    dfs/partial_plan.cpp
    dfs/search_space.cpp
    dfs/valley_search.cpp
    greedy/first_fit.cpp
    greedy/occupancy.cpp
    greedy/orders.cpp
    greedy/rank_tree.cpp
    greedy/sequential.cpp
    greedy/skyline.cpp
    threads/job_queue.cpp
    threads/scheduler.cpp
  DEPENDS snugfit_core snugfit_partition
)
if(SNUGFIT_THREADS)
  target_sources(snugfit_cpu PRIVATE threads/threads_tbb.cpp)
  target_link_libraries(snugfit_cpu PRIVATE TBB::tbb Threads::Threads)
else()
  target_sources(snugfit_cpu PRIVATE threads/threads_serial.cpp)
endif()

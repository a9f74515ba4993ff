snugfit_executable(
  snugfit_microbench
  SOURCES
    ../test/support/planted.cpp
    device_bench.cpp
    microbench.cpp
  DEPENDS snugfit_api snugfit_generate snugfit_io benchmark::benchmark_main
)
snugfit_executable(snugfit_call_timer SOURCES call_timer.cpp DEPENDS snugfit_replay)
snugfit_executable(snugfit_feature_timer SOURCES feature_timer.cpp DEPENDS snugfit_c snugfit_compare snugfit_replay)

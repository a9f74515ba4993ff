snugfit_executable(
  snugfit_tests
  SOURCES
    api/advice_test.cpp
    api/batch_test.cpp
    api/c_api_test.cpp
    core/checker_sharing_test.cpp
    core/checker_test.cpp
    core/clique_bound_test.cpp
    core/graph_test.cpp
    core/instance_form_test.cpp
    core/max_flow_test.cpp
    core/rank_set_test.cpp
    core/sort_test.cpp
    core/validate_test.cpp
    cpu/cdcl_test.cpp
    cpu/constructors_test.cpp
    cpu/dfs_test.cpp
    cpu/nogoods_test.cpp
    gpu/chain_test.cpp
    gpu/device_test.cpp
    io/graph_formats_test.cpp
    io/json_test.cpp
    io/numbers_test.cpp
    io/output_file_test.cpp
    io/plan_csv_test.cpp
    io/problem_csv_test.cpp
    partition/parts_test.cpp
    solver/cases_test.cpp
    solver/dovetail_test.cpp
    solver/engine_test.cpp
    solver/hints_test.cpp
    solver/improvers_test.cpp
    solver/model_test.cpp
    solver/order_searches_test.cpp
    solver/pool_searches_test.cpp
    solver/reorder_test.cpp
    solver/restrictions_test.cpp
    solver/skeleton_test.cpp
    solver/soundness_test.cpp
    solver/spills_test.cpp
    solver/stops_test.cpp
    support/breeder.cpp
    support/brute_force.cpp
    support/planted.cpp
    support/random_graph.cpp
    support/shell.cpp
    tools/allocators_test.cpp
    tools/batch_command_test.cpp
    tools/command_test.cpp
    tools/faults_test.cpp
    tools/generate_test.cpp
    tools/graph_commands_test.cpp
    tools/minimalloc_test.cpp
    tools/report_test.cpp
    tools/summary_test.cpp
    tools/tool_commands_test.cpp
  DEPENDS snugfit_api snugfit_io fmt::fmt TBB::tbb nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main
)
add_dependencies(snugfit_tests snugfit minimalloc)
if(SNUGFIT_SANITIZE) # these are searches too
  set_source_files_properties(support/breeder.cpp support/brute_force.cpp support/model_oracle.cpp
                              PROPERTIES COMPILE_OPTIONS -O1)
endif()
target_compile_definitions(snugfit_tests PRIVATE SNUGFIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 SNUGFIT_BIN_DIR="$<TARGET_FILE_DIR:snugfit>")

target_link_libraries(snugfit_tests PRIVATE snugfit_compare)
target_link_libraries(snugfit_tests PRIVATE snugfit_c)
target_sources(snugfit_tests PRIVATE ../tools/cli/summary_json.cpp ../tools/cli/summary_text.cpp)
target_link_libraries(snugfit_tests PRIVATE snugfit_program)

# scripts/test-packages builds it outside the checkout. Here it only gives the linters its flags.
add_executable(snugfit_consumer EXCLUDE_FROM_ALL consumer/plans.cpp)
target_link_libraries(snugfit_consumer PRIVATE snugfit::snugfit)

# Likewise for scripts/fuzz.
add_library(snugfit_fuzz OBJECT EXCLUDE_FROM_ALL fuzz/mutator.cpp fuzz/parsers.cpp)
target_link_libraries(snugfit_fuzz PRIVATE snugfit_io)
snugfit_library(model_oracle SOURCES support/model_oracle.cpp DEPENDS snugfit_core)
target_link_libraries(snugfit_tests PRIVATE snugfit_model_oracle)

# Programs of their own, so that scripts/test-stress has little to build under each sanitizer. In the second,
# support/plain_threads.cpp is linked first and so takes the place of the oneTBB back end.
set(stressed snugfit_api snugfit_generate snugfit_model_oracle TBB::tbb GTest::gtest_main)
snugfit_executable(snugfit_stress_tests SOURCES api/random_calls_test.cpp api/threads_test.cpp
                   DEPENDS ${stressed} snugfit_c)
snugfit_executable(snugfit_race_tests SOURCES support/plain_threads.cpp api/threads_test.cpp gpu/chain_test.cpp DEPENDS ${stressed})
set_target_properties(snugfit_race_tests PROPERTIES EXCLUDE_FROM_ALL ON)

include(GoogleTest)
gtest_discover_tests(snugfit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
gtest_discover_tests(snugfit_stress_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

# A program of its own, because some of the CUDA runtime is replaced in it.
if(SNUGFIT_CUDA)
  find_package(Thrust REQUIRED CONFIG HINTS ${CUDAToolkit_LIBRARY_DIR}/cmake)
  thrust_create_target(thrust_on_host HOST CPP DEVICE CPP)
  get_target_property(thrust_folders _Thrust_Thrust INTERFACE_INCLUDE_DIRECTORIES)
  snugfit_executable(snugfit_thrust_tests SOURCES support/planted.cpp gpu/thrust_test.cpp
                     DEPENDS snugfit_generate snugfit_gpu thrust_on_host GTest::gtest_main)
  target_include_directories(snugfit_thrust_tests SYSTEM PRIVATE ${thrust_folders})
  target_link_options(snugfit_thrust_tests PRIVATE LINKER:--wrap=cudaMalloc,--wrap=cudaMemcpy,--wrap=cudaFree)
  gtest_discover_tests(snugfit_thrust_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

# The table of constants as a tuning build has it, without compiling the searches again.
snugfit_executable(snugfit_tuning_probe SOURCES core/tuning_probe.cpp ../core/tuning.cpp)
target_compile_definitions(snugfit_tuning_probe PRIVATE SNUGFIT_TUNING)
function(snugfit_tuning_test name setting expected)
  add_test(NAME Tuning.${name} COMMAND snugfit_tuning_probe)
  set_tests_properties(Tuning.${name} PROPERTIES ENVIRONMENT ${setting} PASS_REGULAR_EXPRESSION "${expected}")
endfunction()
set(variable SNUGFIT_LADDER_AIM_AT_BOUND)
snugfit_tuning_test(SetsAConstant ${variable}=16 "^16 sixteenths\n$")
snugfit_tuning_test(RefusesAValueOutOfRange ${variable}=17 "^${variable} must be [^\n]* 0 to 16, not \"17\"\n$")
snugfit_tuning_test(RefusesAMalformedValue ${variable}=3x "^${variable} must be [^\n]*\"3x\"\n$")
snugfit_tuning_test(ListsTheTable SNUGFIT_LIST_TUNING=1 "\n${variable}=[0-9]+  # 0 to 16: ")

snugfit_library(
  core
  SOURCES
    problem.cpp
    subproblem.cpp
    validation.cpp
    check/checker.cpp
    check/checker_sort.cpp
    check/checker_sweep.cpp
    lowering/alias_groups.cpp
    lowering/anchors.cpp
    lowering/bounds.cpp
    lowering/exclusions.cpp
    lowering/group_shapes.cpp
    lowering/instance_form.cpp
    lowering/lowering.cpp
    lowering/pair_graph.cpp
    lowering/pieces.cpp
    lowering/pool_choices.cpp
    lowering/sections.cpp
    lowering/separations.cpp
    util/sort.cpp
)
if(SNUGFIT_TUNING)
  target_sources(snugfit_core PRIVATE tuning.cpp)
  target_compile_definitions(snugfit_core PUBLIC SNUGFIT_TUNING)
endif()

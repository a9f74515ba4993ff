snugfit_library(
  api
  SOURCES
    batch.cpp
    explain.cpp
    explanation_text.cpp
    solve.cpp
  DEPENDS snugfit_solver
)

include(${PROJECT_SOURCE_DIR}/cmake/public_headers.cmake)

# snugfit::snugfit is for C++. snugfit::c is the shared library libsnugfit, which exports the C interface alone.
add_library(snugfit_cpp INTERFACE)
target_compile_features(snugfit_cpp INTERFACE cxx_std_20)
target_link_libraries(snugfit_cpp INTERFACE $<LINK_ONLY:snugfit_api>)
set_target_properties(snugfit_cpp PROPERTIES EXPORT_NAME snugfit)
add_library(snugfit::snugfit ALIAS snugfit_cpp)
snugfit_publish_headers(api/snugfit.h api/snugfit_c.h)

if(SNUGFIT_FILES)
  snugfit_library(replay SOURCES replay.cpp DEPENDS snugfit_api snugfit_io)
  target_link_libraries(snugfit_cpp INTERFACE $<LINK_ONLY:snugfit_replay>)
  snugfit_publish_headers(api/replay.h)
endif()

add_library(snugfit_c SHARED c_problem.cpp c_solver.cpp)
snugfit_configure_target(snugfit_c)
target_link_libraries(snugfit_c PRIVATE snugfit_api)
target_link_options(snugfit_c PRIVATE LINKER:--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c_api.map)
if(SNUGFIT_FILES)
  target_sources(snugfit_c PRIVATE c_files.cpp)
  target_link_libraries(snugfit_c PRIVATE snugfit_replay)
endif()
# Its users need neither a C++ compiler nor the sources.
set_target_properties(
  snugfit_c
  PROPERTIES EXPORT_NAME c
             OUTPUT_NAME snugfit
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
             INTERFACE_COMPILE_FEATURES ""
             INTERFACE_INCLUDE_DIRECTORIES "")
add_library(snugfit::c ALIAS snugfit_c)

foreach(target snugfit_cpp snugfit_c)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${SNUGFIT_INCLUDE_DIR}>)
endforeach()

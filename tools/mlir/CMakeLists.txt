# The plugin takes MLIR's and LLVM's symbols from the program that loads it, so it needs only their headers.
find_path(SNUGFIT_MLIR_HEADERS mlir/Tools/Plugins/PassPlugin.h PATHS /usr/lib/llvm-19/include NO_DEFAULT_PATH)
find_path(SNUGFIT_LLVM_HEADERS llvm/Config/llvm-config.h PATHS ${SNUGFIT_MLIR_HEADERS} NO_DEFAULT_PATH)
if(NOT SNUGFIT_MLIR_HEADERS)
  return()
elseif(NOT SNUGFIT_LLVM_HEADERS)
  message(STATUS "Not building the MLIR plugin: LLVM's headers (llvm-19-dev) are missing")
  return()
endif()

add_library(SnugfitMlir MODULE arena.cpp capacities.cpp plan_pass.cpp)
snugfit_configure_target(SnugfitMlir)
target_include_directories(SnugfitMlir SYSTEM PRIVATE ${SNUGFIT_MLIR_HEADERS} ${SNUGFIT_LLVM_HEADERS})
# MLIR's classes are laid out differently with assertions on, and released builds have them off.
target_compile_definitions(SnugfitMlir PRIVATE NDEBUG SNUGFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(SnugfitMlir PRIVATE snugfit_api snugfit_io)
set_target_properties(SnugfitMlir PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

snugfit_library(gpu SOURCES accelerator.cpp cpu_runner.cpp piece_table.cpp DEPENDS snugfit_cpu)
if(NOT SNUGFIT_CUDA)
  target_sources(snugfit_gpu PRIVATE without_cuda.cpp)
  return()
endif()

# nvcc takes other flags than the C++ compiler, so the kernel is compiled apart.
add_library(snugfit_kernel OBJECT kernel.cu)
target_include_directories(snugfit_kernel PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(snugfit_kernel PRIVATE -std=c++20 -lineinfo $<$<BOOL:${SNUGFIT_WERROR}>:--Werror=all-warnings>)
set_target_properties(snugfit_kernel PROPERTIES CUDA_ARCHITECTURES "80;90" POSITION_INDEPENDENT_CODE ON
                                                CUDA_VISIBILITY_PRESET hidden)

# The static runtime looks for the driver only when it is first called, so the program starts where there is none.
target_sources(snugfit_gpu PRIVATE $<TARGET_OBJECTS:snugfit_kernel>)
set_target_properties(snugfit_gpu PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(snugfit_gpu PRIVATE CUDA::cudart_static)

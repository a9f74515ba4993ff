# How every folder makes its target.

function(snugfit_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${SNUGFIT_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC 12 reports it falsely for "text" + std::string
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # Lets a linker that is given --gc-sections drop what a program never calls.
  target_compile_options(${target} PRIVATE $<$<CONFIG:MinSizeRel>:-ffunction-sections -fdata-sections>)
  if(SNUGFIT_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all
                                             -fno-omit-frame-pointer)
    # Only the searches run for long enough to repay optimising, which doubles the time to compile.
    if(NOT target MATCHES "^snugfit_(api|baselines|core|cpu|gpu|partition|solver)$")
      target_compile_options(${target} PRIVATE -Og)
    endif()
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# snugfit_library(NAME SOURCES ... DEPENDS ...) makes the static library snugfit_NAME. DEPENDS names targets in full.
function(snugfit_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_library(snugfit_${name} STATIC ${arg_SOURCES})
  snugfit_configure_target(snugfit_${name})
  target_link_libraries(snugfit_${name} PUBLIC ${arg_DEPENDS})
  # Hidden symbols let position-independent code inline as freely as an executable's.
  set_target_properties(snugfit_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                   VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# snugfit_executable(TARGET SOURCES ... DEPENDS ...) makes bin/TARGET.
function(snugfit_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_executable(${target} ${arg_SOURCES})
  snugfit_configure_target(${target})
  target_link_libraries(${target} PRIVATE ${arg_DEPENDS})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

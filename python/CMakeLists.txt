find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB}/nanobind/cmake)

nanobind_add_module(
  _core NOMINSIZE NB_SUPPRESS_WARNINGS
  native/ctrl_c.cpp
  native/from_python.cpp
  native/gil.cpp
  native/module.cpp
  native/onnx_index.cpp
  native/onnx_module.cpp
  native/to_python.cpp
  native/values.cpp
)
snugfit_configure_target(_core)
target_link_libraries(_core PRIVATE snugfit_replay snugfit_report)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE SNUGFIT_VERSION="${PROJECT_VERSION}")

if(NOT SKBUILD)
  return()
endif()

# Only the place of bin/ beside lib/ is the same in every kind of installation, so the module and the commands each get
# their own copy of the shared libraries.
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(snugfit minimalloc PROPERTIES INSTALL_RPATH $ORIGIN/../lib/snugfit)
install(TARGETS _core DESTINATION snugfit)
install(TARGETS snugfit minimalloc DESTINATION ${SKBUILD_SCRIPTS_DIR})
foreach(library TBB::tbb fmt::fmt)
  if(TARGET ${library})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL SHARED_LIBRARY)
      foreach(folder snugfit/lib ${SKBUILD_DATA_DIR}/lib/snugfit)
        install(FILES $<TARGET_FILE:${library}> DESTINATION ${folder} RENAME $<TARGET_SONAME_FILE_NAME:${library}>)
      endforeach()
    endif()
  endif()
endforeach()

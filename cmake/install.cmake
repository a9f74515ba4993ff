# What `cmake --install` lays down, for find_package(snugfit).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(exported snugfit_cpp snugfit_c snugfit_api snugfit_solver snugfit_gpu snugfit_cpu snugfit_partition snugfit_core)
if(SNUGFIT_FILES)
  list(APPEND exported snugfit_replay snugfit_io)
endif()
install(TARGETS ${exported} EXPORT snugfit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/snugfit TYPE INCLUDE)
if(SNUGFIT_COMMANDS)
  install(TARGETS snugfit minimalloc)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/snugfit)
install(EXPORT snugfit NAMESPACE snugfit:: FILE snugfit-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/snugfit-config.cmake.in snugfit-config.cmake @ONLY)
write_basic_package_version_file(snugfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/snugfit-config.cmake ${PROJECT_BINARY_DIR}/snugfit-config-version.cmake
        DESTINATION ${package_dir})

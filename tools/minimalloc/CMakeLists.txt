snugfit_executable(
  minimalloc
  SOURCES
    flags.cpp
    main.cpp
    tikz.cpp
  DEPENDS snugfit_api snugfit_io snugfit_metrics snugfit_program fmt::fmt
)

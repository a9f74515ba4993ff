snugfit_library(
  api
  SOURCES
    batch.cpp
    explain.cpp
    explanation_text.cpp
    solve.cpp
  DEPENDS snugfit_model
)

snugfit_library(
  api
  SOURCES
    assigned_solver.cpp
    batch.cpp
    budget.cpp
    explain.cpp
    explanation_text.cpp
    flexible_solver.cpp
    pair_solver.cpp
    pool_filler.cpp
    pool_solver.cpp
    solve.cpp
  DEPENDS snugfit_engine
)

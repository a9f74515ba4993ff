snugfit_library(
  api
  SOURCES
    assigned_solver.cpp
    assignment.cpp
    batch.cpp
    budget.cpp
    explain.cpp
    explanation_text.cpp
    flexible_solver.cpp
    joint_search.cpp
    pair_solver.cpp
    pool_filler.cpp
    pool_solver.cpp
    solve.cpp
  DEPENDS snugfit_engine
)

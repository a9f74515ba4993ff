// Snugfit for C++: Problem, Options, solve, solve_many, check, explain and scheduled. Files are in replay.h.
#pragma once

#include "api/batch.h"
#include "api/explain.h"
#include "api/explanation_text.h"
#include "api/solve.h"
#include "core/checker.h"
#include "core/graph.h"
#include "core/problem.h"

// Writes a plan as MiniMalloc's CSV.
#pragma once

#include <optional>
#include <span>

#include "core/problem.h"
#include "io/output_file.h"

namespace snugfit {

// The columns are id,lower,upper,size, then alignment, hint and gaps where any row uses them, then offset. Some
// compilers read them by position. Throws std::invalid_argument for an id with a NUL byte.
// A plan that passes a capacity is marked by a last column, overflow, with each buffer's bytes past it.
void write_plan_csv(const Problem& problem, std::span<const Bytes> offsets, Sink& sink,
                    std::optional<Bytes> passed_capacity = std::nullopt);

// The same, with the pins as offsets, if there are any.
void write_problem_csv(const Problem& problem, Sink& sink);

}  // namespace snugfit

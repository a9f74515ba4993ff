// The whole model's rules, read literally and a byte at a time, and an exact method built on them alone.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit::test {

struct Placement {
  PoolIndex pool = 0;
  Bytes offset = 0;
};

// The terms' values, or nothing if the plan is invalid. The plan may cover only the first buffers.
[[nodiscard]] std::optional<std::vector<Cost>> judge(const Problem& problem, std::span<const Placement> plan,
                                                     std::span<const Term> terms);

// Whether each holds some byte while the other does; with clocks, in some run.
[[nodiscard]] bool live_together(const Problem& problem, std::size_t a, std::size_t b);
// By an exclusion, or by the arms of a choice.
[[nodiscard]] bool excluded(const Problem& problem, std::size_t a, std::size_t b);

struct Truth {
  bool known = false;                     // false if the answer would take long
  std::optional<std::vector<Cost>> best;  // nothing if there is no plan
};

// Tries every pool and offset of every buffer.
[[nodiscard]] Truth enumerate(const Problem& problem, std::span<const Term> terms);

struct ModelFeatures {
  bool aliases = false;
  bool relations = false;  // separations, exclusions and exclusive buffers
  bool pools = false;      // with bases, alignments and reserved ranges
  bool flexible = false;
  bool penalties = false;
  bool may_share = false;
  bool branches = false;  // nested, or overlapping in any way
  bool clocks = false;    // in place of the lifetimes and gaps
  bool spill_costs = false;
};

// A few small buffers, some with gaps, alignments and pins.
[[nodiscard]] Problem random_buffers(Random& random);
// Adds constraints and an objective at random.
void constrain(Problem& problem, ModelFeatures features, Random& random);

}  // namespace snugfit::test

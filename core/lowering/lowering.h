// From a problem with one pool to an instance, and from the instance's offsets back.
#pragma once

#include <span>
#include <vector>

#include "core/lowering/alias_groups.h"
#include "core/lowering/anchors.h"
#include "core/lowering/instance.h"
#include "core/lowering/permissions.h"
#include "core/lowering/pieces.h"
#include "core/lowering/sharing.h"
#include "core/problem.h"

namespace snugfit {

// The distances of `first` above `second` that no plan may have.
struct Restraint {
  std::size_t first = 0;
  std::size_t second = 0;
  Distances forbidden;
};

struct Lowered {
  Instance instance;
  std::vector<Index> buffer_of;  // for each block, the leader of its alias group
  AliasGroups groups;
  Anchors anchors;
  std::vector<Penalty> penalties;     // those that depend on the plan, the most costly first
  std::vector<Restraint> restraints;  // only at Fidelity::kForPairs
  Unused unused;
  Cost unavoidable_cost = 0;    // of the penalties between pinned buffers
  Bytes unit = 1;               // the bytes in one Height
  Height fixed_peak = 0;        // the peak forced by reserved ranges, pins and each buffer alone
  Height load = 0;              // the most that is live at one time; 0 if a permission is unused
  bool tightened = false;       // stricter than the problem: its plans are valid, but its bounds prove nothing
  Contradiction contradiction;  // if there is one, the instance means nothing
};

// Throws InvalidProblem if the instance would be past a limit.
[[nodiscard]] Lowered lower(const Problem& problem, Fidelity fidelity = Fidelity::kForEngine);

// Where the buffer ends with its group as low as it may lie, in bytes.
[[nodiscard]] Bytes lowest_end(const Problem& problem, const Lowered& lowered, std::size_t buffer);

// The offset of each buffer, in bytes.
[[nodiscard]] std::vector<Bytes> lift(const Problem& problem, const Lowered& lowered, std::span<const Height> offsets);

// The offset of each block, from a plan that lift() could have made.
[[nodiscard]] Offsets lower_plan(const Lowered& lowered, std::span<const Bytes> plan);

// Sorted, with those that overlap or touch joined.
[[nodiscard]] std::vector<ByteRange> merge_ranges(std::vector<ByteRange> ranges);

}  // namespace snugfit

// A team is the lanes that run one chain together: one CPU thread, or a warp. Every lane makes the same calls in the
// same order, and no result depends on how many there are. OneLane shows all that a team must offer.
#pragma once

#include <cstdint>

#include "core/lowering/instance.h"

namespace snugfit {

struct LaneSum {
  std::uint64_t before;  // over the lower lanes
  std::uint64_t total;
};

struct OneLane {
  static constexpr int kLanes = 1;

  SNUGFIT_HOST_DEVICE static int lane() { return 0; }
  // Afterwards, each lane sees what the others wrote before.
  SNUGFIT_HOST_DEVICE static void sync() {}
  SNUGFIT_HOST_DEVICE static std::uint64_t min(std::uint64_t own) { return own; }
  SNUGFIT_HOST_DEVICE static LaneSum sum(std::uint64_t own) { return {0, own}; }
  // Several lanes may do these to one place at once.
  SNUGFIT_HOST_DEVICE static void add(std::uint64_t& to, std::uint64_t value) { to += value; }
  SNUGFIT_HOST_DEVICE static void raise(Height& to, Height value) { to = value > to ? value : to; }
  // For a place that all the teams of a launch share.
  SNUGFIT_HOST_DEVICE static void lower(int& to, int value) { to = value < to ? value : to; }
  SNUGFIT_HOST_DEVICE static int peek(const int& value) { return value; }
};

template <class Value>
[[nodiscard]] SNUGFIT_HOST_DEVICE constexpr Value lesser(Value a, Value b) {
  return b < a ? b : a;
}

template <class Value>
[[nodiscard]] SNUGFIT_HOST_DEVICE constexpr Value greater(Value a, Value b) {
  return a < b ? b : a;
}

// Shares the numbers below `count` among the lanes.
template <class Team, class Visit>
SNUGFIT_HOST_DEVICE void for_lanes(const Team& team, std::int64_t count, Visit visit) {
  for (std::int64_t at = team.lane(); at < count; at += Team::kLanes) visit(at);
}

// For work that is serial. The other lanes have finished reading before it, and see its writes after it.
template <class Team, class Work>
SNUGFIT_HOST_DEVICE void on_one_lane(const Team& team, Work work) {
  team.sync();
  if (team.lane() == 0) work();
  team.sync();
}

// Appends to `list`, in order, each `value(at)` for `at` in [begin, end) that `keep` accepts, and returns the new
// length. The list needs room for one more than that.
template <class Team, class Value, class Keep>
SNUGFIT_HOST_DEVICE Index append_if(const Team& team, std::int64_t begin, std::int64_t end, Value value, Keep keep,
                                    Index* list, Index length) {
  for (std::int64_t row = begin; row < end; row += Team::kLanes) {
    const bool inside = Team::kLanes == 1 || row + team.lane() < end;
    const Index element = inside ? value(row + team.lane()) : kNone;
    const bool kept = inside && keep(element);
    const LaneSum place = team.sum(kept ? 1 : 0);
    // A lane that is alone writes in any case, which spares it a branch that cannot be predicted.
    if (Team::kLanes == 1 || kept) list[length + place.before] = element;
    length += static_cast<Index>(place.total);
  }
  return length;
}

// Of the indices offered, the one with the least key. Keys must differ.
struct Least {
  static constexpr std::uint64_t kNoKey = ~std::uint64_t{0};

  std::uint64_t key = kNoKey;
  Index index = kNone;

  SNUGFIT_HOST_DEVICE void offer(std::uint64_t new_key, Index new_index) {
    index = new_key < key ? new_index : index;
    key = lesser(key, new_key);
  }

  template <class Team>
  [[nodiscard]] SNUGFIT_HOST_DEVICE Index among(const Team& team) const {
    return static_cast<Index>(team.min(team.min(key) == key ? static_cast<std::uint64_t>(index) : kNoKey));
  }
};

}  // namespace snugfit

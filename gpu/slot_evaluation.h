// The evaluation of one (window, seed) slot, written once for the CPU and the GPU and in integers alone.
//
// A slot makes a few greedy dives. At each step its lanes keep every open block's *candidate* offset, the lowest at
// which it clears what is placed, and work out for the lowest candidates the spatial bound that placing them would
// leave. The best is placed, until all are or a bound passes the capacity. The blocks to blame go earlier next time.
//
// A `Team` is the lanes that share a slot: `lane()`, `kLanes`, `min(value)` over all lanes, and the barrier `sync()`.
// Block b belongs to lane b % kLanes, and no other lane touches its state. No result depends on the number of lanes.
#pragma once

#include <cstdint>

#include "core/util/integer_math.h"
#include "gpu/window_batch.h"

namespace snugfit {

struct SlotState {
  Height candidate[kMostBatchBlocks];  // once placed, the complement of its offset
  Height floor[kMostBatchSections];    // the top of what is placed
  Height rest[kMostBatchSections];     // the sizes still to place
  std::int16_t blame[kMostBatchBlocks];
};

struct OneLane {
  static constexpr int kLanes = 1;
  SNUGFIT_HOST_DEVICE static int lane() { return 0; }
  SNUGFIT_HOST_DEVICE static std::uint64_t min(std::uint64_t value) { return value; }
  SNUGFIT_HOST_DEVICE static void sync() {}
};

template <class Team>
class SlotEvaluation {
 public:
  SNUGFIT_HOST_DEVICE SlotEvaluation(Team team, const WindowView& window, int slot, SlotState& state)
      : team_(team), window_(window), state_(state), seed_(mix(window.seed, slot)), slot_(slot) {}

  // After a success the state holds the plan.
  SNUGFIT_HOST_DEVICE SlotResult run() {
    SlotResult result;
    result.slot = slot_;
    for (Index b = team_.lane(); b < window_.size; b += Team::kLanes) state_.blame[b] = 0;
    for (int dives = 0; dives < kDives && result.unplaced > 0; ++dives) {
      seed_ = mix(seed_, dives);
      const Index placed = dive();
      result.steps += placed + 1;
      const Index unplaced = window_.size - placed;
      result.unplaced = unplaced < result.unplaced ? unplaced : result.unplaced;
    }
    if (result.unplaced == 0) result.peak = peak_;
    return result;
  }

 private:
  static constexpr int kDives = 6;
  static constexpr int kNoise = 128;
  static constexpr int kMostBlame = 400;
  static constexpr int kWallBonus = 256;
  static constexpr int kLevelBonus = 128;
  static constexpr int kTightBonus = 256;
  static constexpr int kRefuted = 1 << 20;  // a merit above all others
  static constexpr int kIndexBits = 16;

  // Returns how many blocks it placed.
  SNUGFIT_HOST_DEVICE Index dive() {
    team_.sync();
    for (Index b = team_.lane(); b < window_.size; b += Team::kLanes) state_.candidate[b] = window_.blocks[b].start;
    for (Section x = team_.lane(); x < window_.sections; x += Team::kLanes) {
      state_.floor[x] = 0;
      state_.rest[x] = window_.loads[x];
    }
    peak_ = 0;
    for (Index placed = 0; placed < window_.size; ++placed) {
      team_.sync();
      const Height offset = lowest_candidate();
      const std::uint64_t choice = choose_at(offset);
      const auto block = static_cast<Index>(choice & ((1U << kIndexBits) - 1));
      if (choice >> kIndexBits == 0) {
        blame_all_in(fullest_section(window_.blocks[block]));
        return placed;
      }
      team_.sync();
      place(block, offset);
    }
    return window_.size;
  }

  SNUGFIT_HOST_DEVICE Height lowest_candidate() {
    std::uint64_t lowest = UINT64_MAX;
    for (Index b = team_.lane(); b < window_.size; b += Team::kLanes) {
      const auto candidate = static_cast<std::uint64_t>(state_.candidate[b]);
      lowest = candidate < lowest ? candidate : lowest;
    }
    return static_cast<Height>(team_.min(lowest));
  }

  // The best block's distance from kRefuted, and below that its index.
  SNUGFIT_HOST_DEVICE std::uint64_t choose_at(Height offset) {
    std::uint64_t best = UINT64_MAX;
    for (Index b = team_.lane(); b < window_.size; b += Team::kLanes) {
      if (state_.candidate[b] != offset) continue;
      const std::uint64_t choice = static_cast<std::uint64_t>(kRefuted - merit_of(b, offset)) << kIndexBits | b;
      best = choice < best ? choice : best;
    }
    return team_.min(best);
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE Section fullest_section(const BatchBlock& block) const {
    Section fullest = block.first;
    for (Section x = block.first + 1; x < block.last; ++x)
      fullest = state_.rest[x] > state_.rest[fullest] ? x : fullest;
    return fullest;
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE int merit_of(Index b, Height offset) const {
    const BatchBlock& block = window_.blocks[b];
    // Nothing open can start lower, so all that is left in the block's sections goes from here upwards.
    const Height bound = offset + state_.rest[fullest_section(block)];
    if (bound > window_.capacity) return kRefuted;
    const int tightness = window_.capacity - bound < block.size ? kTightBonus : 0;
    const int snugness =
        snugness_beside(block.first - 1, offset, block.size) + snugness_beside(block.last, offset, block.size);
    return block.merit + state_.blame[b] + tightness + snugness + static_cast<int>(mix(seed_, b) % kNoise);
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE int snugness_beside(Section x, Height offset, Height size) const {
    if (x < 0 || x == window_.sections || state_.rest[x] == 0) return kWallBonus;
    return (state_.floor[x] > offset ? kWallBonus : 0) + (state_.floor[x] == offset + size ? kLevelBonus : 0);
  }

  SNUGFIT_HOST_DEVICE void place(Index chosen, Height offset) {
    const BatchBlock placed = window_.blocks[chosen];
    const Height top = offset + placed.size;
    peak_ = top > peak_ ? top : peak_;
    for (Section x = placed.first + team_.lane(); x < placed.last; x += Team::kLanes) {
      state_.floor[x] = top;
      state_.rest[x] -= placed.size;
    }
    if (chosen % Team::kLanes == team_.lane()) state_.candidate[chosen] = ~offset;
    // Blocks are in order of first section.
    for (Index b = team_.lane(); b < window_.size && window_.blocks[b].first < placed.last; b += Team::kLanes) {
      const BatchBlock& block = window_.blocks[b];
      if (block.last <= placed.first || state_.candidate[b] < 0 || state_.candidate[b] >= top) continue;
      state_.candidate[b] =
          lowest_clear(top, window_.barred + block.barred_begin, window_.barred + block.barred_end,
                       [&block](Height height) { return round_up(height, block.alignment, block.phase); });
    }
  }

  SNUGFIT_HOST_DEVICE void blame_all_in(Section x) {
    for (Index b = team_.lane(); b < window_.size; b += Team::kLanes) {
      if (state_.candidate[b] < 0 || x < window_.blocks[b].first || x >= window_.blocks[b].last) continue;
      state_.blame[b] = static_cast<std::int16_t>(state_.blame[b] + mix(~seed_, b) % kMostBlame);
    }
  }

  Team team_;
  WindowView window_;
  SlotState& state_;
  std::uint64_t seed_;
  int slot_;
  Height peak_ = 0;
};

template <class Team>
SNUGFIT_HOST_DEVICE void evaluate_slot(Team team, const LaunchView& batch, int slot, SlotState& state) {
  const WindowView& window = batch.windows[slot / batch.slots_a_window];
  const SlotResult result = SlotEvaluation<Team>(team, window, slot % batch.slots_a_window, state).run();
  if (team.lane() == 0) batch.results[slot] = result;
}

}  // namespace snugfit

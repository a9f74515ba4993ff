// Windows flattened for evaluation in bulk, and the interface of whatever evaluates them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// What one window may hold, so that the state of a slot fits in a GPU's shared memory.
inline constexpr Index kMostBatchBlocks = 512;
inline constexpr Section kMostBatchSections = 256;

struct BatchBlock {
  Height size;
  Height alignment, phase;
  Height start;  // the lowest offset at which it is allowed
  Section first, last;
  Index barred_begin, barred_end;  // the offsets at which it would meet an obstacle
  int merit;                       // as the search's guide measures it
};

// Points into the memory of whichever processor reads it.
struct WindowView {
  const BatchBlock* blocks;
  const Height* loads;
  const AddressRange* barred;
  Index size;
  Section sections;
  Height capacity;
  std::uint64_t seed;
};

struct BatchWindow {
  std::vector<BatchBlock> blocks;
  std::vector<Height> loads;  // by section
  std::vector<AddressRange> barred;
  Height capacity = 0;
  std::uint64_t seed = 0;

  [[nodiscard]] WindowView view() const {
    return {blocks.data(),
            loads.data(),
            barred.data(),
            static_cast<Index>(blocks.size()),
            static_cast<Section>(loads.size()),
            capacity,
            seed};
  }
};

// How a window fared in one slot, or in the best of several.
struct SlotResult {
  Height peak = kSky;                     // kSky unless every block was placed within the capacity
  Index unplaced = kMostBatchBlocks + 1;  // in the dive that got furthest
  int slot = 0;
  std::int64_t steps = 0;  // of all the slots

  friend bool operator==(const SlotResult&, const SlotResult&) = default;
};

// What a launch reads and writes, all in the device's memory.
struct LaunchView {
  const WindowView* windows;
  SlotResult* results;  // by slot, a window's slots together
  int slots;
  int slots_a_window;
};

// Gives the same whatever the order in which results are joined.
struct JoinResults {
  SNUGFIT_HOST_DEVICE SlotResult operator()(const SlotResult& a, const SlotResult& b) const {
    bool a_wins = a.slot < b.slot;
    if (a.unplaced != b.unplaced) a_wins = a.unplaced < b.unplaced;
    if (a.peak != b.peak) a_wins = a.peak < b.peak;
    SlotResult joined = a_wins ? a : b;
    joined.steps = a.steps + b.steps;
    return joined;
  }
};

class BatchEvaluator {
 public:
  BatchEvaluator() = default;
  BatchEvaluator(const BatchEvaluator&) = delete;
  BatchEvaluator& operator=(const BatchEvaluator&) = delete;
  virtual ~BatchEvaluator() = default;

  // For each window, the best of its slots. Throws a std::exception if a device fails.
  [[nodiscard]] virtual std::vector<SlotResult> evaluate(std::span<const BatchWindow> windows, int slots_a_window) = 0;
};

}  // namespace snugfit

#include "gpu/batch_evaluator.h"

#include "core/lowering/bounds.h"
#include "core/lowering/sections.h"
#include "cpu/dfs/search_space.h"
#include "gpu/slot_evaluation.h"

namespace snugfit {

std::optional<BatchWindow> flatten(const Instance& window, Height capacity, std::uint64_t seed) {
  if (window.size() == 0 || window.size() > kMostBatchBlocks || window.sections > kMostBatchSections) return {};
  if (!window.sibling.empty() || SearchSpace::table_size(window) > SearchSpace::kLargestTable) return {};
  const ObstacleTables obstacles(window, grain_of(window));
  BatchWindow flat{.blocks = {},
                   .loads = sum_by_section(window, [&](Index b) { return window.blocks[b].size; }),
                   .barred = obstacles.barred.values,
                   .capacity = capacity,
                   .seed = seed};
  for (Index b = 0; b < window.size(); ++b) {
    const Block& block = window.blocks[b];
    const bool barred = !flat.barred.empty();
    flat.blocks.push_back({.size = block.size,
                           .alignment = window.alignment_of(b),
                           .phase = window.phase_of(b),
                           .start = obstacles.lowest_start(window, b, window.head_of(b)),
                           .first = block.first,
                           .last = block.last,
                           .barred_begin = barred ? obstacles.barred.starts[b] : 0,
                           .barred_end = barred ? obstacles.barred.starts[b + 1] : 0,
                           .merit = log_of(block.width()) + log_of(block.size) * 3 / 4});
  }
  return flat;
}

Offsets replay(const BatchWindow& window, int slot) {
  SlotState state{};
  if (SlotEvaluation(OneLane(), window.view(), slot, state).run().unplaced > 0) return {};
  Offsets offsets(window.blocks.size());
  for (std::size_t b = 0; b < offsets.size(); ++b) offsets[b] = ~state.candidate[b];
  return offsets;
}

Ticks ticks_of(const BatchWindow& window, std::int64_t steps) { return steps * (100 + 2 * std::ssize(window.blocks)); }

std::vector<SlotResult> CpuEvaluator::evaluate(std::span<const BatchWindow> windows, int slots_a_window) {
  std::vector<SlotResult> results(windows.size());
  if (windows.empty()) return results;
  const Ticks typical = ticks_of(windows.front(), slots_a_window * std::ssize(windows.front().blocks));
  scheduler_.run_all(static_cast<int>(windows.size()), typical, [&](int at) {
    SlotState state;
    for (int slot = 0; slot < slots_a_window && !scheduler_.interrupt().due(); ++slot) {
      results[at] = JoinResults()(results[at], SlotEvaluation(OneLane(), windows[at].view(), slot, state).run());
    }
  });
  return results;
}

}  // namespace snugfit

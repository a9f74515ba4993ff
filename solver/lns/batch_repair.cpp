#include "solver/lns/batch_repair.h"

#include <algorithm>
#include <numeric>

#include "core/util/sort.h"
#include "gpu/batch_evaluator.h"

namespace snugfit {
namespace {

constexpr Ticks kTicksToFlattenABlock = 100;
constexpr std::size_t kFailuresToASearch = 4;
constexpr std::size_t kMostSearches = 64;

}  // namespace

void repair_in_batch(std::span<Window> windows, int slots_a_window, const WindowRepair& repairs,
                     BatchEvaluator& evaluator, Scheduler& scheduler) {
  if (windows.empty()) return;
  const Index typical_blocks = windows.front().blocks.instance.size();
  std::vector<std::optional<BatchWindow>> flat(windows.size());
  scheduler.run_all(static_cast<int>(windows.size()), kTicksToFlattenABlock * typical_blocks, [&](int at) {
    Window& window = windows[at];
    flat[at] = flatten(window.blocks.instance, repairs.target_of(window), window.seed);
    window.ticks += kTicksToFlattenABlock * window.blocks.instance.size();
  });
  std::vector<BatchWindow> batch;
  std::vector<Window*> owners;
  for (std::size_t at = 0; at < windows.size(); ++at) {
    if (!flat[at]) continue;
    batch.push_back(std::move(*flat[at]));
    owners.push_back(&windows[at]);
  }
  const std::vector<SlotResult> results = evaluator.evaluate(batch, slots_a_window);

  std::vector<std::size_t> best_first(batch.size());
  std::iota(best_first.begin(), best_first.end(), 0);
  sort_by(best_first, [&](std::size_t at) { return results[at].unplaced; });
  const auto failures = static_cast<std::size_t>(std::ranges::count(results, kSky, &SlotResult::peak));
  const std::size_t searches = std::min((failures + kFailuresToASearch - 1) / kFailuresToASearch, kMostSearches);
  for (std::size_t at = 0; at < batch.size(); ++at) owners[at]->ticks += ticks_of(batch[at], results[at].steps);

  scheduler.run_all(static_cast<int>(batch.size() - failures + searches), kMicrosecond * typical_blocks, [&](int rank) {
    const std::size_t at = best_first[rank];
    Window& window = *owners[at];
    if (results[at].peak == kSky) return repairs.search(window);
    window.ticks += ticks_of(batch[at], results[at].steps / slots_a_window);
    if (const Offsets plan = replay(batch[at], results[at].slot); !plan.empty())
      window.result.offer(window.blocks.instance, plan);
  });
}

}  // namespace snugfit

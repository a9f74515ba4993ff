#include "solver/lns/stretches.h"

#include <algorithm>
#include <atomic>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "partition/thin_cuts.h"

namespace snugfit {
namespace {

constexpr Ticks kCuttingTicksPerBlock = 200;

}  // namespace

std::vector<Section> stretch_cuts(const Instance& instance, int fewest) {
  const auto blocks =
      std::max<std::int64_t>(tuning::kStretchLeastBlocks, tuning::kStretchCrowds * mean_crowd(instance));
  if (instance.size() < fewest * blocks) return {};
  return evenly_spaced_cuts(instance, static_cast<Index>(blocks));
}

Construction construct_stretches(const Neighbourhoods& neighbourhoods, const std::vector<Section>& cuts,
                                 Offsets offsets, const Turn& turn,
                                 const std::function<Construction(const Subinstance&, const Offsets&)>& construct) {
  std::vector<Ticks> spent(cuts.size() - 1);
  std::atomic<std::size_t> planned = 0;
  // A stretch reads only the offsets of the crossers and its own, and writes only its own.
  turn.scheduler.run_all(static_cast<int>(spent.size()), kMillisecond, [&](int at) {
    if (turn.scheduler.interrupt().due()) return;
    const Subinstance stretch = neighbourhoods.cut_out({cuts[at], cuts[at + 1]}, offsets);
    const Construction made = stretch.origin.empty() ? Construction() : construct(stretch, offsets);
    spent[at] = made.ticks + kCuttingTicksPerBlock * stretch.instance.size();
    if (made.offsets.size() != stretch.origin.size()) return;
    stretch.scatter(made.offsets, offsets);
    ++planned;
  });
  if (planned < spent.size()) offsets.clear();
  return {std::move(offsets), turn.side_by_side(spent)};
}

}  // namespace snugfit

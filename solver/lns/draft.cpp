#include "solver/lns/draft.h"

#include <algorithm>
#include <array>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "cpu/greedy/orders.h"
#include "partition/thin_cuts.h"
#include "solver/lns/working_plan.h"
#include "solver/peak/constructors.h"

namespace snugfit {
namespace {

constexpr Ticks kCuttingTicksPerBlock = 200;

// The better of the two constructors, or the quicker if that reaches the goal. Obstacles slow the skyline most.
Construction draft_whole(const Instance& instance, Height goal, Scheduler& scheduler) {
  Order order = rank_blocks(instance, Ranking::kArea);
  const std::vector<bool> crosses = crossers_of(instance, thin_cuts(instance, goal));
  std::ranges::stable_partition(order, [&](std::uint32_t block) { return crosses[block]; });
  std::array constructors{Constructor::kSkyline, Constructor::kFirstFit};
  if (!instance.obstacles.empty()) std::ranges::reverse(constructors);
  std::array<Construction, 2> made;
  std::array<Height, 2> excess{};
  const int counted =
      scheduler.run_until_success(2, Ticks{300} * instance.size(), [&](int slot, const Interrupt& interrupt) {
        made[slot] = construct(instance, constructors[slot], order, interrupt);
        excess[slot] = made[slot].offsets.empty() ? kSky : WorkingPlan::excess_of(instance, made[slot].offsets, goal);
        return excess[slot] == 0;
      });
  if (counted < 2) return std::move(made[0]);
  return {std::move(made[excess[1] < excess[0] ? 1 : 0].offsets), made[0].ticks + made[1].ticks};
}

}  // namespace

Construction draft_plan(const Instance& instance, const Neighbourhoods& neighbourhoods, Height goal,
                        Scheduler& scheduler) {
  const std::int64_t stretch =
      std::max<std::int64_t>(tuning::kDraftShortestStretch, tuning::kDraftCrowdsPerStretch * mean_crowd(instance));
  if (instance.size() < tuning::kDraftFewestStretches * stretch) return draft_whole(instance, goal, scheduler);
  const std::vector<Section> cuts = evenly_spaced_cuts(instance, static_cast<Index>(stretch));

  const std::vector<bool> crosses = crossers_of(instance, cuts);
  std::vector<Index> crossers;
  for (Index b = 0; b < instance.size(); ++b) {
    if (crosses[b]) crossers.push_back(b);
  }
  Construction whole{Offsets(instance.size()), kCuttingTicksPerBlock * instance.size()};
  const auto draft_some = [&](const Subinstance& some) {
    if (some.origin.empty()) return std::pair(true, Ticks{0});
    const Construction made = draft_whole(some.instance, goal, scheduler);
    if (!made.offsets.empty()) some.scatter(made.offsets, whole.offsets);
    return std::pair(!made.offsets.empty(), made.ticks);
  };
  std::vector<std::pair<bool, Ticks>> outcomes(cuts.size());
  outcomes.back() = draft_some(restrict_to(instance, crossers, instance.obstacles));
  // A stretch reads only the offsets of the crossers, and writes only its own.
  scheduler.run_all(static_cast<int>(cuts.size()) - 1, kMicrosecond * stretch, [&](int at) {
    if (!scheduler.interrupt().due())
      outcomes[at] = draft_some(neighbourhoods.cut_out({cuts[at], cuts[at + 1]}, whole.offsets));
  });
  for (const auto& [drafted, ticks] : outcomes) {
    whole.ticks += ticks;
    if (!drafted) whole.offsets.clear();
  }
  return whole;
}

}  // namespace snugfit

#include "solver/lns/draft.h"

#include <algorithm>
#include <array>

#include "core/tuning.h"
#include "cpu/greedy/orders.h"
#include "partition/thin_cuts.h"
#include "solver/lns/stretches.h"
#include "solver/lns/working_plan.h"
#include "solver/peak/constructors.h"

namespace snugfit {
namespace {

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

Construction draft_plan(const Instance& instance, const Neighbourhoods& neighbourhoods, const Turn& turn) {
  const auto draft = [&](const Instance& some) { return draft_whole(some, turn.goal, turn.scheduler); };
  const std::vector<Section> cuts = stretch_cuts(instance, tuning::kDraftFewestStretches);
  if (cuts.empty()) return draft(instance);

  const std::vector<bool> crosses = crossers_of(instance, cuts);
  std::vector<Index> crossers;
  for (Index b = 0; b < instance.size(); ++b) {
    if (crosses[b]) crossers.push_back(b);
  }
  const Subinstance across = restrict_to(instance, crossers, instance.obstacles);
  Construction first = crossers.empty() ? Construction() : draft(across.instance);
  if (first.offsets.size() != crossers.size()) return first;
  Offsets offsets(instance.size());
  across.scatter(first.offsets, offsets);
  Construction whole =
      construct_stretches(neighbourhoods, cuts, std::move(offsets), turn,
                          [&](const Subinstance& stretch, const Offsets&) { return draft(stretch.instance); });
  whole.ticks += first.ticks;
  return whole;
}

}  // namespace snugfit

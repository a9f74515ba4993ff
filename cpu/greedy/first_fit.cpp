#include "cpu/greedy/first_fit.h"

#include "core/tuning.h"
#include "cpu/greedy/occupancy.h"

namespace snugfit {
namespace {

constexpr std::size_t kItemsBetweenPolls = 256;  // how often the interrupt is read

}  // namespace

Construction first_fit(const Instance& instance, const Order& order, const Offsets& hints, const Interrupt& interrupt) {
  constexpr Height kUnplaced = -1;
  const Ticks budget = tuning::kFirstFitEffort + tuning::kFirstFitEffortPerBlock * instance.size();
  Occupancy occupancy(instance);
  Offsets offsets(instance.size(), kUnplaced);
  for (const bool hinted : {true, false}) {
    if (hinted && hints.empty()) continue;
    for (std::size_t at = 0; at < order.size(); ++at) {
      if (occupancy.ticks() > budget || ((at + 1) % kItemsBetweenPolls == 0 && interrupt.due()))
        return {{}, occupancy.ticks()};
      const auto block = static_cast<Index>(order[at]);
      const Height from = hinted ? hints[block] : instance.head_of(block);
      if (offsets[block] != kUnplaced || from < instance.head_of(block)) continue;
      const Height offset = occupancy.lowest_free(block, from);
      if (hinted && offset != from) continue;
      occupancy.take(block, offset);
      instance.for_item(block, [&](Index member) { offsets[member] = offset; });
    }
  }
  return {std::move(offsets), occupancy.ticks()};
}

}  // namespace snugfit

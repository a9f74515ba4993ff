#include "solver/constraints/mending.h"

#include <algorithm>
#include <bit>

#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

enum FirstOrder { kBySize, kByCrowdedSize, kByArea, kByNeighbours, kFirstOrders };

std::vector<Index> ranked(const Conflicts& conflicts, int ranking) {
  const auto product = [](std::int64_t a, std::int64_t b) {
    return std::int64_t{std::bit_cast<std::uint32_t>(static_cast<float>(a) * static_cast<float>(b))};
  };
  std::vector<Index> order = conflicts.movable();
  if (ranking != kBySize) sort_by(order, [&](Index leader) { return -conflicts.item(leader).extent; });
  sort_by(order, [&](Index leader) {
    const Conflicts::Item& item = conflicts.item(leader);
    if (ranking == kByCrowdedSize) return -product(item.extent, item.neighbours);
    if (ranking == kByArea) return -product(item.extent, std::max(item.hull.last - item.hull.first, 0));
    return ranking == kBySize ? -item.extent : -item.neighbours;
  });
  return order;
}

}  // namespace

Mending::Mending(PoolState& pool) : pool_(pool), conflicts_(pool.problem(), pool.lowered()) {
  constexpr std::int64_t kBytesPerBuffer = 40;
  constexpr std::int64_t kBytesPerNeighbour = 200;  // its barrier, its steps, and room to sort them
  std::int64_t neighbours = 1;
  for (const Index leader : conflicts_.movable()) neighbours = std::max(neighbours, conflicts_.item(leader).neighbours);
  const std::int64_t each = kBytesPerBuffer * std::ssize(pool.problem().size) + kBytesPerNeighbour * neighbours;
  most_menders_ =
      static_cast<int>(std::clamp<std::int64_t>(tuning::kMendMostBytes / each, 2, tuning::kMendMostMenders));
}

void Mending::take(const std::vector<Mended>& made, Budget& budget) {
  const Bytes before = pool_.peak();
  Ticks ticks = kMicrosecond;
  Ticks longest = 0;
  for (const auto& [offsets, own] : made) {
    ticks += own;
    longest = std::max(longest, own);
    if (!offsets.empty()) pool_.adopt_if_lower(conflicts_.by_buffer(offsets));
  }
  spent_ += ticks;
  budget.spend({{{"mending", ticks, 1, pool_.peak() < before ? 1 : 0}}, ticks - kMicrosecond - longest});
}

// Among crowds of thousands first fit is slow, and the engine's plan is the better start.
void Mending::construct(Budget& budget) {
  Ticks cost = 0;
  for (const Index leader : conflicts_.movable()) cost += 100 + 15 * conflicts_.item(leader).neighbours;
  const Ticks most = tuning::kMendFirstFitEffort + tuning::kMendFirstFitPerItem * std::ssize(conflicts_.movable());
  if (cost > most && pool_.has_plan()) {
    next_order_ = kFirstOrders;
    return;
  }
  std::vector<Mended> made(2);
  budget.scheduler().run_all(static_cast<int>(made.size()), cost, [&](int slot) {
    made[slot] =
        first_fit(conflicts_, ranked(conflicts_, next_order_ + slot), 4 * most, budget.scheduler().interrupt());
  });
  next_order_ += static_cast<int>(made.size());
  take(made, budget);
}

void Mending::mend(Bytes goal, Budget& budget) {
  const int slots = std::min(slots_after(spent_, tuning::kSerialEffort), most_menders_);
  while (std::ssize(menders_) < slots) menders_.emplace_back(conflicts_, mix(budget.options().seed, menders_.size()));
  const Ticks wanted = std::clamp(spent_ / (tuning::kRoundParts * slots), tuning::kShortestTurn, tuning::kLongestTurn);
  const Ticks length = std::min(wanted, budget.left() / slots + 1);
  std::vector<Mended> made(slots);
  budget.scheduler().run_all(slots, length, [&](int slot) {
    Mender& mender = menders_[slot];
    if (pool_.peak() <= mender.capacity()) mender.start_from(conflicts_.by_leader(pool_.plan()), goal);
    made[slot] = mender.run(goal, length, budget.scheduler().interrupt());
  });
  take(made, budget);
}

void Mending::run(Bytes goal, Budget& budget, const ProgressCallback& on_progress) {
  if (spent_ == 0) budget.spend("lowering", conflicts_.building_cost());
  while (!pool_.has_plan() || (pool_.peak() > goal && !budget.exhausted())) {
    next_order_ < kFirstOrders ? construct(budget) : mend(goal, budget);
    if (on_progress) on_progress({pool_.peak(), pool_.lower_bound()});
  }
  // Notes an interrupt that cut the last round short, even if that reached the goal.
  std::ignore = budget.interrupted();
}

}  // namespace snugfit

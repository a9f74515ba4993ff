#include "solver/pools/pool_filler.h"

#include <algorithm>
#include <numeric>

#include "core/lowering/range_max.h"
#include "core/subproblem.h"
#include "core/tuning.h"
#include "core/util/sort.h"
#include "cpu/greedy/occupancy.h"
#include "solver/pools/eviction.h"
#include "solver/pools/pool_peak.h"

namespace snugfit {
namespace {

constexpr Height kOut = -1;           // in place of an offset: evicted
constexpr Index kItemsPerPoll = 256;  // of the interrupt

}  // namespace

PoolFiller::PoolFiller(const Problem& problem, std::vector<Cost> prices, Bytes capacity)
    : problem_(problem),
      buffer_prices_(std::move(prices)),
      capacity_(std::clamp<Bytes>(capacity, 0, kMaxTotalBytes)),
      lowered_(lower(problem)),
      prices_(block_prices(lowered_)),
      height_(capacity_ / lowered_.unit) {}

std::vector<Cost> PoolFiller::block_prices(const Lowered& lowered) const {
  std::vector<Cost> prices;
  prices.reserve(lowered.buffer_of.size());
  for (const Index leader : lowered.buffer_of) prices.push_back(buffer_prices_[leader]);
  return prices;
}

Cost PoolFiller::least_price() const {
  const auto of = [&](const Lowered& lowered) {
    const Height height = capacity_ / lowered.unit;
    return lowered.tightened ? 0 : least_eviction_price(lowered.instance, block_prices(lowered), height, lowered.unit);
  };
  if (!lowered_.tightened && problem_.separations.empty()) return of(lowered_);
  // Separations add sections past the end of time. Evicting a separated buffer would seem to relieve every section up
  // to those, which weakens the bound, so they are left out.
  Problem looser = problem_;
  looser.separations.clear();
  return of(lower(looser, Fidelity::kFull));
}

Offsets PoolFiller::pack(const std::vector<bool>& evicted, Budget& budget) const {
  std::vector<bool> out(problem_.buffers());
  for (std::size_t b = 0; b < evicted.size(); ++b) out[lowered_.buffer_of[b]] = evicted[b];
  std::vector<std::size_t> kept;
  for (std::size_t buffer = 0; buffer < out.size(); ++buffer) {
    if (!out[lowered_.groups.leader_of(buffer)]) kept.push_back(buffer);
  }
  const Problem part = pool_problem(problem_, kept, 0);
  PoolState pool(part, capacity_);
  minimize_peak(pool, kSky, budget, {});
  budget.spend_on_lowering(part);

  std::vector<Bytes> plan(problem_.buffers());
  for (std::size_t at = 0; at < kept.size(); ++at) plan[kept[at]] = pool.plan()[at];
  Offsets offsets = lower_plan(lowered_, plan);
  for (std::size_t b = 0; b < evicted.size(); ++b) offsets[b] = evicted[b] ? kOut : offsets[b];
  return offsets;
}

// First what must stay, and then the rest, the dearest first. Each goes where it was packed if it can, or else lowest.
PoolFiller::Filling PoolFiller::place(const Offsets& packed, Budget& budget) const {
  const Instance& instance = lowered_.instance;
  std::vector<Index> order;
  for (Index b = 0; b < instance.size(); ++b) {
    if (instance.sibling_of(b) <= b) order.push_back(b);
  }
  const auto rank = [&](Index b) { return prices_[b] == kMustStay ? -kSky : -prices_[b]; };
  sort_by(order, rank);
  const auto optional = std::ranges::upper_bound(order, -kSky, {}, rank);

  Filling filling{Offsets(instance.size(), kOut)};
  Occupancy occupancy(instance);
  const Ticks most_ticks = tuning::kFillerPlacing + tuning::kFillerPlacingPerBlock * instance.size();
  const auto is_within = [&](Index item, Height offset) {
    bool within = true;
    instance.for_item(item, [&](Index b) { within = within && instance.top_of(b, offset) <= height_; });
    return within;
  };
  const auto take = [&](Index item, Height offset) {
    occupancy.take(item, offset);
    instance.for_item(item, [&](Index b) { filling.offsets[b] = offset; });
  };
  const auto keep_if_free = [&](Index item) {
    const Height offset = packed[item];
    if (offset == kOut || occupancy.ticks() > most_ticks || !is_within(item, offset)) return;
    if (occupancy.lowest_free(item, offset) == offset) take(item, offset);
  };

  std::for_each(order.begin(), optional, keep_if_free);
  for (const Index item : std::span(order.begin(), optional)) {
    if (filling.offsets[item] == kOut) take(item, occupancy.lowest_free(item, 0));
    filling.overflows = filling.overflows || !is_within(item, filling.offsets[item]);
  }
  std::for_each(optional, order.end(), keep_if_free);
  for (auto item = optional; item != order.end() && occupancy.ticks() <= most_ticks; ++item) {
    if ((item - optional) % kItemsPerPoll == 0 && budget.interrupted()) break;
    if (filling.offsets[*item] != kOut) continue;
    if (const Height offset = occupancy.lowest_free(*item, 0); is_within(*item, offset)) take(*item, offset);
  }
  for (const Index item : order) filling.price += filling.offsets[item] == kOut ? prices_[item] : 0;
  filling.ticks = occupancy.ticks();
  return filling;
}

// Shrinks `room` by what the packing passes the capacity. Returns false if it fits.
bool PoolFiller::make_room(const Offsets& packed, std::vector<Height>& room) const {
  const Instance& instance = lowered_.instance;
  const std::vector<Height> tops =
      max_by_section(instance, [&](Index b) { return packed[b] == kOut ? 0 : packed[b] + instance.blocks[b].size; });
  const Height peak = tops.empty() ? 0 : std::ranges::max(tops);
  // Which sections stick out is partly chance, so all give up a little.
  for (Section x = 0; x < instance.sections; ++x) {
    room[x] = std::max<Height>(
        room[x] - std::max((peak - height_) / tuning::kFillerShrinkParts, (tops[x] - height_ + 1) / 2), 0);
  }
  return peak > height_;
}

std::vector<Bytes> PoolFiller::fill(Budget budget, std::uint64_t seed) {
  const Instance& instance = lowered_.instance;
  const Cost least = least_price();
  std::vector<Height> room(instance.sections, height_);
  std::optional<Filling> best;
  const auto attempt = [&](const std::vector<bool>& evicted, Budget share) {
    Offsets packed = pack(evicted, share);
    Filling filling = place(packed, share);
    const bool gained = !best || std::pair(filling.overflows, filling.price) < std::pair(best->overflows, best->price);
    share.spend("pool-filling", filling.ticks, gained);
    if (gained) best = std::move(filling);
    return packed;
  };
  for (int left = tuning::kFillerAttempts; left > 0; --left) {
    Budget share = budget.share(std::min(left, tuning::kFillerAttemptParts));
    const Eviction eviction =
        choose_evictions(instance, prices_, room, least, share.left() / tuning::kFillerEvictionParts, seed + left,
                         share.scheduler().interrupt());
    share.spend("eviction", eviction.ticks, eviction.gained);
    if (!make_room(attempt(eviction.evicted, share.share(1)), room) || budget.exhausted()) break;
  }
  if (best->overflows) {
    std::vector<bool> all(instance.size());
    for (Index b = 0; b < instance.size(); ++b) all[b] = prices_[b] != kMustStay;
    attempt(all, budget.share(1));
  }

  std::vector<Bytes> plan = lift(problem_, lowered_, best->offsets);
  for (std::size_t buffer = 0; buffer < plan.size(); ++buffer) {
    if (plan[buffer] < lowered_.groups.shift_of(buffer)) plan[buffer] = kNoOffset;
  }
  return plan;
}

}  // namespace snugfit

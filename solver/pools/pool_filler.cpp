#include "solver/pools/pool_filler.h"

#include <algorithm>
#include <utility>

#include "core/subproblem.h"
#include "core/tuning.h"
#include "solver/pools/pool_peak.h"
#include "solver/pools/trimming.h"

namespace snugfit {

PoolFiller::Packing::Packing(const Problem& whole, std::vector<std::size_t> kept, Bytes capacity, Wide cost)
    : buffers(std::move(kept)), problem(pool_problem(whole, buffers, 0)), pool(problem, capacity), cost(cost) {}

PoolFiller::PoolFiller(Problem problem, std::vector<Cost> prices, Bytes capacity, std::optional<Bytes> next_capacity)
    : problem_(std::move(problem)),
      prices_(std::move(prices)),
      capacity_(std::clamp<Bytes>(capacity, -1, kMaxTotalBytes)),
      groups_(problem_),
      model_(spill_model(problem_, prices_, capacity_, next_capacity)),
      chooser_(model_) {
  problem_.penalties.clear();
}

// By leader.
std::vector<bool> PoolFiller::chosen_out() const {
  std::vector<bool> out(problem_.buffers());
  for (const Index leader : model_.oversized) out[leader] = true;
  for (std::size_t item = 0; item < model_.items.size(); ++item) {
    out[model_.items[item].leader] = chooser_.choice().evicted[item];
  }
  return out;
}

void PoolFiller::choose(const std::vector<bool>& out, Wide cost, Budget& budget) {
  std::vector<std::size_t> kept;
  for (std::size_t buffer = 0; buffer < out.size(); ++buffer) {
    if (!out[groups_.leader_of(buffer)]) kept.push_back(buffer);
  }
  packing_.emplace(problem_, std::move(kept), capacity_, cost);
  budget.spend_on_lowering(packing_->problem);
}

void PoolFiller::choose_only_what_must_stay(Budget& budget) {
  std::vector<bool> out;
  Wide cost = SpillChoice(model_, std::vector<bool>(model_.items.size(), true)).eviction().ruin(model_.leeway);
  for (Index buffer = 0; buffer < std::ssize(prices_); ++buffer) {
    out.push_back(prices_[buffer] != kMustStay);
    if (out.back() && groups_.leader_of(buffer) == buffer) cost += prices_[buffer];
  }
  choose(out, cost, budget);
}

// By leader.
std::vector<Bytes> PoolFiller::packed() const {
  std::vector<Bytes> offsets(problem_.buffers(), kWaiting);
  for (std::size_t at = 0; at < packing_->buffers.size(); ++at) {
    const std::size_t buffer = packing_->buffers[at];
    offsets[buffer] = packing_->pool.plan()[at] - groups_.shift_of(buffer);
  }
  return offsets;
}

// By leader. Where buffers overlap or interlock, the plan has no order from bottom to top, and is left as it is.
std::vector<Bytes> PoolFiller::trimmed(Budget& budget) const {
  std::vector<Bytes> offsets = packed();
  if (budget.exhausted()) return offsets;
  const Lowered lowered = lower(packing_->problem);
  budget.spend_on_lowering(packing_->problem);
  if (lowered.unused.any || !lowered.instance.hollow.empty() || capacity_ < 0) return offsets;
  std::vector<Cost> prices;
  prices.reserve(lowered.buffer_of.size());
  for (const Index leader : lowered.buffer_of) prices.push_back(prices_[packing_->buffers[leader]]);
  const Trimmed cut = trim(lowered.instance, lower_plan(lowered, packing_->pool.plan()), prices,
                           capacity_ / lowered.unit, budget.scheduler().interrupt());
  budget.spend("trimming", cut.ticks);
  for (std::size_t b = 0; b < prices.size(); ++b) {
    const Bytes offset = cut.offsets[b] == kNone ? kWaiting : cut.offsets[b] * lowered.unit;
    offsets[packing_->buffers[lowered.buffer_of[b]]] = offset;
  }
  return offsets;
}

void PoolFiller::eject(std::vector<Bytes> offsets, Budget budget, std::uint64_t seed) {
  if (!conflicts_) {
    conflicts_.emplace(problem_, lowered_.emplace(lower(problem_)));
    budget.spend("lowering", Budget::cost_of_lowering(problem_) + conflicts_->building_cost());
  }
  Filling filling = eject_by_price({*conflicts_, model_, prices_, capacity_, least_price()}, std::move(offsets),
                                   budget.left(), seed, budget.scheduler().interrupt());
  const bool gained = !best_ || filling.cost < best_->cost;
  budget.spend("pool-filling", filling.ticks, gained);
  if (gained) best_ = std::move(filling);
}

void PoolFiller::pack(Budget budget, std::uint64_t seed) {
  PoolState& pool = packing_->pool;
  const Bytes before = pool.peak();
  Budget share = budget.share(tuning::kFillerPackingParts);
  minimize_peak(pool, kSky, share, {});
  if (pool.peak() == before) return;
  Filling filling = pool.fits() ? Filling{packed(), packing_->cost} : priced(trimmed(budget));
  if (!pool.fits() && (filling.cost >= kRuinous || may_eject(budget))) {
    eject(std::move(filling.offsets), budget.share(best_ ? 2 : 1), seed);
  } else if (!best_ || filling.cost < best_->cost) {
    best_ = std::move(filling);
  }
}

bool PoolFiller::may_eject(Budget& budget) const {
  return budget.affords_tables_for(problem_.buffers()) && !budget.exhausted();
}

// Evicts what may go and ends past the capacity.
Filling PoolFiller::priced(std::vector<Bytes> offsets) const {
  Wide cost = 0;
  for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) {
    Bytes& offset = offsets[groups_.leader_of(buffer)];
    const bool fits = offset != kWaiting && offset + groups_.shift_of(buffer) + problem_.size[buffer] <= capacity_;
    if (fits) continue;
    if (prices_[buffer] == kMustStay) {
      cost = kRuinous;
    } else {
      offset = kWaiting;
    }
  }
  for (Index buffer = 0; buffer < std::ssize(offsets); ++buffer) {
    if (groups_.leader_of(buffer) == buffer && offsets[buffer] == kWaiting) cost += std::max<Cost>(prices_[buffer], 0);
  }
  std::vector<bool> evicted(model_.items.size());
  for (std::size_t item = 0; item < evicted.size(); ++item)
    evicted[item] = offsets[model_.items[item].leader] == kWaiting;
  return {std::move(offsets), cost + SpillChoice(model_, std::move(evicted)).eviction().ruin(model_.leeway)};
}

bool PoolFiller::holds_what_must_stay() const {
  for (std::size_t buffer = 0; best_ && buffer < prices_.size(); ++buffer) {
    if (prices_[buffer] == kMustStay && best_->offsets[groups_.leader_of(buffer)] == kWaiting) return false;
  }
  return best_.has_value();
}

void PoolFiller::improve(Budget budget, std::uint64_t seed) {
  if (best_ && best_->cost == least_price()) return;
  // The effort goes mostly to where more is lost: between the bound and the choice, or in packing that.
  const bool packing_loses_more = best_ && packing_ && best_->cost - packing_->cost > packing_->cost - least_price();
  const bool needs_no_packing = packing_ && packing_->pool.fits();
  const bool needs_flow = !model_.is_priced_by_size && !packing_loses_more;
  const int parts = needs_no_packing || needs_flow ? 1 : packing_loses_more ? 4 : 2;
  chooser_.improve(budget.share(parts * tuning::kFillerChoosingParts), seed);
  const Wide cost = chooser_.choice().cost(model_.leeway) + model_.oversized_price;
  // A slightly better choice is not worth the effort that has gone into packing this one.
  const bool is_worth_packing =
      !packing_ || !best_ ||
      packing_->cost - cost > std::max<Wide>(best_->cost - packing_->cost, 0) / tuning::kFillerRechoosingParts;
  if (is_worth_packing) choose(chosen_out(), cost, budget);
  if (!packing_->pool.fits()) pack(budget.share(1), seed);

  if (!holds_what_must_stay()) {
    choose_only_what_must_stay(budget);
    pack(budget.share(1), seed);
    packing_.reset();
  }
  if (best_ && best_->cost > cost && may_eject(budget)) eject(best_->offsets, budget.share(1), seed + 1);
}

std::vector<Bytes> PoolFiller::plan() const {
  std::vector<Bytes> plan(problem_.buffers(), kNoOffset);
  if (!holds_what_must_stay()) return plan;
  for (std::size_t buffer = 0; buffer < plan.size(); ++buffer) {
    const Bytes offset = best_->offsets[groups_.leader_of(buffer)];
    if (offset != kWaiting) plan[buffer] = offset + groups_.shift_of(buffer);
  }
  return plan;
}

}  // namespace snugfit

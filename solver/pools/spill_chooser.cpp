#include "solver/pools/spill_chooser.h"

#include <algorithm>
#include <array>

#include "core/tuning.h"
#include "solver/pools/eviction.h"
#include "solver/pools/spill_flow.h"
#include "solver/pools/spill_sweep.h"

namespace snugfit {
namespace {

constexpr Ticks kFluidEffortPerItem = 600;
constexpr Height kFluidParts = 1'024;

struct Relaxation {
  Height large_parts;  // an item is large from this share of the capacity on; with 0, none is
  int states;          // with 0, it is the flow
};

// Which detail gives the best bound differs, since more of it takes more shortcuts.
constexpr std::array<Relaxation, 10> kRelaxations{
    {{0, 1}, {8, 32}, {0, 0}, {32, 64}, {128, 64}, {16, 256}, {kSky, 128}, {64, 512}, {256, 1'024}, {kSky, 2'048}}};

constexpr std::size_t kFirstRelaxations = 4;  // these come before any local search

SweepDetail detail_of(const SpillModel& model, Relaxation relaxation) {
  const bool is_exact = model.items.size() <= tuning::kSweepExactItems;
  return {.least_large = model.capacity / relaxation.large_parts,
          .tolerance = is_exact ? 0 : model.capacity / tuning::kSweepToleranceParts / relaxation.states,
          .most_states = relaxation.states};
}

// All fluid. Among huge crowds it takes a tolerance, which bounds the effort for each item.
SpillEstimate sweep_fluid(const SpillModel& model) {
  SpillEstimate exact = sweep_spills(model, {}, kMillisecond + kFluidEffortPerItem * std::ssize(model.items), {});
  if (exact.finished) return exact;
  SpillEstimate rough = sweep_spills(model, {.tolerance = model.capacity / kFluidParts}, Budget::kUnlimited, {});
  rough.bound = std::max(rough.bound, exact.bound);
  rough.ticks += exact.ticks;
  return rough;
}

}  // namespace

Cost quick_spill_bound(const SpillModel& model) {
  Cost bound = sweep_fluid(model).bound;
  if (model.items.size() <= tuning::kSweepExactItems) {
    const SweepDetail whole{.least_large = 0, .most_states = 16};
    bound = std::max(bound, sweep_spills(model, whole, tuning::kSweepQuickPerItem * std::ssize(model.items), {}).bound);
  }
  return model.oversized_price + bound;
}

bool SpillChooser::offer(Eviction choice) {
  const bool gained = !choice_ || choice.cost() < choice_->cost();
  if (gained) choice_ = std::move(choice);
  return gained;
}

// Returns false if it should run again, with more effort.
bool SpillChooser::relax(Budget& budget) {
  const Relaxation relaxation = kRelaxations[next_];
  const bool is_flow = relaxation.states == 0;
  if (is_flow && model_.is_priced_by_size) return true;  // The first sweep has solved the linear program.
  if (is_flow && !budget.affords_tables_for(model_.items.size())) return true;
  const Interrupt& interrupt = budget.scheduler().interrupt();
  const SpillEstimate estimate = next_ == 0 ? sweep_fluid(model_)
                                 : is_flow
                                     ? flow_spills(model_, budget.left(), interrupt)
                                     : sweep_spills(model_, detail_of(model_, relaxation), budget.left(), interrupt);
  budget.spend(is_flow ? "spill-flow" : "spill-sweep", estimate.ticks, estimate.bound > bound_);
  bound_ = std::max(bound_, estimate.bound);
  needed_ = 2 * estimate.ticks;
  const bool is_over = estimate.finished || !budget.exhausted();  // A sweep may give up for lack of memory.
  if (estimate.fates.size() < model_.items.size()) return is_over;
  const Eviction rounded = round_evictions(model_, estimate.fates);
  budget.spend("eviction", rounded.ticks, offer(rounded));
  return is_over;
}

void SpillChooser::improve(Budget budget, std::uint64_t seed) {
  Budget relaxing = budget.share(next_ < kFirstRelaxations ? 1 : tuning::kChooserRelaxingParts);
  const auto can_afford = [&] { return !choice_ || (!relaxing.exhausted() && relaxing.left() >= needed_); };
  while (is_open() && next_ < kRelaxations.size() && can_afford() && relax(relaxing)) ++next_;
  if (!is_open() || model_.items.empty() || budget.exhausted()) return;
  const Eviction searched =
      improve_evictions(model_, *choice_, bound_, budget.left(), seed, budget.scheduler().interrupt());
  budget.spend("eviction", searched.ticks, offer(searched));
}

}  // namespace snugfit

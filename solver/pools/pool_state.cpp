#include "solver/pools/pool_state.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/lowering/bounds.h"
#include "core/lowering/clique_bound.h"
#include "core/lowering/pair_graph.h"
#include "core/tuning.h"

namespace snugfit {

namespace {

bool has_dense_separations(const Problem& problem) {
  return problem.separations.size() >
         tuning::kDenseSeparations + tuning::kDenseSeparationsPerBuffer * problem.buffers();
}

}  // namespace

PoolState::PoolState(const Problem& problem, std::optional<Bytes> capacity)
    : problem_(problem),
      densely_separated_(has_dense_separations(problem)),
      lowered_(lower(problem, densely_separated_ ? Fidelity::kUnseparated : Fidelity::kForEngine)),
      ceiling_(std::clamp<Bytes>(capacity.value_or(kNoCeiling), -1, kNoCeiling)),
      load_(lowered_.load * lowered_.unit),
      lower_bound_(std::max(load_, lowered_.fixed_peak * lowered_.unit)),
      cost_bound_(lowered_.unavoidable_cost) {
  if (lowered_.contradiction) return;
  if (lowered_.tightened || densely_separated_) meetings_ = meetings_in(lowered_.instance);
  if (!lowered_.unused.any) return;
  load_ = clique_bound(problem,
                       tuning::kCliqueFirstEffort + tuning::kCliqueFirstLowerings * Budget::cost_of_lowering(problem));
  lower_bound_ = std::max(lower_bound_, load_);
}

Bytes PoolState::peak_of(const std::vector<Bytes>& plan) const {
  Bytes peak = lowered_.fixed_peak * lowered_.unit;
  for (std::size_t buffer = 0; buffer < plan.size(); ++buffer) {
    peak = std::max(peak, plan[buffer] + problem_.size[buffer]);
  }
  return peak;
}

Cost PoolState::cost_of(const std::vector<Bytes>& plan) const {
  const auto starts_below_end = [&](std::size_t a, std::size_t b) { return plan[a] < plan[b] + problem_.size[b]; };
  Cost cost = lowered_.unavoidable_cost;
  for (const Penalty& pair : lowered_.penalties) {
    if (starts_below_end(pair.first, pair.second) && starts_below_end(pair.second, pair.first)) cost += pair.cost;
  }
  return cost;
}

void PoolState::adopt(std::vector<Bytes> plan) {
  assert(plan.size() == problem_.buffers());
  assert(!cost_held_ || cost_of(plan) <= cost_);
  plan_ = std::move(plan);
  peak_ = peak_of(plan_);
  cost_ = cost_of(plan_);
  assert(peak_ >= held_bound());
  assert(!fits() || cost_ >= cost_bound_);
}

// The engine may now never run, so its first bound is taken here.
void PoolState::start_from(std::vector<Bytes> plan) {
  assert(!instance_taken_);
  adopt(std::move(plan));
  if (peak_ == lower_bound_ || lowered_.tightened || lowered_.instance.blocks.empty()) return;
  raise_lower_bound(lower_bound_of(lowered_.instance) * lowered_.unit);
}

void PoolState::adopt_if_lower(std::vector<Bytes> plan) {
  if (peak_of(plan) < peak_) adopt(std::move(plan));
}

void PoolState::adopt_if_cheaper(std::vector<Bytes> plan) {
  if (cost_of(plan) < cost_) adopt(std::move(plan));
}

void PoolState::raise_lower_bound(Bytes bound) {
  assert(bound <= peak_);
  lower_bound_ = std::max(lower_bound_, bound);
}

void PoolState::raise_held_bound(Bytes bound) {
  assert(bound <= peak_);
  Bytes& raised = cost_held_ ? held_bound_ : lower_bound_;
  raised = std::max(raised, bound);
}

void PoolState::raise_cost_bound(Cost bound) {
  assert(fits() && bound <= cost_);
  cost_bound_ = std::max(cost_bound_, bound);
}

bool PoolState::peak_settled(Bytes goal) const {
  return fits() ? peak_ <= std::max(goal, held_bound()) : has_plan() && refuted();
}

Instance PoolState::take_instance() {
  if (std::exchange(instance_taken_, true)) return lower(problem_).instance;
  return std::move(lowered_.instance);
}

Lowered PoolState::lower_with_separated(std::size_t penalties) const {
  Problem stricter = problem_;
  for (const Penalty& penalty : std::span(lowered_.penalties).first(penalties)) {
    stricter.separations.push_back({penalty.first, penalty.second});
  }
  return lower(stricter);
}

}  // namespace snugfit

#include "solver/pools/cascade.h"

#include <algorithm>
#include <utility>

#include "core/subproblem.h"
#include "core/tuning.h"
#include "core/util/integer_math.h"

namespace snugfit {

Cascades::Cascades(FlexibleState& state, Budget& whole)
    : state_(state),
      assignments_(state.assignments()),
      problem_(assignments_.problem),
      groups_(assignments_.groups()),
      whole_(whole),
      free_{std::vector<Filler>(problem_.pool_count())},
      anchored_{std::vector<Filler>(problem_.pool_count())} {}

// The spill is least with each group where it prefers, the total peak with all in one pool, and the largest peak with
// all pools level.
void Cascades::run(Budget& budget) {
  const bool spill_leads = state_.leads(Term::kSpill);
  if (!state_.incumbent() && turn_ > 0) find_anchor();
  if (anchored_.anchor && spill_leads && !free_course_fits_) {
    cascade(anchored_, assignments_.all(0), assignments_.limit, budget.share(2));
  }
  if (!state_.incumbent() || spill_leads) {
    free_course_fits_ = cascade(free_, assignments_.all(0), assignments_.limit,
                                budget.share(spill_leads ? 1 : tuning::kCascadeFirstPlanParts));
  }
  if (state_.incumbent() && state_.leads(Term::kMaxPeak)) {
    const Bytes bound = state_.term_bounds()[state_.leading()];
    const Bytes level =
        bound + ((state_.scores()[state_.leading()] - bound) >> (1 + turn_ % tuning::kCascadeMostHalvings));
    cascade(free_, assignments_.all(0), level, budget.share(1));
  } else if (!spill_leads || (!state_.incumbent() && groups_.size() <= tuning::kFlexibleFewGroups)) {
    for (PoolIndex pool = 0; pool < problem_.pool_count() && !budget.exhausted(); ++pool) {
      Ranks ranks;
      for (const FlexibleGroup& group : groups_) ranks.push_back(group.rank_of(pool).value_or(0));
      cascade(free_, std::move(ranks), assignments_.limit, budget.share(problem_.pool_count() - pool));
    }
  }
  ++turn_;
}

void Cascades::find_anchor() {
  const bool is_small = groups_.size() <= tuning::kFlexibleFewGroups;
  if (is_small || whole_.exhausted()) return;
  std::optional<StackedPlan> plan = stack_pools(assignments_, whole_.share(2));
  if (!plan) return;
  state_.evaluate(plan->ranks, plan->offsets, whole_.share(2, state_.base_effort()));
  if (!plan->offsets.empty()) anchored_.anchor = std::move(plan);
}

// What the later choices of the pool's groups can hold, beside the buffers that have no other choice. Nothing if one of
// them has no capacity.
std::optional<Bytes> Cascades::room_after(PoolIndex pool, const Ranks& ranks) const {
  std::vector<bool> is_later(problem_.pool_count());
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    const std::span<const PoolChoice> rest = groups_[g].choices.subspan(ranks[g]);
    if (rest[0].pool != pool) continue;
    for (const PoolChoice choice : rest.subspan(1)) is_later[choice.pool] = true;
  }
  Bytes room = 0;
  for (PoolIndex later = 0; later < problem_.pool_count(); ++later) {
    if (!is_later[later]) continue;
    const std::optional<Bytes> capacity = problem_.capacity_of(later, assignments_.limit);
    if (!capacity || *capacity > kMaxTotalBytes - room) return std::nullopt;
    room += *capacity - state_.confined_load(later);
  }
  return room;
}

// kNoOffset for what is evicted. With no time left, that is all that can be.
std::vector<Bytes> Cascades::fill(Course& course, PoolIndex pool, const Ranks& ranks, const PoolContents& contents,
                                  Bytes capacity, Budget& budget) {
  if (whole_.interrupted()) return std::vector<Bytes>(contents.buffers.size(), kNoOffset);  // NOLINT: not a list
  const std::optional<Bytes> room = course.anchor ? std::nullopt : room_after(pool, ranks);
  Filler& kept = course.fillers[pool];
  if (!kept.filler || kept.capacity != capacity || kept.contents != contents) {
    kept = {};
    Problem part = pool_problem(problem_, contents.buffers, pool);
    if (course.anchor) part.hint.assign(part.buffers(), kNoOffset);
    for (std::size_t at = 0; course.anchor && at < part.buffers(); ++at) {
      if (contents.prices[at] == kMustStay) part.hint[at] = course.anchor->offsets[contents.buffers[at]];
    }
    budget.spend_on_lowering(part);
    kept = {contents, capacity, std::make_unique<PoolFiller>(std::move(part), contents.prices, capacity, room)};
  }
  const bool leaves_nothing_to_fit = !room && problem_.pool_count() == 2;
  kept.filler->improve(budget.share(leaves_nothing_to_fit ? 1 : tuning::kCascadeFillParts),
                       mix(whole_.options().seed, turn_));
  if (capacity == problem_.capacity_of(pool, assignments_.limit) &&
      contents == assignments_.contents_of(pool, assignments_.all(0))) {
    state_.raise_eviction_bound(pool, kept.filler->least_price());
  }
  return kept.filler->plan();
}

// Returns false if what it chose was not found to fit.
bool Cascades::cascade(Course& course, Ranks ranks, std::optional<Bytes> limit, Budget budget) {
  const auto may_move = [&](std::size_t g) {
    return ranks[g] < (course.anchor ? course.anchor->ranks[g] : std::ssize(groups_[g].choices) - 1);
  };
  std::vector<Bytes> offsets(problem_.buffers(), kNoOffset);
  std::vector<bool> changed(problem_.pool_count(), true);
  for (auto next = changed.begin(); (next = std::find(changed.begin(), changed.end(), true)) != changed.end();) {
    *next = false;
    const auto pool = static_cast<PoolIndex>(next - changed.begin());
    const std::optional<Bytes> capacity = problem_.capacity_of(pool, limit);
    if (!capacity) continue;
    const PoolContents contents = assignments_.contents_of(pool, ranks, may_move);
    for (const std::size_t buffer : contents.buffers) offsets[buffer] = kNoOffset;
    if (!contents.any_evictable) continue;
    if (abandoned()) return false;
    const std::vector<Bytes> plan = fill(course, pool, ranks, contents, *capacity, budget);
    for (std::size_t at = 0; at < plan.size(); ++at) offsets[contents.buffers[at]] = plan[at];
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      if (groups_[g].choices[ranks[g]].pool != pool || !may_move(g)) continue;
      if (offsets[groups_[g].members[0]] == kNoOffset) changed[groups_[g].choices[++ranks[g]].pool] = true;
    }
  }
  // A pool that no filler has placed holds only buffers that the anchor has there.
  for (std::size_t buffer = 0; course.anchor && buffer < offsets.size(); ++buffer) {
    if (offsets[buffer] == kNoOffset) offsets[buffer] = course.anchor->offsets[buffer];
  }
  return judge(ranks, offsets, budget);
}

// A short solve will do, unless the last pools are hard to fit. The later terms have their turn at the end.
bool Cascades::judge(const Ranks& ranks, std::span<const Bytes> offsets, Budget& budget) {
  if (state_.incumbent() && state_.leads(Term::kSpill)) {
    if (ranks == state_.ranks()) return true;
    if (assignments_.spill_of(ranks) > state_.scores()[state_.leading()]) return free_course_fits_;
  }
  if (abandoned()) return false;
  const Result result = state_.evaluate(ranks, offsets, budget.share(1, state_.base_effort()));
  if (result.status != Status::kUnknown || budget.exhausted()) return result.has_plan();
  return state_.evaluate(ranks, offsets, budget.share(1)).has_plan();
}

}  // namespace snugfit

#include "solver/pools/cascade.h"

#include <algorithm>
#include <utility>

#include "core/subproblem.h"
#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "solver/pools/pool_filler.h"

namespace snugfit {
namespace {

class Cascades {
 public:
  Cascades(FlexibleState& state, int turn, Budget& whole)
      : state_(state),
        assignments_(state.assignments()),
        problem_(assignments_.problem),
        groups_(assignments_.groups()),
        whole_(whole),
        turn_(turn),
        seed_(mix(whole.options().seed, turn)) {}

  // The spill is least with each group where it prefers, the total peak with all in one pool, and the largest peak with
  // all pools level.
  void run(Budget& budget) {
    const bool spill_leads = state_.leads(Term::kSpill);
    if (!state_.incumbent() || spill_leads) {
      cascade(assignments_.all(0), assignments_.limit, budget.share(spill_leads ? 1 : tuning::kCascadeFirstPlanParts));
    }
    if (state_.incumbent() && state_.leads(Term::kMaxPeak)) {
      const Bytes bound = state_.term_bounds()[state_.leading()];
      const Bytes level =
          bound + ((state_.scores()[state_.leading()] - bound) >> (1 + turn_ % tuning::kCascadeMostHalvings));
      cascade(assignments_.all(0), level, budget.share(1));
    } else if (!spill_leads || !state_.incumbent()) {
      for (PoolIndex pool = 0; pool < problem_.pool_count() && !budget.exhausted(); ++pool) {
        Ranks ranks;
        for (const FlexibleGroup& group : groups_) ranks.push_back(group.rank_of(pool).value_or(0));
        cascade(std::move(ranks), assignments_.limit, budget.share(problem_.pool_count() - pool));
      }
    }
  }

 private:
  [[nodiscard]] bool abandoned() { return state_.incumbent() && whole_.interrupted(); }

  // kNoOffset for what is evicted. With no time left, that is all that can be.
  std::vector<Bytes> fill(PoolIndex pool, const PoolContents& contents, Bytes capacity, Budget& budget) {
    std::vector<Bytes> offsets(contents.buffers.size(), kNoOffset);
    if (whole_.interrupted()) return offsets;
    const Problem part = pool_problem(problem_, contents.buffers, pool);
    return PoolFiller(part, contents.prices, capacity).fill(budget.share(tuning::kCascadeFillParts), seed_);
  }

  void cascade(Ranks ranks, std::optional<Bytes> limit, Budget budget) {
    std::vector<Bytes> offsets(problem_.buffers(), kNoOffset);
    std::vector<bool> changed(problem_.pool_count(), true);
    for (auto next = changed.begin(); (next = std::find(changed.begin(), changed.end(), true)) != changed.end();) {
      *next = false;
      const auto pool = static_cast<PoolIndex>(next - changed.begin());
      const std::optional<Bytes> capacity = problem_.capacity_of(pool, limit);
      const PoolContents contents = assignments_.contents_of(pool, ranks, [](std::size_t) { return true; });
      if (!capacity || !contents.any_evictable) continue;
      if (abandoned()) return;
      const std::vector<Bytes> plan = fill(pool, contents, *capacity, budget);
      for (std::size_t at = 0; at < plan.size(); ++at) offsets[contents.buffers[at]] = plan[at];
      for (std::size_t g = 0; g < groups_.size(); ++g) {
        const std::span<const PoolChoice> rest = std::span(groups_[g].choices).subspan(ranks[g]);
        if (rest.size() == 1 || rest[0].pool != pool || offsets[groups_[g].members[0]] != kNoOffset) continue;
        changed[groups_[g].choices[++ranks[g]].pool] = true;
      }
    }
    if (abandoned() || spills_more_than_incumbent(ranks)) return;
    state_.evaluate(ranks, offsets, budget.share(1, state_.incumbent() ? state_.base_effort() : Budget::kUnlimited));
  }

  [[nodiscard]] bool spills_more_than_incumbent(const Ranks& ranks) const {
    return state_.incumbent() && state_.leads(Term::kSpill) &&
           assignments_.spill_of(ranks) > assignments_.spill_of(state_.ranks());
  }

  FlexibleState& state_;
  const Assignments& assignments_;
  const Problem& problem_;
  const std::vector<FlexibleGroup>& groups_;
  Budget& whole_;
  int turn_;
  std::uint64_t seed_;
};

}  // namespace

void run_cascades(FlexibleState& state, int turn, Budget& budget, Budget& whole) {
  Cascades(state, turn, whole).run(budget);
}

}  // namespace snugfit

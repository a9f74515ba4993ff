#include "solver/peak/roster.h"

#include "core/lowering/sections.h"
#include "solver/lns/neighbourhood_search.h"
#include "solver/peak/crux.h"
#include "solver/peak/ladder.h"
#include "solver/peak/portfolio.h"
#include "solver/peak/precedence_search.h"
#include "solver/peak/reordering.h"
#include "solver/peak/skeleton.h"
#include "solver/peak/subtree_team.h"

namespace snugfit {
namespace {

constexpr Index kFewItems = 64;
constexpr Index kManyBlocks = 1'000;
constexpr Index kCrowdsOfALongPart = 50;

struct Traits {
  explicit Traits(const Instance& instance)
      : table_size(SearchSpace::table_size(instance)),
        dive(SearchSpace::dive_cost(instance, table_size)),
        crowd(mean_crowd(instance)),
        small(dive < kMillisecond),
        lengthy(instance.size() / crowd >= kCrowdsOfALongPart) {
    instance.for_items([&](Index) { ++items; });
  }

  std::int64_t table_size;
  Ticks dive;
  Index crowd;
  Index items = 0;
  bool small;    // the exact search usually wins within milliseconds, so the others keep out of its way at first
  bool lengthy;  // trouble is local, so windows come before anything that goes over the whole
};

void add_heuristics(std::vector<Recruit>& roster, const Instance& instance, const Traits& traits, const Rules& rules,
                    std::uint64_t seed, Accelerator& accelerator) {
  const bool small = traits.small;
  const bool lengthy = traits.lengthy;
  const Ticks pass = kMicrosecond * instance.size();
  const Ticks wait = small ? kMillisecond : 0;
  const int for_the_whole = lengthy ? 1 : 4;
  roster.push_back({std::make_unique<Portfolio>(instance), small ? 2 : for_the_whole, 0});
  roster.push_back(
      {std::make_unique<Crux>(instance, rules, mix(seed, 3)), for_the_whole, lengthy ? 4 * pass : 2 * wait + pass / 8});
  if (instance.size() > kFewItems) {
    roster.push_back({std::make_unique<NeighbourhoodSearch>(instance, rules, mix(seed, 4), accelerator),
                      small && !lengthy ? 4 : 32, lengthy && !small ? pass : 2 * wait + 4 * pass});
  }
  roster.push_back({std::make_unique<Reordering>(instance, Constructor::kSkyline, mix(seed, 6)),
                    small || lengthy ? 1 : 8, wait + pass});
  // Where it suits, it does the work of all the others in a fraction of the time.
  if (instance.size() > kManyBlocks)
    roster.push_back({std::make_unique<Skeleton>(instance, rules, mix(seed, 7), accelerator), 256, 32 * pass});
}

// Learning from conflicts is far the strongest search where few blocks are live at once, and little use in a crowd.
void add_learner(std::vector<Recruit>& roster, const Instance& instance, const Traits& traits) {
  const auto add = [&](int share, Ticks delay) {
    roster.push_back({std::make_unique<PrecedenceSearch>(instance), share, delay});
  };
  if (!instance.hollow.empty()) {
    add(traits.small ? 16 : 1, 0);
  } else if (traits.items <= kFewItems) {
    add(instance.unconstrained() ? 16 : 32, 50 * kMicrosecond);
  } else if (traits.crowd <= kMostCrowdToLearn / 2) {
    add(traits.small ? 16 : 4, 4 * traits.dive);
  } else if (traits.crowd <= kMostCrowdToLearn || (traits.small && !instance.unconstrained())) {
    add(2, 4 * traits.dive);
  }
}

}  // namespace

std::vector<Recruit> roster_for(const Instance& instance, LazySearchSpace& space, const Rules& rules,
                                std::uint64_t seed, Accelerator& accelerator) {
  const Traits traits(instance);
  std::vector<Recruit> roster;
  if (rules.heuristics) {
    add_heuristics(roster, instance, traits, rules, seed, accelerator);
    if (traits.table_size > SearchSpace::kLargestTable) return roster;
  }

  auto ladder = std::make_unique<Ladder>(space, rules, mix(seed, 1));
  if (instance.hollow.empty()) {
    roster.push_back({std::make_unique<SubtreeTeam>(space, rules, mix(seed, 2), *ladder), traits.small ? 2 : 1,
                      rules.restarts ? 2 * kMillisecond + traits.dive : 0});
  }
  add_learner(roster, instance, traits);
  const bool quick = traits.dive < 10 * kMillisecond;
  const Ticks delay = quick ? traits.dive / 4 : 2 * traits.dive;
  roster.push_back({std::move(ladder), traits.small ? 16 : quick ? 4 : 2, rules.restarts ? delay : kSky});
  return roster;
}

}  // namespace snugfit

#include "engine/roster.h"

#include "core/sections.h"
#include "engine/crux.h"
#include "engine/ladder.h"
#include "engine/neighbourhood_search.h"
#include "engine/portfolio.h"
#include "engine/precedence_search.h"
#include "engine/reordering.h"
#include "engine/subtree_team.h"

namespace snugfit {
namespace {

constexpr Index kFewItems = 64;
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

}  // namespace

std::vector<Recruit> roster_for(const Instance& instance, LazySearchSpace& space, const Rules& rules,
                                std::uint64_t seed, Accelerator& accelerator) {
  const auto [table_size, dive, crowd, items, small, lengthy] = Traits(instance);
  std::vector<Recruit> roster;
  const auto add = [&](std::unique_ptr<Improver> improver, int share, Ticks delay) {
    roster.push_back({std::move(improver), share, delay});
  };

  if (rules.heuristics) {
    const Ticks pass = kMicrosecond * instance.size();
    const Ticks wait = small ? kMillisecond : 0;
    const int for_the_whole = lengthy ? 1 : 4;
    add(std::make_unique<Portfolio>(instance), small ? 2 : for_the_whole, 0);
    add(std::make_unique<Crux>(instance, rules, mix(seed, 3)), for_the_whole, lengthy ? 4 * pass : 2 * wait + pass / 8);
    if (instance.size() > kFewItems) {
      add(std::make_unique<NeighbourhoodSearch>(instance, rules, mix(seed, 4), accelerator), small && !lengthy ? 4 : 32,
          lengthy && !small ? pass : 2 * wait + 4 * pass);
    }
    add(std::make_unique<Reordering>(instance, Constructor::kSkyline, mix(seed, 6)), small || lengthy ? 1 : 8,
        wait + pass);
    if (table_size > SearchSpace::kLargestTable) return roster;
  }

  auto ladder = std::make_unique<Ladder>(space, rules, mix(seed, 1));
  if (instance.hollow.empty()) {
    add(std::make_unique<SubtreeTeam>(space, rules, mix(seed, 2), *ladder), small ? 2 : 1,
        rules.restarts ? 2 * kMillisecond + dive : 0);
  }

  // Learning from conflicts is far the strongest search where few blocks are live at once, and little use in a crowd.
  const auto add_learner = [&](int share, Ticks delay) {
    add(std::make_unique<PrecedenceSearch>(instance), share, delay);
  };
  if (!instance.hollow.empty()) {
    add_learner(small ? 16 : 1, 0);
  } else if (items <= kFewItems) {
    add_learner(instance.unconstrained() ? 16 : 32, 50 * kMicrosecond);
  } else if (crowd <= kMostCrowdToLearn / 2) {
    add_learner(small ? 16 : 4, 4 * dive);
  } else if (crowd <= kMostCrowdToLearn || (small && !instance.unconstrained())) {
    add_learner(2, 4 * dive);
  }

  const bool quick = dive < 10 * kMillisecond;
  const Ticks delay = quick ? dive / 4 : 2 * dive;
  add(std::move(ladder), small ? 16 : quick ? 4 : 2, rules.restarts ? delay : kSky);
  return roster;
}

}  // namespace snugfit

#include "solver/peak/constructors.h"

#include <algorithm>
#include <array>
#include <functional>

#include "cpu/greedy/first_fit.h"
#include "cpu/greedy/skyline.h"

namespace snugfit {
namespace {

struct Recipe {
  Constructor constructor;
  Ranking ranking;
};

// With hints the first plan keeps them, and the next lets them settle. Without, the first plan is the second recipe's.
constexpr std::array<Recipe, 10> kRecipes{{
    {Constructor::kFirstFit, Ranking::kHint},
    {Constructor::kSkyline, Ranking::kArea},
    {Constructor::kSkyline, Ranking::kStart},
    {Constructor::kSkyline, Ranking::kLoadThenWidth},
    {Constructor::kFirstFit, Ranking::kLoadThenSize},
    {Constructor::kFirstFit, Ranking::kSizeThenStart},
    {Constructor::kFirstFit, Ranking::kSize},
    {Constructor::kFirstFit, Ranking::kStart},
    {Constructor::kSkyline, Ranking::kWidth},
    {Constructor::kFirstFit, Ranking::kArea},
}};

constexpr Ticks kRankingTicksPerBlock = 40;
constexpr Ticks kTypicalTicksPerBlock = 300;

Construction follow(const Instance& instance, Recipe recipe, const Interrupt& interrupt) {
  if (interrupt.due()) return {};
  return construct(instance, recipe.constructor, rank_blocks(instance, recipe.ranking), interrupt);
}

// A constructor cannot be paused, and holds several arrays as long as the instance, so a large one gets few slots.
int constructors_at_once(const Instance& instance, const Turn& turn) {
  const Ticks affordable = turn.slots * turn.ticks_per_slot / (kMicrosecond * instance.size());
  return static_cast<int>(std::min<Ticks>(turn.slots, std::max<Ticks>(2, affordable / 2 * 2)));
}

}  // namespace

Construction construct(const Instance& instance, Constructor constructor, const Order& order,
                       const Interrupt& interrupt) {
  Construction made = constructor == Constructor::kSkyline ? skyline(instance, order, interrupt)
                                                           : first_fit(instance, order, {}, interrupt);
  made.ticks += kRankingTicksPerBlock * instance.size();
  return made;
}

Ticks construct_first_plan(const Instance& instance, Incumbent& incumbent, const Interrupt& interrupt) {
  // In order of start, blocks of one size reach their load.
  const bool one_size =
      std::ranges::adjacent_find(instance.blocks, std::not_equal_to(), &Block::size) == instance.blocks.end();
  const Order order = rank_blocks(instance, one_size ? Ranking::kStart : Ranking::kArea);
  Construction made;
  if (!instance.hint.empty()) made = first_fit(instance, order, instance.hint, interrupt);
  const Ticks wasted = made.offsets.empty() ? made.ticks : 0;
  if (made.offsets.empty()) made = sure_skyline(instance, order, interrupt);
  incumbent.offer(instance, made.offsets);
  return kRankingTicksPerBlock * instance.size() + wasted + made.ticks;
}

Constructors::Constructors(const Instance& instance) : instance_(instance), next_(instance.hint.empty() ? 2 : 0) {}

bool Constructors::exhausted() const { return next_ == std::ssize(kRecipes); }

Ticks Constructors::improve(Incumbent& incumbent, const Turn& turn) {
  const Ticks typical = kTypicalTicksPerBlock * instance_.size();
  const int slots =
      std::min(next_ == 0 ? 1 : constructors_at_once(instance_, turn), static_cast<int>(kRecipes.size()) - next_);
  std::vector<Construction> made(slots);
  const int counted = turn.scheduler.run_until_success(slots, typical, [&](int slot, const Interrupt& interrupt) {
    made[slot] = follow(instance_, kRecipes[next_ + slot], interrupt);
    return !made[slot].offsets.empty() && instance_.peak_of(made[slot].offsets) <= turn.goal;
  });
  next_ += counted;
  std::vector<Ticks> spent;
  for (int slot = 0; slot < counted; ++slot) {
    spent.push_back(made[slot].ticks);
    if (!made[slot].offsets.empty()) incumbent.offer(instance_, made[slot].offsets);
  }
  return turn.side_by_side(spent);
}

}  // namespace snugfit

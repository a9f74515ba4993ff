#include "solver/peak/crux.h"

#include <algorithm>
#include <utility>

#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit {

Crux::Crux(const Instance& instance, const Rules& rules, std::uint64_t seed)
    : instance_(instance), rules_(rules), random_(seed), nucleus_(instance) {}

void Crux::start_from_the_tightest(Height goal) {
  const Height highest = std::min(goal, nucleus_.load());
  nucleus_.start_from_sections_of(highest -
                                  highest / tuning::kCruxTightParts /
                                      (1 + random_.below(1 + tuning::kCruxNarrowingPerStart * fresh_starts_)));
  ++fresh_starts_;
}

// Blocks that meet all the others can lie at the bottom in any order. Most of a crux often does, and the search would
// place them one by one. Takes them out of `members`, all but one, and returns the height of their stack.
Height Crux::stack_the_widest(std::vector<Index>& members) {
  if (!instance_.unconstrained() || !instance_.head.empty()) return 0;
  const std::vector<Block>& blocks = instance_.blocks;
  Section earliest_end = instance_.sections;
  for (const Index b : members) earliest_end = std::min(earliest_end, blocks[b].last);
  const Section latest_start = blocks[members.back()].first;
  const auto widest = std::ranges::stable_partition(members.begin(), members.end() - 1, [&](Index b) {
    return blocks[b].first >= earliest_end || blocks[b].last <= latest_start;
  });
  sort_by(widest, [&](Index b) { return -blocks[b].width(); });
  Height base = 0;
  for (const Index b : widest) kept_[b] = std::exchange(base, base + blocks[b].size);
  members.erase(widest.begin(), widest.end());
  return base;
}

Ticks Crux::gather_crux(Height peak) {
  std::vector<Index> members = nucleus_.with_largest(nucleus_.hot_blocks(), 0);
  const Ticks ticks = Ticks{30} * instance_.size() + 150 * (std::ssize(members) + std::ssize(instance_.obstacles));
  // A crux that is most of the problem is no easier than the problem.
  if (members.empty() || std::ssize(members) > instance_.size() - instance_.size() / tuning::kCruxLeftOutParts)
    return ticks;
  kept_.assign(instance_.size(), -1);
  const Height base = stack_the_widest(members);
  Subinstance crux = restrict_to(instance_, members, instance_.obstacles);
  if (base > 0) crux.instance.head.assign(members.size(), base);
  const std::int64_t table_size = SearchSpace::table_size(crux.instance);
  if (!SearchSpace::is_affordable(crux.instance, table_size)) return ticks;
  attempt_ = std::make_unique<Attempt>(std::move(crux), rules_, random_.next());
  attempt_->incumbent.peak = peak;
  const Ticks dive = SearchSpace::dive_cost(attempt_->crux.instance, table_size);
  attempt_->patience = tuning::kCruxDivesPerAttempt * std::min(fresh_starts_, tuning::kCruxMostFreshStarts) * dive;
  return ticks;
}

Ticks Crux::complete(Incumbent& incumbent, const Turn& turn) {
  ++completions_;
  attempt_->crux.scatter(attempt_->incumbent.offsets, kept_);
  const Construction made = nucleus_.complete(kept_, turn.scheduler.interrupt());
  exhausted_ = made.offsets.empty();
  if (exhausted_) return made.ticks;
  incumbent.offer(instance_, made.offsets);
  const Ticks heating = nucleus_.heat_overflow(made, std::max(turn.goal, attempt_->incumbent.peak));
  if (heating == 0) nucleus_.cool();
  return made.ticks + heating;
}

// A crux usually has to grow once or twice before it pays, so its first tries report a gain whatever they achieve.
int Crux::promise(int peak_gain) const {
  return completions_ < tuning::kCruxTriesOnTrust && fresh_starts_ == 1 ? 1024 >> completions_ : peak_gain;
}

Ticks Crux::improve(Incumbent& incumbent, const Turn& turn) {
  Ticks ticks = 0;
  if (!attempt_) {
    const bool fresh = nucleus_.cold();
    if (fresh) start_from_the_tightest(turn.goal);
    ticks += gather_crux(std::min(incumbent.peak, turn.goal + turn.goal / tuning::kCruxTightParts + 1));
    if (!attempt_) {
      nucleus_.cool();
      exhausted_ = fresh && fresh_starts_ > tuning::kCruxMostFreshStarts;
      return ticks;
    }
  }
  Attempt& attempt = *attempt_;
  attempt.incumbent.lower_bound = std::max(attempt.incumbent.lower_bound, incumbent.lower_bound);
  if (attempt.incumbent.peak > turn.goal) {
    Turn rung = turn;
    rung.ticks_per_slot = std::min(turn.ticks_per_slot, tuning::kCruxLongestTurn);
    const Ticks searched = attempt.ladder.improve(attempt.incumbent, rung);
    attempt.spent += searched;
    ticks += searched;
  }
  incumbent.lower_bound = std::max(incumbent.lower_bound, attempt.incumbent.lower_bound);
  if (attempt.incumbent.peak > turn.goal && attempt.spent < attempt.patience) return ticks;

  if (attempt.incumbent.offsets.empty()) {
    nucleus_.cool();
  } else {
    ticks += complete(incumbent, turn);
  }
  attempt_.reset();
  return ticks;
}

}  // namespace snugfit

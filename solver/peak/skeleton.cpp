#include "solver/peak/skeleton.h"

#include "core/tuning.h"
#include "solver/bandit.h"

namespace snugfit {

Skeleton::Skeleton(const Instance& instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator)
    : instance_(instance), rules_(rules), random_(seed), accelerator_(accelerator), nucleus_(instance) {
  rules_.ejection = false;  // it leaves out the small blocks by itself
}

// How many of the largest hold nearly all the area, or zero if that takes too many.
Index Skeleton::count_large_blocks() {
  const Height unit = (nucleus_.load() >> 30) + 1;  // so that the sum cannot overflow
  const auto area = [&](Index b) {
    return (instance_.blocks[b].size - instance_.hollow_of(b)) / unit * instance_.blocks[b].width();
  };
  std::int64_t total = 0;
  for (Index b = 0; b < instance_.size(); ++b) total += area(b);
  std::int64_t left = total;
  Index count = 0;
  while (left > total / tuning::kSkeletonAreaParts) left -= area(static_cast<Index>(nucleus_.by_area()[count++]));
  return count > instance_.size() / tuning::kSkeletonFirstParts ? 0 : count;
}

// Makes no attempt if the skeleton is not much smaller than the problem.
Ticks Skeleton::gather(const Turn& turn) {
  const Ticks ticks = Ticks{70} * instance_.size();
  if (nucleus_.cold()) {
    large_blocks_ = count_large_blocks();
    if (large_blocks_ == 0) return ticks;
    nucleus_.start_from_sections_of(kSky);  // none is hot until something overflows
  }
  const std::vector<Index> members = nucleus_.with_largest(nucleus_.hot_blocks(), large_blocks_);
  if (std::ssize(members) > instance_.size() / tuning::kSkeletonGrownParts) return ticks;
  attempt_ = std::make_unique<Attempt>(restrict_to(instance_, members, instance_.obstacles), rules_, random_.next(),
                                       accelerator_);
  return ticks + 150 * (std::ssize(members) + std::ssize(instance_.obstacles)) +
         attempt_->solver.find_first_plan(turn.scheduler.interrupt());
}

// Starts over with a larger skeleton if more of the waste is due to the rest than to the skeleton itself.
Ticks Skeleton::complete(Incumbent& incumbent, const Turn& turn) {
  const Incumbent& own = attempt_->solver.incumbent();
  attempt_->completed_peak = own.peak;
  Offsets kept(instance_.size(), -1);
  attempt_->bones.scatter(own.offsets, kept);
  const Construction made = nucleus_.complete(kept, turn.scheduler.interrupt());
  exhausted_ = made.offsets.empty();
  if (exhausted_) return made.ticks;
  until_completion_ = tuning::kSkeletonSearchPerFill * made.ticks;
  const Height peak = instance_.peak_of(made.offsets);
  if (peak < incumbent.peak) fruitless_attempts_ = 0;
  incumbent.offer(instance_, made.offsets);

  const Height target = std::max(turn.goal, own.peak);
  if (peak - target <= target - std::max(turn.goal, own.lower_bound)) return made.ticks;
  ++fruitless_attempts_;
  attempt_.reset();
  return made.ticks + nucleus_.heat_overflow(made, target);
}

bool Skeleton::misplaced() const {
  return fruitless_attempts_ > tuning::kSkeletonTriesOnTrust ||
         spent_ > tuning::kSkeletonTrialPerBlock * instance_.size();
}

Ticks Skeleton::improve(Incumbent& incumbent, const Turn& turn) {
  own_gain_ = 0;
  const bool fresh = !attempt_;
  Ticks ticks = fresh ? gather(turn) : 0;
  exhausted_ = !attempt_;
  if (exhausted_) return ticks;
  PartSolver& solver = attempt_->solver;
  const Incumbent& own = solver.incumbent();
  const auto gap = [&] { return own.peak - std::max(turn.goal, own.lower_bound); };
  if (const Height before = gap(); !fresh && before > 0) {
    ticks = solver.improve(turn);
    own_gain_ = gain_of(before, gap());
  }
  incumbent.lower_bound = std::max(incumbent.lower_bound, own.lower_bound);

  spent_ += ticks;
  until_completion_ -= ticks;
  const bool worth_completing = own.peak < std::min(attempt_->completed_peak, incumbent.peak);
  if (gap() <= 0 || (worth_completing && (until_completion_ <= 0 || solver.exhausted())))
    return ticks + complete(incumbent, turn);
  exhausted_ = solver.exhausted();
  return ticks;
}

}  // namespace snugfit

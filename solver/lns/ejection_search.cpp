#include "solver/lns/ejection_search.h"

#include <algorithm>
#include <utility>

#include "core/tuning.h"
#include "solver/bandit.h"

namespace snugfit {
namespace {

constexpr Ticks kCompletionGuessPerBlock = 1'000;

Height goal_of(const Incumbent& incumbent, const Turn& turn) { return std::max(turn.goal, incumbent.lower_bound); }

}  // namespace

void EjectionSearch::begin(const Incumbent& incumbent) {
  reduction_.emplace(instance_, incumbent.lower_bound);
  reduced_.emplace(reduction_->instance(), random_.next(), accelerator_);
  spent_ += Ticks{150} * instance_.size() + reduced_->building_cost();
  if (!reduction_->is_whole())
    publish_from_ = spent_ + tuning::kEjectionSearchPerFill * kCompletionGuessPerBlock * instance_.size();
}

void EjectionSearch::set_capacity(Height capacity) {
  reduced_->set_capacity(capacity);
  spent_ += reduced_->resetting_cost();
  step_begun_ = spent_;
  fewest_waiting_ = reduced_->waiting();
}

void EjectionSearch::step_down(const Incumbent& incumbent, const Turn& turn) {
  const Height gap = solved_peak_ - incumbent.lower_bound;
  const Height step = gap < incumbent.lower_bound / tuning::kEjectionLastStepParts
                          ? gap
                          : std::max<Height>(1, gap / tuning::kEjectionStepParts);
  set_capacity(std::max(solved_peak_ - step, goal_of(incumbent, turn)));
}

// Follows what the other improvers have found and proved, and shortens a step that takes too long.
void EjectionSearch::adjust_capacity(const Incumbent& incumbent, const Turn& turn) {
  const Height capacity = reduced_->capacity();
  const Height step = std::min(solved_peak_, incumbent.peak) - capacity;
  if (incumbent.peak <= capacity) {
    solved_peak_ = incumbent.peak;
    unpublished_ = {};
    reduced_->start_from(reduction_->gather(incumbent.offsets));
    step_down(incumbent, turn);
  } else if (capacity < goal_of(incumbent, turn)) {
    set_capacity(goal_of(incumbent, turn));
  } else if (step > 1 && spent_ - step_begun_ > step_begun_ &&
             reduced_->rounds_at_capacity() > tuning::kEjectionRoundsPerStep) {
    set_capacity(capacity + step / 2);
  }
}

// Runs chains on the whole instance. Its moves cost more, but a few usually place the short-lived blocks that overflow.
void EjectionSearch::repair(const Construction& overflowing, Height capacity, Incumbent& incumbent, const Turn& turn) {
  if (!whole_) spent_ += whole_.emplace(instance_, random_.next(), accelerator_).building_cost();
  whole_->start_from(overflowing.offsets);
  whole_->set_capacity(capacity);
  spent_ += whole_->resetting_cost();
  const Ticks end = spent_ + std::min(tuning::kEjectionRepairPerFill * overflowing.ticks, turn.ticks_left);
  for (Turn part = turn; whole_->waiting() > 0 && spent_ < end && !turn.scheduler.interrupt().due();) {
    part.ticks_left = end - spent_;
    spent_ += whole_->run_round(part, 0);
  }
  if (whole_->waiting() == 0) incumbent.offer(instance_, whole_->offsets());
}

// The search goes back to the plan that overflowed, with the blocks that did so waiting.
void EjectionSearch::grow_reduction(const Offsets& overflowing, Height capacity, const Incumbent& incumbent) {
  std::vector<Weight> gained(instance_.size());
  for (Index b = 0; b < reduction_->instance().size(); ++b)
    gained[reduction_->origin_of(b)] = reduced_->gained_weight(b);
  reduction_->take_in(overflowing, capacity);
  if (reduction_->is_whole()) whole_.reset();
  reduced_.emplace(reduction_->instance(), random_.next(), accelerator_);
  reduced_->start_from(reduction_->gather(overflowing.empty() ? incumbent.offsets : overflowing));
  for (Index b = 0; b < reduction_->instance().size(); ++b) reduced_->add_weight(b, gained[reduction_->origin_of(b)]);
  spent_ += Ticks{20} * instance_.size() + 2 * reduced_->building_cost();
  solved_peak_ = incumbent.peak;
  set_capacity(capacity);
}

void EjectionSearch::publish(Incumbent& incumbent, const Turn& turn) {
  const Construction made = reduction_->complete(std::exchange(unpublished_, {}), turn);
  spent_ += made.ticks;
  if (!made.offsets.empty()) incumbent.offer(instance_, made.offsets);
  if (reduction_->is_whole() || turn.scheduler.interrupt().due()) return;
  const Height goal = goal_of(incumbent, turn);
  const Height reached = std::max(solved_peak_, goal);
  const Height tolerated = reached + (reached - goal) / tuning::kEjectionOverflowParts;
  if (incumbent.peak > tolerated && reduction_->only_short_above(made.offsets, reached))
    repair(made, reached, incumbent, turn);
  if (incumbent.peak > tolerated) grow_reduction(made.offsets, reached, incumbent);
  publish_from_ = spent_ + std::max(tuning::kEjectionSearchPerFill * made.ticks, spent_ / tuning::kEjectionFillParts);
}

Ticks EjectionSearch::improve(Incumbent& incumbent, const Turn& turn) {
  const Ticks before = spent_;
  if (!reduction_) begin(incumbent);
  adjust_capacity(incumbent, turn);

  const Height goal = goal_of(incumbent, turn);
  const Height peak = std::min(solved_peak_, incumbent.peak);
  if (reduced_->waiting() > 0) spent_ += reduced_->run_round(turn, spent_);
  // The number that wait rises and falls by chance, so only a new low is progress.
  own_gain_ = gain_of(fewest_waiting_, reduced_->waiting()) * gain_of(peak - goal, reduced_->capacity() - goal) / 1024;
  fewest_waiting_ = std::min(fewest_waiting_, reduced_->waiting());
  if (reduced_->waiting() == 0) {
    unpublished_ = reduced_->offsets();
    solved_peak_ = reduction_->instance().peak_of(unpublished_);
    step_down(incumbent, turn);
  }
  const bool last_chance = solved_peak_ <= goal || turn.ticks_left <= 2 * (spent_ - before);
  if (!unpublished_.empty() && (spent_ >= publish_from_ || last_chance)) publish(incumbent, turn);
  return spent_ - before;
}

}  // namespace snugfit

#include "model/budget.h"

#include <algorithm>

namespace snugfit {
namespace {

using Clock = Budget::Clock;

constexpr Ticks kBaseWork = 6'000 * kMillisecond;
constexpr Ticks kWorkABuffer = 20 * kMicrosecond;

Ticks work_limit_of(const Options& options, std::size_t buffers) {
  constexpr Ticks kMostUnits = Budget::kUnlimited / kMicrosecond;
  if (options.work_limit) return std::clamp<Ticks>(*options.work_limit, 0, kMostUnits) * kMicrosecond;
  return options.time_limit ? Budget::kUnlimited : kBaseWork + kWorkABuffer * static_cast<Ticks>(buffers);
}

std::optional<Clock::time_point> deadline_of(const Options& options, Clock::time_point start) {
  constexpr std::chrono::duration<double> kForever = std::chrono::years(100);
  if (!options.time_limit || *options.time_limit > kForever) return std::nullopt;
  const bool has_time = options.time_limit->count() > 0;  // not so if it is NaN
  if (!has_time) return start;
  return start + std::chrono::duration_cast<Clock::duration>(*options.time_limit) - (Clock::now() - start);
}

}  // namespace

Budget::Budget(const Options& options, std::size_t buffers, Clock::time_point start)
    : Budget(options, nullptr, work_limit_of(options, buffers), deadline_of(options, start)) {}

Budget::Budget(const Options& options, Budget* parent, Ticks limit, std::optional<Clock::time_point> deadline)
    : options_(options),
      parent_(parent),
      limit_(limit),
      deadline_(deadline),
      begun_(deadline ? Clock::now() : Clock::time_point()),
      scheduler_(options.threads, Interrupt(deadline, options.cancel)) {}

Budget Budget::share(int parts, Ticks most) {
  std::optional<Clock::time_point> deadline = deadline_;
  if (deadline && parts > 1) {
    const Clock::time_point now = Clock::now();
    deadline = now + (*deadline - now) / parts;
  }
  return {options_, this, std::min(left() / parts, most), deadline};
}

void Budget::spend(Ticks ticks) {
  spent_ += ticks;
  if (parent_) parent_->spend(ticks);
}

Ticks Budget::cost_of_lowering(const Problem& problem) {
  const std::size_t entries = problem.buffers() + problem.gaps.size() + problem.aliases.size() +
                              problem.separations.size() + problem.exclusions.size() + problem.penalties.size();
  return 3 * kMicrosecond * problem.pool_count() + 400 * static_cast<Ticks>(entries);
}

Ticks Budget::expected_left(Ticks enough) {
  enough = std::min(enough, left());
  if (!deadline_) return enough;
  const Clock::time_point now = Clock::now();
  const double pace = spent_ == 0 ? 1 : static_cast<double>(spent_) / static_cast<double>((now - begun_).count() + 1);
  const double affordable = std::max(pace * static_cast<double>((*deadline_ - now).count()), 0.0);
  if (affordable >= static_cast<double>(enough)) return enough;
  note_interrupt();
  return static_cast<Ticks>(affordable);
}

Options Budget::as_options() const {
  Options options = options_;
  options.work_limit = left() / kMicrosecond;
  if (deadline_) options.time_limit = *deadline_ - Clock::now();
  return options;
}

void Budget::note_interrupt() {
  interrupted_ = true;
  if (parent_) parent_->note_interrupt();
}

bool Budget::interrupted() {
  if (!scheduler_.interrupt().due()) return false;
  note_interrupt();
  return true;
}

Stop Budget::stop(bool finished) const {
  if (interrupted_) return scheduler_.interrupt().cancelled() ? Stop::kCancelled : Stop::kTimeLimit;
  return finished ? Stop::kFinished : Stop::kWorkLimit;
}

Outcome Budget::solve(Instance instance, Job job) {
  job.work_limit = left();
  job.rules = options_.rules;
  job.device = options_.device;
  job.seed = options_.seed;
  Outcome outcome = solve_instance(std::move(instance), job, scheduler_);
  spend(outcome.ticks);
  if (outcome.interrupted) note_interrupt();
  return outcome;
}

}  // namespace snugfit

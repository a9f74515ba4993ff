#include "solver/budget.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/tuning.h"

namespace snugfit {
namespace {

using Clock = Budget::Clock;

constexpr Ticks kLoweringPerPool = 3 * kMicrosecond;  // the work charged for lowering a problem
constexpr Ticks kLoweringPerEntry = 400;              // likewise, per buffer, gap or relation

Ticks work_limit_of(const Options& options, std::size_t buffers) {
  constexpr Ticks kMostUnits = Budget::kUnlimited / kMicrosecond;
  if (options.work_limit) return std::clamp<Ticks>(*options.work_limit, 0, kMostUnits) * kMicrosecond;
  return options.time_limit ? Budget::kUnlimited
                            : tuning::kDefaultWork + tuning::kDefaultWorkPerBuffer * static_cast<Ticks>(buffers);
}

std::optional<Clock::time_point> deadline_of(const Options& options, Clock::time_point start, Clock::duration reserve) {
  constexpr std::chrono::duration<double> kForever = std::chrono::years(100);
  if (!options.time_limit || *options.time_limit > kForever) return std::nullopt;
  const bool has_time = options.time_limit->count() > 0;  // not so if it is NaN
  if (!has_time) return start;
  return start + std::chrono::duration_cast<Clock::duration>(*options.time_limit) - reserve;
}

}  // namespace

Budget::Budget(const Options& options, std::size_t buffers, Clock::time_point start, Clock::duration lowering)
    : Budget(options, nullptr, work_limit_of(options, buffers), true, deadline_of(options, start, lowering)) {}

Budget::Budget(const Options& options, Budget* parent, Ticks limit, bool follows_work_limit,
               std::optional<Clock::time_point> deadline)
    : options_(options),
      parent_(parent),
      whole_(parent ? parent->whole_ : *this),
      follows_work_limit_(follows_work_limit),
      limit_(limit),
      deadline_(deadline),
      begun_(deadline ? Clock::now() : Clock::time_point()),
      scheduler_(options.threads, Interrupt(deadline, options.cancel)) {
  if (limit == 0) note_work_limit();
}

Budget Budget::share(int parts, Ticks most) {
  assert(parts >= 1 && most >= 0);
  std::optional<Clock::time_point> deadline = deadline_;
  if (deadline && parts > 1) {
    const Clock::time_point now = Clock::now();
    deadline = now + (*deadline - now) / parts;
  }
  return {options_, this, std::min(left() / parts, most), follows_work_limit_ && left() / parts <= most, deadline};
}

void Budget::charge(Ticks ticks) {
  assert(ticks >= 0);
  spent_ += ticks;
  if (spent_ >= limit_) note_work_limit();
  if (parent_) parent_->charge(ticks);
}

void Budget::spend(std::string_view method, Ticks ticks, bool gained) {
  whole_.stats_.add({method, ticks, 1, gained ? 1 : 0});
  charge(ticks);
}

void Budget::spend(const SearchStats& search) {
  whole_.stats_.add(search);
  for (const MethodStats& method : search.methods) charge(method.ticks);
}

Ticks Budget::cost_of_lowering(const Problem& problem) {
  const std::size_t entries = problem.buffers() + problem.gaps.size() + problem.aliases.size() +
                              problem.separations.size() + problem.exclusions.size() + problem.penalties.size();
  return kLoweringPerPool * problem.pool_count() + kLoweringPerEntry * static_cast<Ticks>(entries);
}

Ticks Budget::expected_left(Ticks enough) {
  if (left() < enough) note_work_limit();
  enough = std::min(enough, left());
  if (!deadline_) return enough;
  const Clock::time_point now = Clock::now();
  const double pace = spent_ == 0 ? 1 : static_cast<double>(spent_) / static_cast<double>((now - begun_).count() + 1);
  const double affordable = std::max(pace * static_cast<double>((*deadline_ - now).count()), 0.0);
  if (affordable >= static_cast<double>(enough)) return enough;
  whole_.interrupted_ = true;
  return static_cast<Ticks>(affordable);
}

bool Budget::affords_tables_for(std::size_t buffers) const {
  return buffers <= tuning::kDefaultMostTabled || options_.work_limit || options_.time_limit;
}

Options Budget::as_options() const {
  Options options = options_;
  options.work_limit = left() / kMicrosecond;
  if (deadline_) options.time_limit = *deadline_ - Clock::now();
  return options;
}

bool Budget::interrupted() {
  if (!scheduler_.interrupt().due()) return false;
  whole_.interrupted_ = true;
  return true;
}

Stop Budget::stop(bool finished) const {
  if (whole_.interrupted_ && scheduler_.interrupt().cancelled()) return Stop::kCancelled;
  if (whole_.out_of_memory_) return Stop::kOutOfMemory;
  if (whole_.interrupted_) return Stop::kTimeLimit;
  if (finished) return Stop::kFinished;
  return whole_.met_work_limit_ ? Stop::kWorkLimit : Stop::kExhausted;
}

void Budget::account_to(Result& result) {
  result.work = whole_.spent_ / kMicrosecond;
  result.stats = std::move(whole_.stats_);
  // Each method passes its fraction of a unit on to the next, so that the methods' work adds up to the result's.
  Ticks fraction = 0;
  for (MethodStats& method : result.stats.methods) {
    method.ticks += fraction;
    fraction = method.ticks % kMicrosecond;
    method.ticks -= fraction;
  }
}

Outcome Budget::solve(Instance instance, Job job) {
  job.work_limit = left();
  job.rules = options_.rules;
  job.device = options_.device;
  job.seed = options_.seed;
  Outcome outcome = solve_instance(std::move(instance), job, scheduler_);
  charge(outcome.ticks);
  whole_.interrupted_ |= outcome.interrupted;
  whole_.out_of_memory_ |= outcome.out_of_memory;
  if (whole_.stats_.methods.empty()) {
    std::swap(whole_.stats_, outcome.stats);
  } else {
    whole_.stats_.add(outcome.stats);
  }
  return outcome;
}

}  // namespace snugfit

// The work and the time that a solve may still spend, and shares of them for its steps.
#pragma once

#include <limits>
#include <new>
#include <optional>

#include "core/options.h"
#include "core/result.h"
#include "solver/peak/instance_solver.h"

namespace snugfit {

// Empty if nobody is listening. solve() fills in the time.
using ProgressCallback = std::function<void(Progress)>;

class Budget {
 public:
  using Clock = Interrupt::Clock;
  static constexpr Ticks kUnlimited = std::numeric_limits<Ticks>::max();

  // All that the options allow. It ends early by as long as `lowering` took, because lifting and checking a
  // plan take about as long as lowering did.
  Budget(const Options& options, std::size_t buffers, Clock::time_point start, Clock::duration lowering = {});

  // One part in `parts` of what is left, and at most `most`. What it spends is spent here too.
  [[nodiscard]] Budget share(int parts, Ticks most = kUnlimited);

  // For one call of a method, or for a whole search.
  void spend(std::string_view method, Ticks ticks, bool gained = false);
  void spend(const SearchStats& search);
  [[nodiscard]] static Ticks cost_of_lowering(const Problem& problem);
  void spend_on_lowering(const Problem& problem) { spend("lowering", cost_of_lowering(problem)); }
  // Also records an interrupt for stop(), so call it after any work that an interrupt could have cut short.
  [[nodiscard]] bool exhausted() { return interrupted() || left() == 0; }
  // By the clock or a cancel. Unlike a work limit, that also cuts short the steps that a first plan needs.
  [[nodiscard]] bool interrupted();
  [[nodiscard]] Ticks left() const { return whole_.out_of_memory_ ? 0 : std::max<Ticks>(limit_ - spent_, 0); }
  // What can still be spent, up to `enough`, at the pace so far. If it is less, stop() names that limit.
  [[nodiscard]] Ticks expected_left(Ticks enough);
  [[nodiscard]] Ticks spent() const { return spent_; }
  // Some methods would double the memory of a huge problem for a small gain, so they wait until a limit is given.
  [[nodiscard]] bool affords_tables_for(std::size_t buffers) const;

  // Runs a step that leaves its best plan whole if it throws. If memory runs out, nothing is left of any share.
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::bad_alloc&) {
      whole_.out_of_memory_ = true;
    }
  }

  // These two describe the whole solve. The second moves the statistics into the result, with the work.
  [[nodiscard]] Stop stop(bool finished) const;
  void account_to(Result& result);

  [[nodiscard]] const Options& options() const { return options_; }
  // For a solve() of its own that keeps within this budget.
  [[nodiscard]] Options as_options() const;
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }

  // Runs the engine on what is left, with the options' rules and seed. Takes the outcome's statistics.
  [[nodiscard]] Outcome solve(Instance instance, Job job);

 private:
  Budget(const Options& options, Budget* parent, Ticks limit, bool follows_work_limit,
         std::optional<Clock::time_point> deadline);
  void charge(Ticks ticks);
  void note_work_limit() { whole_.met_work_limit_ |= follows_work_limit_; }

  const Options& options_;
  Budget* parent_;
  Budget& whole_;
  bool follows_work_limit_;  // a higher work limit would make this share larger
  Ticks limit_;
  Ticks spent_ = 0;
  std::optional<Clock::time_point> deadline_;
  Clock::time_point begun_;  // only if there is a deadline
  Scheduler scheduler_;

  // Used only in the root budget, `whole_`.
  SearchStats stats_;
  bool met_work_limit_ = false;
  bool interrupted_ = false;
  bool out_of_memory_ = false;
};

}  // namespace snugfit

#include "solver/peak/instance_solver.h"

#include <algorithm>
#include <deque>
#include <new>

#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "partition/parts.h"
#include "solver/peak/part_solver.h"

namespace snugfit {
namespace {

constexpr Ticks kFirstPlanTicksPerBlock = 300;

class InstanceSolver {
 public:
  InstanceSolver(Instance instance, const Job& job, Scheduler& scheduler)
      : job_(job), scheduler_(scheduler), accelerator_(job.device, scheduler), blocks_(instance.size()) {
    for (Instance& part : split_into_parts(std::move(instance))) {
      active_.push_back(&parts_.emplace_back(std::move(part), job.rules, mix(job.seed, parts_.size()), accelerator_));
    }
  }

  Outcome solve() {
    run_active(kFirstPlanTicksPerBlock * blocks_ / std::ssize(parts_), [&](PartSolver& part, SearchStats& stats) {
      stats.add({"first-plan", part.find_first_plan(scheduler_.interrupt()), 1, 1});
    });
    try {
      while (!outcome_.finished && outcome_.ticks < job_.work_limit && !outcome_.interrupted && choose_active_parts())
        run_round();
    } catch (const std::bad_alloc&) {
      outcome_.out_of_memory = true;
      for (PartSolver& part : parts_) part.release_improvers();
      update_incumbent();
    }
    outcome_.interrupted |= accelerator_.went_by_the_clock();
    Offsets& offsets = outcome_.incumbent.offsets;
    offsets.reserve(blocks_);
    for (const PartSolver& part : parts_)
      offsets.insert(offsets.end(), part.incumbent().offsets.begin(), part.incumbent().offsets.end());
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] bool must_fit() const { return job_.capacity && outcome_.incumbent.peak > *job_.capacity; }
  [[nodiscard]] Height goal() const { return must_fit() ? *job_.capacity : outcome_.incumbent.lower_bound; }

  void run_round() {
    const int slots =
        std::max(1, slots_after(outcome_.ticks, tuning::kSerialEffort) / static_cast<int>(active_.size()));
    const Ticks all_slots = slots * std::ssize(active_);
    const Ticks left = job_.work_limit - outcome_.ticks;
    const Ticks length = std::min(std::clamp<Ticks>(outcome_.ticks / (tuning::kRoundParts * all_slots),
                                                    tuning::kShortestTurn, tuning::kLongestTurn),
                                  left / all_slots + 1);
    run_active(outcome_.ticks < tuning::kSerialEffort ? 0 : length, [&](PartSolver& part, SearchStats& stats) {
      part.improve({.goal = goal(),
                    .must_fit = must_fit(),
                    .slots = slots,
                    .ticks_per_slot = length,
                    .scheduler = scheduler_,
                    .stats = stats,
                    .ticks_left = left / std::ssize(active_) + 1});
    });
  }

  template <class Step>
  void run_active(Ticks ticks_per_part, Step step) {
    std::vector<SearchStats> by_part(active_.size());
    scheduler_.run_all(static_cast<int>(active_.size()), ticks_per_part,
                       [&](int slot) { step(*active_[slot], by_part[slot]); });
    Ticks longest_chain = 0;
    for (const SearchStats& stats : by_part) {
      for (const MethodStats& method : stats.methods) outcome_.stats.add(method);
      outcome_.ticks += stats.ticks();
      outcome_.stats.hidden_ticks += stats.ticks();
      longest_chain = std::max(longest_chain, stats.ticks() - stats.hidden_ticks);
    }
    outcome_.stats.hidden_ticks -= longest_chain;
    update_incumbent();
    if (job_.on_round) job_.on_round(outcome_.incumbent.peak, outcome_.incumbent.lower_bound);
    // Asked after the round, because any of its slots may have been cut short.
    outcome_.interrupted = scheduler_.interrupt().due();
  }

  void update_incumbent() {
    Incumbent& whole = outcome_.incumbent;
    whole.peak = whole.lower_bound = job_.least_peak;
    for (const PartSolver& part : parts_) {
      whole.lower_bound = std::max(whole.lower_bound, part.incumbent().lower_bound);
      whole.peak = std::max({whole.peak, whole.lower_bound, part.incumbent().peak});
    }
    outcome_.finished =
        must_fit() ? whole.lower_bound > *job_.capacity : !job_.minimize || whole.peak == whole.lower_bound;
  }

  // Lowering a part that is far under the peak may turn out to be of no use, so it waits until the peak comes near.
  bool choose_active_parts() {
    const Height peak = outcome_.incumbent.peak;
    const Height threshold = must_fit() ? goal() : peak - 1 - (peak - goal()) / tuning::kActiveGapParts;
    active_.clear();
    for (PartSolver& part : parts_) {
      if (part.incumbent().peak > std::max(threshold, goal()) && !part.exhausted()) active_.push_back(&part);
    }
    return !active_.empty();
  }

  const Job& job_;
  Scheduler& scheduler_;
  Accelerator accelerator_;
  Index blocks_;
  std::deque<PartSolver> parts_;
  std::vector<PartSolver*> active_;
  Outcome outcome_;
};

}  // namespace

Outcome solve_instance(Instance instance, const Job& job, Scheduler& scheduler) {
  return InstanceSolver(std::move(instance), job, scheduler).solve();
}

}  // namespace snugfit

#include "solver/peak/instance_solver.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "core/util/integer_math.h"
#include "partition/parts.h"
#include "solver/peak/part_solver.h"

namespace snugfit {
namespace {

constexpr Ticks kTicksToPlanABlock = 300;
constexpr Ticks kShortestTurn = 500 * kMicrosecond;
constexpr Ticks kLongestTurn = 8 * kMillisecond;
constexpr Ticks kAlone = 3 * kMillisecond;  // until then, the search stays on the caller's thread

class InstanceSolver {
 public:
  InstanceSolver(Instance instance, const Job& job, Scheduler& scheduler)
      : job_(job), scheduler_(scheduler), accelerator_(job.device, scheduler), blocks_(instance.size()) {
    for (Instance& part : split_into_parts(std::move(instance))) {
      active_.push_back(&parts_.emplace_back(std::move(part), job.rules, mix(job.seed, parts_.size()), accelerator_));
    }
  }

  Outcome solve() {
    run_active(kTicksToPlanABlock * blocks_ / std::ssize(parts_),
               [&](PartSolver& part) { return part.find_first_plan(scheduler_.interrupt()); });
    outcome_.interrupted = scheduler_.interrupt().due();
    while (!outcome_.finished && outcome_.ticks < job_.work_limit && !outcome_.interrupted && choose_active_parts()) {
      const int slots = std::max(1, slots_after(outcome_.ticks, kAlone) / static_cast<int>(active_.size()));
      const Ticks all_slots = slots * std::ssize(active_);
      const Ticks length = std::clamp<Ticks>(outcome_.ticks / (16 * all_slots), kShortestTurn, kLongestTurn);
      const Turn turn{.goal = goal(),
                      .must_fit = must_fit(),
                      .slots = slots,
                      .ticks_a_slot = std::min(length, (job_.work_limit - outcome_.ticks) / all_slots + 1),
                      .scheduler = scheduler_};
      run_active(outcome_.ticks < kAlone ? 0 : turn.ticks_a_slot, [&](PartSolver& part) { return part.improve(turn); });
      // Asked after the round, because any of its slots may have been cut short.
      outcome_.interrupted = scheduler_.interrupt().due();
    }
    Offsets& offsets = outcome_.standing.offsets;
    offsets.reserve(blocks_);
    for (const PartSolver& part : parts_)
      offsets.insert(offsets.end(), part.standing().offsets.begin(), part.standing().offsets.end());
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] bool must_fit() const { return job_.capacity && outcome_.standing.peak > *job_.capacity; }
  [[nodiscard]] Height goal() const { return must_fit() ? *job_.capacity : outcome_.standing.lower_bound; }

  template <class Step>
  void run_active(Ticks ticks_a_part, Step step) {
    std::vector<Ticks> spent(active_.size());
    scheduler_.run_all(static_cast<int>(active_.size()), ticks_a_part,
                       [&](int slot) { spent[slot] = step(*active_[slot]); });
    outcome_.ticks += std::reduce(spent.begin(), spent.end());

    Standing& whole = outcome_.standing;
    whole.peak = whole.lower_bound = job_.least_peak;
    for (const PartSolver& part : parts_) {
      whole.lower_bound = std::max(whole.lower_bound, part.standing().lower_bound);
      whole.peak = std::max({whole.peak, whole.lower_bound, part.standing().peak});
    }
    outcome_.finished =
        must_fit() ? whole.lower_bound > *job_.capacity : !job_.minimize || whole.peak == whole.lower_bound;
    if (job_.on_round) job_.on_round(whole.peak, whole.lower_bound);
  }

  // Lowering a part that is far under the peak may turn out to be of no use, so it waits until the peak comes near.
  bool choose_active_parts() {
    const Height peak = outcome_.standing.peak;
    const Height threshold = must_fit() ? goal() : peak - 1 - (peak - goal()) / 2;
    active_.clear();
    for (PartSolver& part : parts_) {
      if (part.standing().peak > std::max(threshold, goal()) && !part.exhausted()) active_.push_back(&part);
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

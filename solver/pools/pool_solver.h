// One pool's best plan so far, and the steps that lower its peak or its reuse cost without undoing earlier ones.
#pragma once

#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "solver/budget.h"

namespace snugfit {

class PoolSolver {
 public:
  // The problem has one pool, and must outlive the solver.
  PoolSolver(const Problem& problem, std::optional<Bytes> capacity);

  // Until the peak is at most `goal` and within the ceiling, or is proved unable to be lower.
  void lower_peak(Bytes goal, Budget& budget, const Report& report);
  [[nodiscard]] bool peak_settled(Bytes goal) const;
  // Needs a plan that fits.
  void lower_cost(Budget& budget, const Report& report);

  // From now on, only plans that are no higher or no dearer count.
  void hold_peak(Bytes ceiling) { ceiling_ = std::min(ceiling_, ceiling); }
  void hold_cost() { cost_held_ = !lowered_.penalties.empty(); }

  // Each takes a valid plan. The first comes before any search.
  void start_from(std::vector<Bytes> plan);
  void take_if_cheaper(std::vector<Bytes> plan);

  [[nodiscard]] const Contradiction& contradiction() const { return lowered_.contradiction; }
  [[nodiscard]] bool fits() const { return peak_ <= ceiling_; }
  [[nodiscard]] bool refuted() const { return lower_bound_ > ceiling_; }
  [[nodiscard]] Bytes load() const { return lowered_.load * lowered_.unit; }
  [[nodiscard]] Bytes peak() const { return peak_; }
  [[nodiscard]] Bytes lower_bound() const { return lower_bound_; }
  [[nodiscard]] Bytes held_bound() const { return std::max(lower_bound_, held_bound_); }  // at the cost that is held
  [[nodiscard]] Cost cost() const { return cost_; }
  [[nodiscard]] Cost cost_bound() const { return cost_bound_; }  // under the ceiling
  [[nodiscard]] std::vector<Bytes>& plan() { return plan_; }

 private:
  [[nodiscard]] Job job_for(Bytes goal, Bytes unit) const;
  // Returns the bound that it proved for that lowering, which loses its instance.
  Bytes run_engine(Lowered& lowered, Bytes goal, Budget& budget, const Report& report);
  void hint_without_separations(Bytes goal, Budget budget);
  void adopt(std::vector<Bytes> plan);
  [[nodiscard]] Progress with_cost(Cost cost) const { return {peak_, lower_bound_, 0, Term::kReuseCost, cost}; }
  [[nodiscard]] Bytes peak_of(const std::vector<Bytes>& plan) const;
  [[nodiscard]] Cost cost_of(const std::vector<Bytes>& plan) const;
  [[nodiscard]] Lowered separated(std::size_t penalties) const;
  bool bisect_once(const Lowered& exact, Bytes goal, Ticks effort, Budget& budget, const Report& report);
  void bisect_peak(Bytes goal, Budget& budget, const Report& report);
  bool avoid_penalties(std::size_t penalties, Budget budget, const Report& report);
  bool trade_penalties(Budget budget, const Report& report);

  const Problem& problem_;
  Lowered lowered_;
  bool instance_spent_ = false;

  Bytes ceiling_;
  bool cost_held_ = false;
  std::vector<Bytes> plan_;
  Bytes peak_ = kSky;
  Bytes lower_bound_ = 0;
  Bytes held_bound_ = 0;
  Cost cost_ = 0;
  Cost cost_bound_ = 0;
};

}  // namespace snugfit

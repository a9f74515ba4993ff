// One pool's incumbent, its proved bounds, and the limits that earlier terms of the objective put on later ones.
#pragma once

#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "solver/budget.h"

namespace snugfit {

class PoolState {
 public:
  static constexpr Bytes kNoCeiling = kSky - 1;

  // The problem has one pool, and must outlive the state.
  PoolState(const Problem& problem, std::optional<Bytes> capacity);

  // Each takes a valid plan. The first comes before any search.
  void start_from(std::vector<Bytes> plan);
  void adopt(std::vector<Bytes> plan);
  void adopt_if_lower(std::vector<Bytes> plan);
  void adopt_if_cheaper(std::vector<Bytes> plan);

  // From now on, only plans that are no higher, or no dearer, count.
  void hold_peak(Bytes ceiling) { ceiling_ = std::min(ceiling_, ceiling); }
  void hold_cost() { cost_held_ = has_penalties(); }

  // Each takes a proof: about every plan, about those that keep the held cost, and about those under the ceiling.
  void raise_lower_bound(Bytes bound);
  void raise_held_bound(Bytes bound);
  void raise_cost_bound(Cost bound);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  // Its instance is gone after take_instance().
  [[nodiscard]] const Lowered& lowered() const { return lowered_; }
  // The instance of lowered(), for the engine to consume. Each call after the first lowers the problem again.
  [[nodiscard]] Instance take_instance();
  // With this many of the dearest penalties made separations.
  [[nodiscard]] Lowered lower_with_separated(std::size_t penalties) const;

  // Sections would say its separations too slowly, so lowered() has left them out, and is of no use to the engine.
  [[nodiscard]] bool is_densely_separated() const { return densely_separated_; }
  // About how many pairs of blocks meet. Counted only if lowered() is tightened or has left separations out.
  [[nodiscard]] std::int64_t meetings() const { return meetings_; }

  [[nodiscard]] const Contradiction& contradiction() const { return lowered_.contradiction; }
  [[nodiscard]] bool has_penalties() const { return !lowered_.penalties.empty(); }
  [[nodiscard]] bool has_plan() const { return peak_ != kSky; }
  [[nodiscard]] bool fits() const { return peak_ <= ceiling_; }
  [[nodiscard]] bool refuted() const { return lower_bound_ > ceiling_; }
  // The incumbent fits and is at `goal` or at its bound; or there is an incumbent, and a proof that none fits.
  [[nodiscard]] bool peak_settled(Bytes goal) const;
  [[nodiscard]] bool cost_settled() const { return cost_ == cost_bound_; }

  [[nodiscard]] Bytes ceiling() const { return ceiling_; }
  [[nodiscard]] bool cost_held() const { return cost_held_; }
  [[nodiscard]] Bytes load() const { return load_; }
  [[nodiscard]] Bytes peak() const { return peak_; }
  [[nodiscard]] Bytes lower_bound() const { return lower_bound_; }
  [[nodiscard]] Bytes held_bound() const { return std::max(lower_bound_, held_bound_); }
  [[nodiscard]] Cost cost() const { return cost_; }
  [[nodiscard]] Cost cost_bound() const { return cost_bound_; }
  [[nodiscard]] const std::vector<Bytes>& plan() const { return plan_; }
  [[nodiscard]] std::vector<Bytes> take_plan() { return std::move(plan_); }

 private:
  [[nodiscard]] Bytes peak_of(const std::vector<Bytes>& plan) const;
  [[nodiscard]] Cost cost_of(const std::vector<Bytes>& plan) const;

  const Problem& problem_;
  bool densely_separated_;
  Lowered lowered_;
  std::int64_t meetings_ = 0;
  bool instance_taken_ = false;

  Bytes ceiling_;
  bool cost_held_ = false;
  std::vector<Bytes> plan_;
  Bytes peak_ = kSky;
  Bytes load_;
  Bytes lower_bound_ = 0;
  Bytes held_bound_ = 0;
  Cost cost_ = 0;
  Cost cost_bound_ = 0;
};

}  // namespace snugfit

// Solves a problem in which every buffer has been given its pool.
//
// The pools are then independent, and only the largest peak ties them. So the terms are taken in order: each is lowered
// in every pool, and then held while the next is.
#pragma once

#include <span>
#include <vector>

#include "solver/pools/pool_solver.h"

namespace snugfit {

class AssignedSolver {
 public:
  // In place of a pool: the buffer is left out.
  static constexpr PoolIndex kNoPool = -1;

  // `pools` is empty if the problem has only one. `limit` is a capacity for every pool.
  AssignedSolver(const Problem& problem, std::vector<PoolIndex> pools, std::optional<Bytes> limit);

  // A valid plan, for each pool in which no offset is kNoOffset. The result is no worse.
  void start_from(std::span<const Bytes> offsets);
  // What is known without any search.
  [[nodiscard]] Result bounds() const;
  // Once only. The plan is not yet checked, and the spill is left at 0.
  [[nodiscard]] Result solve(const Objective& objective, Budget& budget, const Report& report = {});

 private:
  template <class Settled, class Step>
  void take_turns(Budget& budget, Settled settled, Step step);
  [[nodiscard]] Report report_for(const PoolSolver& pool) const;
  void lower_peaks(Term term, bool fit_only, Budget& budget);
  void lower_largest_peak(Budget& budget);
  void lower_term(Term term, Budget& budget);
  void hold(Term term);
  [[nodiscard]] TermResult standing_of(Term term, bool earlier_terms_proved) const;
  [[nodiscard]] bool refuted() const;
  [[nodiscard]] std::vector<Bytes> take_plan();

  const Problem& problem_;
  std::vector<PoolIndex> pools_;
  std::vector<std::vector<std::size_t>> members_;  // by pool
  std::vector<Problem> parts_;                     // by pool
  std::vector<PoolSolver> solvers_;
  Report report_;
};

}  // namespace snugfit

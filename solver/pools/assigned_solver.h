// Solves a problem in which every buffer has been given its pool.
//
// The pools are then independent, and only the largest peak ties them. So the terms are taken in order: each is
// minimised in every pool, and then held while the next is. A later term's bound counts only once the earlier terms are
// proved, because until then another plan may reach them with other figures in each pool than those held.
#pragma once

#include <span>
#include <vector>

#include "solver/pools/pool_state.h"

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
  [[nodiscard]] Result solve(const Objective& objective, Budget& budget, const ProgressCallback& on_progress = {});

 private:
  template <class Settled, class Step>
  void dovetail_pools(Budget& budget, Settled settled, Step step);
  [[nodiscard]] std::vector<Term> search_order(const std::vector<Term>& terms) const;
  [[nodiscard]] ProgressCallback progress_of(const PoolState& pool) const;
  void minimize_peaks(Term term, bool fit_only, Budget& budget);
  void minimize_largest_peak(Budget& budget);
  void minimize_term(Term term, Budget& budget);
  void hold(Term term);
  [[nodiscard]] TermResult result_of(Term term, bool earlier_terms_proved) const;
  [[nodiscard]] bool refuted() const;
  [[nodiscard]] std::vector<Bytes> take_plan();

  const Problem& problem_;
  std::vector<PoolIndex> pools_;
  std::vector<std::vector<std::size_t>> members_;  // by pool
  std::vector<Problem> parts_;                     // by pool
  std::vector<PoolState> states_;
  ProgressCallback on_progress_;
};

}  // namespace snugfit

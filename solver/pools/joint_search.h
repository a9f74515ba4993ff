// The exact search for a small problem with flexible buffers: CDCL decides pools and offsets together.
//
// Each group has a literal per pool, and a pair's constraint in a pool holds only if both are there. The terms are
// minimised in order by linear search from above, as in MaxSAT solvers: ask for a better plan until there is none. No
// lowering here is stricter than the problem, and CDCL learns only consequences, so a refutation is a proof.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "cpu/cdcl/graph_model.h"
#include "solver/pools/flexible_state.h"

namespace snugfit {

class JointSearch {
 public:
  JointSearch(const Assignments& assignments, Budget& budget);

  // Whether the problem is small enough.
  [[nodiscard]] bool applies() const { return !pools_.empty() && !(model_ && model_->learner.stuck()); }

  // Asks for a plan that beats the incumbent in the first term that is not yet proved, or for any plan if there is no
  // incumbent. Gives the state the plan or the refutation, unless the budget runs out first.
  void improve(FlexibleState& state, Budget& budget);

 private:
  // A pool, with every buffer that may use it.
  struct LoweredPool {
    std::vector<std::size_t> buffers;
    Problem problem;
    Lowered lowered;
    PairGraph graph;
  };
  struct Model {
    cdcl::Solver learner;
    std::vector<cdcl::Literals> chosen;  // by group and rank
    std::deque<cdcl::GraphModel> pools;
    std::vector<cdcl::Side> terms;
    Scores most;
  };

  bool lower_pool(PoolIndex pool, Index& links_left);
  [[nodiscard]] int rank_of(std::size_t buffer, PoolIndex pool) const;
  void add_choices();
  void add_pool(PoolIndex pool);
  void add_term(Term term);
  // Limits the first terms. The learned clauses last while the limits only fall.
  void require_at_most(const Scores& most);
  void offer_solution(FlexibleState& state, Budget& budget) const;

  const Assignments& assignments_;
  std::vector<Index> group_of_;  // by buffer; kNone if it has no choice
  std::vector<LoweredPool> pools_;
  std::optional<Model> model_;
};

}  // namespace snugfit

// The exact search for a small problem with flexible buffers: the learner decides pools and offsets together.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "cpu/cdcl/graph_model.h"
#include "solver/budget.h"
#include "solver/pools/assignment.h"

namespace snugfit {

class JointSearch {
 public:
  struct Finding {
    cdcl::Solver::Verdict verdict;
    Ranks ranks{};  // of the plan, if one was found
    std::vector<Bytes> offsets{};
  };

  JointSearch(const Assignments& assignments, Budget& budget);

  // Whether the problem is small enough.
  [[nodiscard]] bool applies() const { return !pools_.empty() && !(model_ && model_->learner.stuck()); }

  // Looks for a plan whose first terms are at most these. What it has learned lasts while the limits only fall.
  [[nodiscard]] Finding run(const Scores& most, Budget& budget);

 private:
  // With every buffer that may use it.
  struct LoweredPool {
    std::vector<std::size_t> tenants;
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
  [[nodiscard]] Finding solution() const;

  const Assignments& assignments_;
  std::vector<Index> group_of_;  // by buffer; kNone if it has no choice
  std::vector<LoweredPool> pools_;
  std::optional<Model> model_;
};

}  // namespace snugfit

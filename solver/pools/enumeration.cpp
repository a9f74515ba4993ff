#include "solver/pools/enumeration.h"

#include <algorithm>
#include <numeric>

#include "core/tuning.h"

namespace snugfit {
namespace {

class Enumeration {
 public:
  Enumeration(FlexibleState& state, Budget& budget)
      : state_(state),
        problem_(state.assignments().problem),
        groups_(state.assignments().groups()),
        budget_(budget),
        ranks_(state.assignments().all(kUndecided)) {}

  void run() {
    std::vector<std::size_t> order(groups_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t g) { return std::pair(-problem_.size[groups_[g].members[0]], g); });
    if (!branch(order)) return;
    if (state_.incumbent()) {
      state_.raise_bound(std::min(leaf_bound_.value_or(state_.scores()), state_.scores()));
    } else if (!leaf_bound_) {
      state_.refute();
    }
  }

 private:
  // Returns false if the budget ran out.
  bool branch(std::span<const std::size_t> undecided) {
    if (budget_.exhausted()) return false;
    const std::optional<Scores> bounds = state_.bounds_of(ranks_);
    const bool pruned = !bounds || (state_.incumbent() && *bounds >= state_.scores());
    budget_.spend("enumeration", Budget::cost_of_lowering(problem_), pruned);
    if (pruned) return true;
    if (undecided.empty()) {
      solve_leaf(*bounds);
      return true;
    }
    int& rank = ranks_[undecided[0]];
    for (rank = 0; rank < std::ssize(groups_[undecided[0]].choices); ++rank) {
      if (!branch(undecided.subspan(1))) return false;
    }
    rank = kUndecided;
    return true;
  }

  void solve_leaf(Scores bounds) {
    const Result result = state_.evaluate(ranks_, {}, budget_.share(tuning::kEnumerationLeafParts));
    if (result.has_plan()) bounds = each_raised(scores_of(result, &TermResult::bound), bounds);
    if (result.status != Status::kInfeasible) leaf_bound_ = std::min(leaf_bound_.value_or(bounds), bounds);
  }

  FlexibleState& state_;
  const Problem& problem_;
  const FlexibleGroups& groups_;
  Budget& budget_;
  Ranks ranks_;
  std::optional<Scores> leaf_bound_;  // the least of any leaf that was not refuted
};

}  // namespace

void enumerate_pools(FlexibleState& state, Budget& budget) {
  Enumeration(state, budget).run();
  state.report_progress();
}

}  // namespace snugfit

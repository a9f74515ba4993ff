#include "solver/pools/flexible_solver.h"

#include <algorithm>
#include <numeric>

#include "core/checker.h"
#include "core/lowering/group_shapes.h"
#include "core/subproblem.h"
#include "core/util/integer_math.h"
#include "core/util/sort.h"
#include "solver/pools/assigned_solver.h"
#include "solver/pools/assignment.h"
#include "solver/pools/hinted_plan.h"
#include "solver/pools/joint_search.h"
#include "solver/pools/pool_filler.h"

namespace snugfit {
namespace {

constexpr std::size_t kMostEnumerated = 64;

class FlexibleSolver {
 public:
  FlexibleSolver(const Assignments& assignments, Budget& budget, const Report& report)
      : assignments_(assignments),
        problem_(assignments.problem),
        groups_(assignments.groups()),
        terms_(assignments.objective.terms),
        budget_(budget),
        report_(report),
        leading_(std::ranges::find_if(terms_, [](Term term) { return term != Term::kOverflow; }) - terms_.begin()) {}

  Result solve() {
    const Result preferred = assignments_.pool_bounds(assignments_.all(0));
    root_ = assignments_.pool_bounds(assignments_.all(kUndecided));
    root_.contradiction = preferred.contradiction;
    if (!root_.contradiction) {
      root_.load = joint_load_of(problem_);
      root_.lower_bound = std::max(root_.lower_bound, root_.load);
      budget_.spend_on_lowering(problem_);
    }
    const auto floor = root_.contradiction ? std::nullopt : assignments_.bounds_of(assignments_.all(kUndecided), root_);
    refuted_ = !floor;
    if (refuted_) return without_plan();
    proved_ = floor_ = *floor;

    budget_.attempt([&] {
      begin(preferred.status != Status::kInfeasible);
      search();
      if (best_) lower_later_terms();
    });
    joint_.reset();
    return best_ ? with_plan() : without_plan();
  }

 private:
  [[nodiscard]] Ticks first_effort() const { return kMillisecond + 2 * kMicrosecond * std::ssize(problem_.size); }
  [[nodiscard]] Scores best_scores() const { return scores_of(*best_, &TermResult::value); }
  [[nodiscard]] bool has_few_choices() const { return groups_.size() <= kMostEnumerated; }
  [[nodiscard]] bool leads(Term term) const { return leading_ < terms_.size() && terms_[leading_] == term; }

  void keep_if_best(const Result& result, const Ranks& ranks) {
    if (!result.has_plan() || (best_ && scores_of(result, &TermResult::value) > best_scores())) return;
    // Copied first, so that running out of memory cannot leave half of it.
    auto copy = std::pair(result, ranks);
    best_ = std::move(copy.first);
    best_ranks_ = std::move(copy.second);
    report_best();
  }

  void report_best() const {
    if (!report_ || !best_) return;
    const TermResult& leading = best_->objective[std::min(leading_, terms_.size() - 1)];
    report_({best_->peak, root_.lower_bound, 0, leading.term, leading.value});
  }

  // Solves with every group decided. `start` may be empty.
  Result evaluate(const Ranks& ranks, std::span<const Bytes> start, Budget budget) {
    budget.spend_on_lowering(problem_);
    AssignedSolver solver(problem_, assignments_.pools_of(ranks), assignments_.limit);
    if (!start.empty()) solver.start_from(start);
    Result result =
        solver.solve(assignments_.objective, budget, report_ ? [this](Progress) { report_best(); } : Report());
    for (TermResult& standing : result.objective) {
      if (standing.term == Term::kSpill) standing.value = standing.bound = assignments_.spill_of(ranks);
    }
    keep_if_best(result, ranks);
    return result;
  }

  // Fills each pool, and passes what it evicts on to the next choice, until nothing moves.
  void cascade(Ranks ranks, std::optional<Bytes> limit, Budget budget, std::uint64_t seed) {
    std::vector<Bytes> offsets(problem_.buffers(), kNoOffset);
    std::vector<bool> changed(problem_.pool_count(), true);
    for (auto next = changed.begin(); (next = std::find(changed.begin(), changed.end(), true)) != changed.end();) {
      *next = false;
      const auto pool = static_cast<PoolIndex>(next - changed.begin());
      const std::optional<Bytes> capacity = problem_.capacity_of(pool, limit);
      Tenants tenants = assignments_.tenants_of(pool, ranks, [](std::size_t) { return true; });
      if (!capacity || !tenants.any_can_move) continue;
      if (best_ && budget_.interrupted()) return;
      // With no time left, all that can move on does.
      std::vector<Bytes> plan(tenants.buffers.size(), kNoOffset);
      if (!budget_.interrupted()) {
        const Problem part = pool_problem(problem_, tenants.buffers, pool);
        plan = PoolFiller(part, std::move(tenants.prices), *capacity).fill(budget.share(2), seed);
      }
      for (std::size_t at = 0; at < plan.size(); ++at) offsets[tenants.buffers[at]] = plan[at];
      for (std::size_t g = 0; g < groups_.size(); ++g) {
        const std::span<const PoolChoice> rest = std::span(groups_[g].choices).subspan(ranks[g]);
        if (rest.size() == 1 || rest[0].pool != pool || offsets[groups_[g].members[0]] != kNoOffset) continue;
        changed[groups_[g].choices[++ranks[g]].pool] = true;
      }
    }
    if (best_ && budget_.interrupted()) return;
    if (best_ && leads(Term::kSpill) && assignments_.spill_of(ranks) > assignments_.spill_of(best_ranks_)) return;
    evaluate(ranks, offsets, budget.share(1, best_ ? first_effort() : Budget::kUnlimited));
  }

  // Preference alone serves the spill. A total peak is lowest with all in one pool, and a largest one with all level.
  void try_fillings(Budget budget, int round) {
    const std::uint64_t seed = mix(budget.options().seed, round);
    if (!best_ || leads(Term::kSpill)) {
      cascade(assignments_.all(0), assignments_.limit, budget.share(leads(Term::kSpill) ? 1 : 2), seed);
    }
    if (best_ && leads(Term::kMaxPeak)) {
      const Bytes limit = floor_[leading_] + ((best_scores()[leading_] - floor_[leading_]) >> (1 + round % 4));
      cascade(assignments_.all(0), limit, budget.share(1), seed);
    } else if (!leads(Term::kSpill) || !best_) {
      for (PoolIndex pool = 0; pool < problem_.pool_count() && !budget.exhausted(); ++pool) {
        Ranks ranks;
        for (const FlexibleGroup& group : groups_) ranks.push_back(group.rank_of(pool).value_or(0));
        cascade(std::move(ranks), assignments_.limit, budget.share(problem_.pool_count() - pool), seed);
      }
    }
  }

  // Returns false if the budget ran out. `open` becomes the least bound of any choice that is left unsettled.
  bool enumerate(Ranks& ranks, std::span<const std::size_t> order, std::optional<Scores>& open, Budget& budget) {
    if (budget.exhausted()) return false;
    std::optional<Scores> bounds = assignments_.bounds_of(ranks, root_);
    if (bounds) bounds = each_raised(*bounds, floor_);
    const bool ruled_out = !bounds || (best_ && *bounds >= best_scores());
    budget.spend("enumeration", Budget::cost_of_lowering(problem_), ruled_out);
    if (ruled_out) return true;
    if (order.empty()) {
      const Result result = evaluate(ranks, {}, budget.share(4));
      if (result.has_plan()) bounds = each_raised(scores_of(result, &TermResult::bound), *bounds);
      if (result.status != Status::kInfeasible) open = std::min(open.value_or(*bounds), *bounds);
      return true;
    }
    int& rank = ranks[order[0]];
    for (rank = 0; rank < std::ssize(groups_[order[0]].choices); ++rank) {
      if (!enumerate(ranks, order.subspan(1), open, budget)) return false;
    }
    rank = kUndecided;
    return true;
  }

  void try_enumeration(Budget budget) {
    std::vector<std::size_t> order(groups_.size());
    std::iota(order.begin(), order.end(), 0);
    sort_by(order, [&](std::size_t g) { return -problem_.size[groups_[g].members[0]]; });
    Ranks ranks = assignments_.all(kUndecided);
    std::optional<Scores> open;
    if (!enumerate(ranks, order, open, budget)) return;
    if (best_) proved_ = std::max(proved_, std::min(open.value_or(best_scores()), best_scores()));
    refuted_ = !best_ && !open;
  }

  void adopt(const Ranks& ranks, std::vector<Bytes> offsets, Budget& budget) {
    budget.spend_on_lowering(problem_);
    Result result = assignments_.pool_bounds(ranks);
    result.status = Status::kFeasible;
    result.pools = assignments_.pools_of(ranks);
    result.offsets = std::move(offsets);
    const CheckResult measured = check(problem_, result.offsets, assignments_.limit, result.pools);
    result.peak = measured.peak;
    for (const Term term : terms_) result.objective.push_back({term, measured.values[term]});
    keep_if_best(result, ranks);
  }

  // Asks for a plan that is better in the first term that is not yet proved, until there is none.
  void try_joint_search(Budget budget, bool (FlexibleSolver::*settled)() const) {
    using Verdict = cdcl::Solver::Verdict;
    while (!(this->*settled)() && joint_->applies() && !budget.exhausted()) {
      Scores most = best_ ? best_scores() : Scores();
      if (best_) {
        most.erase(std::ranges::mismatch(most, proved_).in1 + 1, most.end());
        --most.back();
      }
      JointSearch::Finding finding = joint_->run(most, budget);
      if (finding.verdict == Verdict::kSolved) {
        adopt(finding.ranks, std::move(finding.offsets), budget);
      } else if (finding.verdict == Verdict::kRefuted && best_) {
        ++most.back();
        most.insert(most.end(), floor_.begin() + std::ssize(most), floor_.end());
        proved_ = most;
      } else {
        refuted_ = finding.verdict == Verdict::kRefuted;
      }
    }
  }

  // Nothing is spilled that need not be, and no other choice of pools can say so.
  [[nodiscard]] bool pools_are_forced() const {
    const auto prefers = [](const FlexibleGroup& group) { return group.choices[0].spill < group.choices[1].spill; };
    return leads(Term::kSpill) && best_scores()[leading_] == assignments_.choices.least_spill &&
           std::ranges::all_of(groups_, prefers);
  }

  [[nodiscard]] bool pools_are_proved() const {
    return best_ ? best_scores() == proved_ || pools_are_forced() : refuted_;
  }

  // The fillings aim at the spill alone, so the rounds end once that is the least.
  [[nodiscard]] bool pools_are_settled() const {
    return pools_are_proved() ||
           (best_ && leads(Term::kSpill) && !has_few_choices() && best_scores()[leading_] == proved_[leading_]);
  }

  // Among many choices the fillings gain far more. Among few, enumeration adds the engine's strength at packing.
  void try_exact_searches(Budget& budget, Ticks effort) {
    if (!joint_) joint_.emplace(assignments_, budget);
    const bool joint = joint_->applies();
    if (joint) {
      try_joint_search(has_few_choices() ? budget.share(1, 4 * effort) : budget.share(4, effort / 4),
                       &FlexibleSolver::pools_are_settled);
    }
    if (has_few_choices() && !pools_are_settled()) try_enumeration(budget.share(1, joint ? effort / 4 : effort));
  }

  // With the hints in their own pools, and then with every group in the pool that it prefers.
  void begin(bool preferred_may_fit) {
    const Ranks hinted = hinted_ranks(problem_, assignments_.choices);
    const std::optional<HintedPlan> plan = hinted_plan(problem_, assignments_.pools_of(hinted), assignments_.limit);
    const bool is_preferred = hinted == assignments_.all(0);
    if (plan && plan->fits) adopt(hinted, plan->offsets, budget_);
    if (!is_preferred || preferred_may_fit) {
      evaluate(hinted, plan ? plan->offsets : std::span<const Bytes>(), budget_.share(4, first_effort()));
    }
    if (!is_preferred && preferred_may_fit) evaluate(assignments_.all(0), {}, budget_.share(4, first_effort()));
  }

  void search() {
    const bool few = has_few_choices();
    Budget rounds = budget_.share(1);
    Ticks effort = first_effort();
    for (int round = 0; !pools_are_settled() && (round == 0 || !rounds.exhausted()); ++round) {
      // A quarter is kept for the later terms.
      const Ticks reserve = rounds.spent() / 3;
      if (best_ && best_->status != Status::kOptimal && reserve > rounds.expected_left(reserve)) return;
      if (!few || !best_ || round < 4) try_fillings(rounds.share(few || round > 0 ? 2 : 1, effort), round);
      if (pools_are_settled() || rounds.exhausted()) return;
      try_exact_searches(rounds, effort);
      report_best();
      effort = std::min(3 * effort, Budget::kUnlimited / 16);
    }
  }

  // First in the pools of the best plan, and then in any others that spill as little.
  void lower_later_terms() {
    if (best_->status != Status::kOptimal && best_scores() != proved_ && !budget_.exhausted()) {
      evaluate(Ranks(best_ranks_), std::vector(best_->offsets), budget_.share(1));
    }
    if (!pools_are_settled() || pools_are_proved() || budget_.exhausted()) return;
    if (!joint_) joint_.emplace(assignments_, budget_);
    try_joint_search(budget_.share(1), &FlexibleSolver::pools_are_proved);
  }

  Result without_plan() {
    root_.status = refuted_ ? Status::kInfeasible : Status::kUnknown;
    root_.stop = budget_.stop(refuted_);
    return std::move(root_);
  }

  Result with_plan() {
    if (pools_are_forced()) proved_ = std::max(proved_, each_raised(scores_of(*best_, &TermResult::bound), floor_));
    Result result = std::move(*best_);
    bool optimal = true;
    for (std::size_t term = 0; term < proved_.size(); ++term) {
      TermResult& standing = result.objective[term];
      standing.bound = optimal ? proved_[term] : floor_[term];
      optimal = optimal && standing.value == standing.bound;
    }
    result.status = optimal ? Status::kOptimal : Status::kFeasible;
    result.stop = budget_.stop(optimal);
    result.lower_bound = leads(Term::kTotalPeak) ? result.objective[leading_].bound : root_.lower_bound;
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      result.by_pool[pool].lower_bound = root_.by_pool[pool].lower_bound;
    }
    return result;
  }

  const Assignments& assignments_;
  const Problem& problem_;
  const std::vector<FlexibleGroup>& groups_;
  const std::vector<Term>& terms_;
  Budget& budget_;
  const Report& report_;
  std::size_t leading_;  // the first term in which plans can differ

  Result root_;    // the bounds with every flexible group left out
  Scores floor_;   // no plan is below any of these
  Scores proved_;  // no plan comes before these, in order
  bool refuted_ = false;
  std::optional<Result> best_;
  Ranks best_ranks_;
  std::optional<JointSearch> joint_;
};

}  // namespace

Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective, Budget& budget,
                      const Report& report) {
  return FlexibleSolver({problem, choices, objective, budget.options().capacity}, budget, report).solve();
}

}  // namespace snugfit

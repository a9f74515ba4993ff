// Explains a failed solve by solving variants of the problem: with one more pool to spill to, without capacities, and
// with groups left out. Every claim rests on one of those solves, so it is a checked plan or a proof. The conflict is
// shrunk by a deletion filter, as for irreducible infeasible subsystems (Chinneck and Dravnieks).
#include "api/explain.h"

#include <algorithm>
#include <new>
#include <numeric>

#include "core/graph.h"
#include "core/lowering/clique_bound.h"
#include "core/lowering/lowering.h"
#include "core/lowering/pool_choices.h"
#include "core/subproblem.h"
#include "core/tuning.h"
#include "core/util/sort.h"
#include "core/util/wide.h"
#include "solver/budget.h"

namespace snugfit {
namespace {

using Buffers = std::vector<std::size_t>;

// Buffers without which the rest fits.
struct Spill {
  Buffers buffers;
  Bytes bytes = 0;
  Cost cost = 0;
  std::optional<Cost> bound;  // on every such set, at the costs that the search was given
};

Options limits_for(const Problem& problem, Options options, const Result& result) {
  const auto buffers = static_cast<std::int64_t>(problem.buffers());
  options.work_limit = options.work_limit.value_or(tuning::kExplainWork + tuning::kExplainWorkPerBuffer * buffers +
                                                   tuning::kExplainWorkPerSolveWork * result.work);
  if (options.time_limit) *options.time_limit -= std::chrono::duration<double>(result.seconds);
  options.capacity.reset();
  options.minimize = false;
  options.reorder = false;
  options.on_progress = nullptr;
  return options;
}

// With the options' capacity in its pools, and nothing to minimise.
Problem bare_problem(Problem problem, std::optional<Bytes> limit) {
  problem.pools.resize(problem.pool_count());
  for (PoolIndex index = 0; index < problem.pool_count(); ++index) {
    Pool& pool = problem.pools[index];
    pool.capacity = problem.capacity_of(index, limit);
  }
  problem.penalties.clear();
  problem.objective = {Term::kOverflow};
  return problem;
}

// Each buffer counts for more than all the tie-breaks together, which go by the spill costs.
std::vector<Cost> costs_by_count(const Problem& problem) {
  const auto buffers = std::ssize(problem.size);
  const Cost most = kMaxTotalBytes / buffers / (problem.pool_count() + 1) / 2;
  Wide total = 0;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) total += problem.spill_cost_of(buffer);
  const Wide scale = total / most + 1;
  std::vector<Cost> costs(buffers, static_cast<Cost>(total / scale) + 1);
  for (std::size_t b = 0; b < costs.size(); ++b) costs[b] += static_cast<Cost>(problem.spill_cost_of(b) / scale);
  return costs;
}

class Explainer {
 public:
  Explainer(const Problem& problem, const Options& options, const Result& result)
      : problem_(bare_problem(problem, options.capacity)),
        result_(result),
        options_(limits_for(problem, options, result)),
        reorders_(options.reorder && problem.has_graph()),
        budget_(options_, problem.buffers(), Budget::Clock::now()),
        groups_(problem_),
        choices_(pool_choices(problem_)) {}

  Explanation run(OverCapacityPlan wanted) {
    const Ticks probe = tuning::kExplainProbe + tuning::kExplainProbePerBuffer * std::ssize(problem_.size);
    const auto short_share = [&] { return budget_.share(tuning::kExplainProbeParts, probe); };
    const bool wants_plan = wanted == OverCapacityPlan::kYes;
    find_shortfalls();
    if (reorders_) {
      std::optional<Result> lowest = solve_uncapped(wants_plan ? budget_.share(2) : short_share());
      if (!lowest) return std::move(explanation_);
      order_ = lowest->order;
      if (wants_plan) explanation_.over_capacity = std::move(lowest);
    }
    if (problem_.has_graph()) scheduled_ = scheduled(problem_, order_);
    for (Shortfall& shortfall : explanation_.shortfalls) find_busiest_moment(shortfall);

    const bool loads_fit = std::ranges::all_of(
        explanation_.shortfalls, [](const Shortfall& pool) { return pool.load + pool.reserved <= pool.capacity; });
    const bool needs_conflict = loads_fit && result_.status == Status::kInfeasible && !reorders_;
    // Not even an empty pool fits a capacity that ends before its reserved ranges do.
    const bool has_remedy = std::ranges::all_of(problem_.pools, [](const Pool& pool) {
      const auto within = [&](ByteRange range) { return range.end <= pool.capacity.value_or(range.end); };
      return pool.capacity.value_or(0) >= 0 && std::ranges::all_of(pool.reserved, within);
    });
    if (has_remedy && can_afford(tuning::kExplainLoweringsToSpill)) find_least_spill(short_share());
    if (!reorders_ && wants_plan) {
      explanation_.over_capacity = solve_uncapped(budget_.share(needs_conflict || problem_.has_graph() ? 2 : 1));
    } else if (!reorders_ && can_afford(tuning::kExplainLoweringsToUncap)) {
      solve_uncapped(short_share());
    }
    if (has_remedy && problem_.has_graph() && !reorders_ && can_afford(tuning::kExplainLoweringsToUncap)) {
      try_reordering(short_share());
    }
    if (explanation_.spill.size() > 1 && can_afford(tuning::kExplainLoweringsToSpill)) find_fewest(short_share());
    if (needs_conflict && has_remedy) find_conflict();
    return std::move(explanation_);
  }

 private:
  // However low its limit, a solve lowers the problem a few times and makes a first plan.
  bool can_afford(int lowerings) {
    const Ticks least = lowerings * Budget::cost_of_lowering(problem_);
    return least <= tuning::kExplainNegligible || (!budget_.interrupted() && budget_.expected_left(least) == least);
  }

  // With lifetimes: a graph's are those of one order.
  [[nodiscard]] const Problem& timed() const { return scheduled_ ? *scheduled_ : problem_; }

  static Result solve_within(const Problem& problem, Budget& budget, bool reorder = false) {
    Options options = budget.as_options();
    options.reorder = reorder;
    Result result;
    try {
      result = solve(problem, options);
    } catch (const InvalidProblem&) {
      result.status = Status::kUnknown;  // Another pool to spill to can take a problem past a limit.
    } catch (const std::bad_alloc&) {
      result.stop = Stop::kOutOfMemory;  // The verdict stands without this line of its explanation.
    }
    budget.spend("solve", result.work * kMicrosecond);
    budget.spend_on_lowering(problem);
    return result;
  }

  // The buffers that can be in no other pool; for kAllPools, every buffer.
  [[nodiscard]] Buffers confined_to(PoolIndex pool) const {
    std::vector<bool> flexible(problem_.buffers());
    for (const FlexibleGroup& group : choices_.flexible) {
      for (const std::size_t member : group.members) flexible[member] = true;
    }
    Buffers confined;
    for (std::size_t buffer = 0; buffer < flexible.size(); ++buffer) {
      const bool is_here = !flexible[buffer] && (choices_.first.empty() || choices_.first[buffer] == pool);
      if (is_here || pool == Shortfall::kAllPools) confined.push_back(buffer);
    }
    return confined;
  }

  void find_busiest_moment(Shortfall& shortfall) const {
    const Buffers confined = confined_to(shortfall.pool);
    Problem part = subproblem(timed(), confined);
    part.separations.clear();
    part.exclusive.clear();
    const Clique busiest = heaviest_clique(part);
    if (!busiest.time) return;
    shortfall.time = *busiest.time;
    shortfall.load = busiest.bytes;
    for (const std::size_t buffer : busiest.buffers) shortfall.live.push_back(confined[buffer]);
    std::ranges::sort(shortfall.live, {},
                      [&](std::size_t buffer) { return std::pair(-problem_.size[buffer], buffer); });
    if (!problem_.has_graph() || shortfall.live.empty()) return;
    // On several streams, it is the last of the operators that make those buffers live.
    if (timed().has_clocks()) {
      const Problem listed = on_timeline(problem_, order_);
      shortfall.time = 0;
      for (const std::size_t buffer : shortfall.live) shortfall.time = std::max(shortfall.time, listed.lower[buffer]);
    }
    const auto position = std::min<std::size_t>(shortfall.time, problem_.graph.operators.size() - 1);
    shortfall.running = order_.empty() ? position : order_[position];
  }

  void find_shortfalls() {
    std::vector<Shortfall>& shortfalls = explanation_.shortfalls;
    Shortfall all;
    all.pool = problem_.pool_count() == 1 ? 0 : Shortfall::kAllPools;
    all.needed = result_.lower_bound;
    bool all_limited = true;
    for (PoolIndex index = 0; index < problem_.pool_count(); ++index) {
      const Pool& pool = problem_.pools[index];
      all_limited = all_limited && pool.capacity;
      Shortfall own;
      own.pool = index;
      own.capacity = pool.capacity.value_or(kSky);
      own.needed = result_.by_pool[index].lower_bound;
      for (const auto [begin, end] : merge_ranges(pool.reserved)) own.reserved += end - begin;
      all.capacity += std::min(own.capacity, kSky - all.capacity);
      all.reserved += own.reserved;
      if (own.short_by() > 0) shortfalls.push_back(own);
    }
    if (shortfalls.empty() && all_limited) shortfalls.push_back(all);
  }

  // A pool keeps its capacity if it is nobody's last choice.
  std::optional<Result> solve_uncapped(Budget budget) {
    Problem uncapped = problem_;
    for (PoolIndex pool = 0; pool < uncapped.pool_count(); ++pool) {
      if (!confined_to(pool).empty()) uncapped.pools[pool].capacity.reset();
    }
    for (const FlexibleGroup& group : choices_.flexible) uncapped.pools[group.choices.back().pool].capacity.reset();
    for (const Shortfall& shortfall : explanation_.shortfalls) {
      if (shortfall.short_by() > 0 && shortfall.pool != Shortfall::kAllPools)
        uncapped.pools[shortfall.pool].capacity.reset();
    }
    uncapped.objective = {choices_.flexible.empty() ? Term::kTotalPeak : Term::kSpill};
    if (!choices_.flexible.empty()) uncapped.objective.push_back(Term::kTotalPeak);
    Result result = solve_within(uncapped, budget, reorders_);
    if (!result.has_plan()) return std::nullopt;
    for (Shortfall& shortfall : explanation_.shortfalls) {
      if (shortfall.pool == Shortfall::kAllPools) continue;
      shortfall.enough = result.by_pool[shortfall.pool].peak;
      if (choices_.flexible.empty())
        shortfall.needed = std::max(shortfall.needed, result.by_pool[shortfall.pool].lower_bound);
    }
    return result;
  }

  void try_reordering(Budget budget) {
    const Result result = solve_within(problem_, budget, true);
    if (result.has_plan()) explanation_.reordered_peak = result.peak;
  }

  // Gives every buffer a last choice, of a pool with no limit. A pinned group goes there only if it is past the
  // capacity.
  [[nodiscard]] Spill find_spill(std::vector<Cost> costs, Budget& budget) const {
    if (problem_.pools.size() == kMaxPools) return {};
    Problem extended = timed();
    extended.spill_cost = std::move(costs);
    const PoolIndex outside = extended.pool_count();
    extended.pools.emplace_back();
    extended.allowed_pools.resize(extended.buffers(), {0});
    extended.objective = {Term::kSpill};
    std::vector<Bytes> base(extended.buffers(), kNoOffset);  // by leader: the offset of a pinned group
    for (std::size_t b = 0; b < extended.pin.size(); ++b) {
      if (extended.pin[b] != kNoOffset) base[groups_.leader_of(b)] = extended.pin[b] - groups_.shift_of(b);
    }
    std::vector<bool> past_capacity(extended.buffers());
    for (std::size_t b = 0; b < extended.buffers(); ++b) {
      const Index leader = groups_.leader_of(b);
      const Bytes end = base[leader] + groups_.shift_of(b) + extended.size[b];
      const Pool& pool = extended.pools[choices_.first.empty() ? 0 : choices_.first[b]];
      if (base[leader] != kNoOffset && end > pool.capacity.value_or(end)) past_capacity[leader] = true;
    }
    for (std::size_t b = 0; b < extended.buffers(); ++b) {
      if (past_capacity[groups_.leader_of(b)]) {
        extended.allowed_pools[b] = {outside};
        extended.pin[b] = kNoOffset;
      } else if (extended.pin_of(b) == kNoOffset) {
        extended.allowed_pools[b].push_back(outside);
      }
    }
    const Result result = solve_within(extended, budget);
    Spill spill;
    for (std::size_t buffer = 0; buffer < result.pools.size(); ++buffer) {
      if (result.pools[buffer] != outside) continue;
      spill.buffers.push_back(buffer);
      spill.bytes += problem_.size[buffer];
      spill.cost += problem_.spill_cost_of(buffer);
    }
    // The bound holds for every set only if nothing is pinned, which might be cheaper to move, nothing is flexible,
    // which would count more than once, and there is no other order.
    const bool bounds_every_set =
        !problem_.has_flexible_buffers() && std::ranges::count(base, kNoOffset) == std::ssize(base) && !reorders_;
    if (result.has_plan() && bounds_every_set) spill.bound = result.objective[0].bound;
    return spill;
  }

  void find_least_spill(Budget budget) {
    Spill spill = find_spill(problem_.spill_cost, budget);
    explanation_.spill_is_least = spill.bound == spill.cost;
    explanation_.fewest_is_least = spill.buffers.size() == 1 && result_.status == Status::kInfeasible;
    explanation_.spill = std::move(spill.buffers);
    explanation_.spill_bytes = spill.bytes;
    explanation_.spill_cost = spill.cost;
  }

  void find_fewest(Budget budget) {
    const std::vector<Cost> costs = costs_by_count(problem_);
    Spill spill = find_spill(costs, budget);
    if (spill.buffers.empty()) return;
    const auto count = static_cast<Cost>(std::min(spill.buffers.size(), explanation_.spill.size()));
    explanation_.fewest_is_least =
        count == 1 ? result_.status == Status::kInfeasible : spill.bound > (count - 1) * std::ranges::max(costs);
    if (spill.buffers.size() >= explanation_.spill.size()) return;
    explanation_.fewest = std::move(spill.buffers);
    explanation_.fewest_bytes = spill.bytes;
    explanation_.fewest_cost = spill.cost;
  }

  // Drops ever smaller runs of groups, as long as what is left is still proved not to fit.
  void find_conflict() {
    const std::vector<Shortfall>& shortfalls = explanation_.shortfalls;
    std::vector<Buffers> groups(problem_.buffers());
    for (const std::size_t buffer :
         confined_to(shortfalls.empty() || shortfalls[0].short_by() == 0 ? Shortfall::kAllPools : shortfalls[0].pool)) {
      groups[groups_.leader_of(buffer)].push_back(buffer);
    }
    std::erase(groups, Buffers());
    const std::vector<Time> starts = on_timeline(timed()).lower;
    sort_by(groups, [&](const Buffers& group) { return starts[group[0]]; });
    const auto buffers_without = [&groups](std::size_t begin, std::size_t end) {
      Buffers buffers;
      for (std::size_t g = 0; g < groups.size(); ++g) {
        if (g < begin || g >= end) buffers.insert(buffers.end(), groups[g].begin(), groups[g].end());
      }
      std::ranges::sort(buffers);
      return buffers;
    };

    bool irreducible = false;
    for (std::size_t run = groups.size(); run > 0 && !budget_.exhausted(); run /= 2) {
      irreducible = run == 1;
      std::size_t at = 0;
      while (at < groups.size() && !budget_.exhausted()) {
        const std::size_t end = std::min(at + run, groups.size());
        Budget share = budget_.share(tuning::kExplainDeletionParts);
        const Status status = solve_within(subproblem(timed(), buffers_without(at, end)), share).status;
        irreducible = irreducible && status != Status::kUnknown;
        if (status == Status::kInfeasible) {
          groups.erase(groups.begin() + at, groups.begin() + end);
        } else {
          at = end;
        }
      }
      irreducible = irreducible && at == groups.size();
    }
    explanation_.conflict = buffers_without(0, 0);
    explanation_.conflict_is_irreducible = irreducible;
  }

  Problem problem_;
  const Result& result_;
  Options options_;
  bool reorders_;
  std::vector<std::size_t> order_;  // empty for the given one
  std::optional<Problem> scheduled_;
  Budget budget_;
  AliasGroups groups_;
  PoolChoices choices_;
  Explanation explanation_;
};

}  // namespace

Explanation explain(const Problem& problem, const Options& options, const Result& result, OverCapacityPlan wanted) {
  if (!result.has_plan() && !result.contradiction) return Explainer(problem, options, result).run(wanted);
  Explanation explanation;
  explanation.contradiction = result.contradiction;
  return explanation;
}

}  // namespace snugfit

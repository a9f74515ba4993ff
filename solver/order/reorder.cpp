#include "solver/order/reorder.h"

#include <set>

#include "core/graph.h"
#include "core/tuning.h"
#include "solver/order/enumeration.h"
#include "solver/order/pool_loads.h"
#include "solver/placer.h"

namespace snugfit::order {
namespace {

using Scores = std::vector<Cost>;  // by term

// An order, as positions in the given one, and what placing it has shown.
struct Candidate {
  Order order;
  Result result;
};

Ticks grown(Ticks effort) {
  constexpr Ticks kMost = 1'000'000 * kMillisecond;
  return std::min(effort + effort / 2, kMost);
}

// What no order can change: pins, aliases, separations and pools, with no two buffers live together.
Result bounds_without_lifetimes(Problem timed, std::optional<Bytes> limit) {
  timed.clocks = {};
  timed.lower.assign(timed.buffers(), 0);
  timed.upper = timed.lower;
  timed.hint.clear();
  timed.penalties.clear();
  return Placer(timed, limit).bounds();
}

class Reorderer {
 public:
  Reorderer(const Problem& problem, std::vector<std::size_t> given, const Options& options,
            const ProgressCallback& on_progress)
      : problem_(problem),
        limit_(options.capacity),
        objective_(objective_of(problem, options.capacity, options.minimize)),
        on_progress_(on_progress),
        given_order_(std::move(given)),
        effort_(std::max(tuning::kOrderFirstEffort, tuning::kOrderEffortPerOperator * std::ssize(given_order_))),
        placing_(tuning::kOrderFirstPlacing + tuning::kOrderPlacingPerBuffer * std::ssize(problem.size)) {
    Problem timed = scheduled(problem, given_order_);
    given_ = {numbered_order(static_cast<Index>(given_order_.size())), Placer(timed, limit_).bounds()};
    given_load_ = given_.result.load;
    for (const Bytes size : problem.size) largest_buffer_ = std::max(largest_buffer_, size);
    fixed_.by_pool.resize(problem.pool_count());
    if (!problem.pin.empty() || !problem.pools.empty() || !problem.aliases.empty() || !problem.separations.empty()) {
      least_spill_ = pool_choices(timed).least_spill;
      fixed_ = bounds_without_lifetimes(std::move(timed), limit_);
    }
  }

  // `work` is the limit of a solve without reordering; only the clock limits `budget`. Unless it is beaten first, the
  // given order starts afresh with all of `work`, so that no plan is the worse for reordering.
  Result solve(Budget& budget, Ticks work) {
    const bool is_timed = budget.options().time_limit.has_value();
    const auto rest = [&] { return budget.share(1, std::max<Ticks>(work - budget.spent(), 0)); };
    const auto ahead_of_given = [&] {
      return budget.share(is_timed ? tuning::kOrderAheadOfGivenParts : 1,
                          std::max<Ticks>(work / tuning::kOrderDefaultParts - budget.spent(), 0));
    };
    budget.attempt([&] {
      // A share of the time is turned into work, so that only the whole limit can cut the first plan short.
      if (given_may_win())
        place(given_, budget.share(1, ahead_of_given().share(is_timed ? 1 : 2).expected_left(placing_)));
      if (is_finished() || work == 0 || budget.exhausted()) return;
      if (Budget first = rest(); !first.exhausted()) {
        loads_.emplace(problem_, given_order_, objective_, first);
        loads_->run(0, first);
        search(ahead_of_given());
      }
      if (given_may_win() && !budget.exhausted()) {
        if (work != Budget::kUnlimited) given_.result.status = Status::kUnknown;
        place(given_, budget.share(1, work));
      }
      if (!loads_) return;
      if (is_timed || budget.options().work_limit) search(rest());  // by default, its first share is all that it gets
      if (!best_) note_lowest_loads(budget);
    });
    return take_result(budget);
  }

 private:
  [[nodiscard]] bool given_may_win() const { return !is_finished() && may_beat_best(given_.result); }

  [[nodiscard]] Bytes bound_of(PoolIndex pool) const {
    return std::max(fixed_.by_pool[pool].lower_bound, loads_ ? loads_->bound_of(pool) : 0);
  }

  // Over all orders.
  [[nodiscard]] Cost bound_of(Term term) const {
    Bytes total = 0;
    Bytes largest = 0;
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      total += bound_of(pool);
      largest = std::max(largest, bound_of(pool));
    }
    if (term == Term::kTotalPeak) return std::max({total, largest_buffer_, loads_ ? loads_->total_bound() : 0});
    if (term == Term::kSpill) return std::max(least_spill_, loads_ ? loads_->spill_bound() : 0);
    return term == Term::kMaxPeak ? largest : 0;
  }

  // The most that the pools' peaks may add up to.
  [[nodiscard]] Bytes total_capacity() const {
    Bytes total = 0;
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      total = std::min(total + std::min(problem_.capacity_of(pool, limit_).value_or(kMaxTotalBytes), kMaxTotalBytes),
                       kMaxTotalBytes);
    }
    return total;
  }

  [[nodiscard]] bool is_refuted() const {
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      if (bound_of(pool) > problem_.capacity_of(pool, limit_).value_or(kSky)) return true;
    }
    const bool is_limited = total_capacity() < kMaxTotalBytes;
    return fixed_.status == Status::kInfeasible || (is_limited && bound_of(Term::kTotalPeak) > total_capacity()) ||
           (has_tried_all_ && !best_);
  }

  [[nodiscard]] bool is_proved() const {
    const auto is_at_bound = [&](const TermResult& term) { return term.value == bound_of(term.term); };
    return best_ && (has_tried_all_ || std::ranges::all_of(best_->result.objective, is_at_bound));
  }

  [[nodiscard]] bool is_finished() const { return best_ ? objective_.first_fit || is_proved() : is_refuted(); }

  [[nodiscard]] static Scores values_of(const Result& result) {
    Scores values;
    for (const TermResult& term : result.objective) values.push_back(term.value);
    return values;
  }

  // Within the result's own order.
  [[nodiscard]] Scores bounds_of(const Result& result) const {
    Scores bounds;
    for (std::size_t at = 0; at < objective_.terms.size(); ++at) {
      const Term term = objective_.terms[at];
      const Cost unplaced = term == Term::kTotalPeak ? result.lower_bound : 0;
      bounds.push_back(std::max(bound_of(term), result.has_plan() ? result.objective[at].bound : unplaced));
    }
    return bounds;
  }

  [[nodiscard]] bool may_beat_best(const Result& result) const {
    return result.status != Status::kInfeasible && (!best_ || bounds_of(result) < values_of(best_->result));
  }

  // The highest total peak that a better plan could have.
  [[nodiscard]] Bytes highest_useful_peak() const {
    if (best_ && objective_.terms[0] == Term::kTotalPeak) {
      return best_->result.peak - (objective_.terms.size() == 1 ? 1 : 0);
    }
    return total_capacity() < kMaxTotalBytes ? total_capacity() : 2 * kMaxTotalBytes;
  }

  [[nodiscard]] std::vector<std::size_t> operators_of(const Order& order) const {
    std::vector<std::size_t> operators;
    for (const Index step : order) operators.push_back(given_order_[step]);
    return operators;
  }

  // Reports the best plan, or the one being made if that is lower.
  void report(std::optional<Bytes> peak = std::nullopt) {
    if (!on_progress_) return;
    const Term term = objective_.terms[0];
    if (peak && term == Term::kTotalPeak) lowest_seen_ = std::min(lowest_seen_, *peak);
    const Bytes bound = bound_of(Term::kTotalPeak);
    if (term == Term::kTotalPeak && lowest_seen_ != kSky) on_progress_({lowest_seen_, bound});
    if (term != Term::kTotalPeak && best_) {
      on_progress_({best_->result.peak, bound, 0, term, best_->result.objective[0].value});
    }
  }

  // Goes on from the candidate's plan, if it has one. Even with no budget left, it makes a first plan.
  void place(Candidate& candidate, Problem timed, Budget budget) {
    if (candidate.result.has_plan()) {
      timed.hint = candidate.result.offsets;
      timed.hint_pool = candidate.result.pools;
    }
    Placer placer(timed, limit_);
    const bool is_flexible = problem_.has_flexible_buffers();  // then only a search gives bounds
    if (!is_flexible) candidate.result = placer.bounds();
    if (is_flexible || may_beat_best(candidate.result)) {
      ProgressCallback on_round;
      if (on_progress_) on_round = [this](const Progress& now) { report(now.peak); };
      candidate.result = placer.solve(objective_, budget, on_round);
    }
    budget.spend_on_lowering(timed);
    if (!candidate.result.has_plan()) {
      if (!closest_ || candidate.result.load < closest_->result.load) closest_ = candidate;
      return;
    }
    // Of equal plans, that in the given order is the better.
    const auto rank = [&](const Candidate& each) {
      return std::pair(values_of(each.result), each.order != given_.order);
    };
    if (!best_ || rank(candidate) <= rank(*best_)) best_ = candidate;
    report(candidate.result.peak);
  }

  void place(Candidate& candidate, Budget budget) {
    place(candidate, scheduled(problem_, operators_of(candidate.order)), budget.share(1));
  }

  void try_order(Order order, Budget& budget) {
    const auto is_same = [&](const Candidate& known) { return known.order == order; };
    if (is_finished() || is_same(given_) || std::ranges::any_of(open_, is_same)) return;
    Candidate candidate{std::move(order), {}};
    try {
      place(candidate, budget.share(1, placing_));
    } catch (const InvalidProblem&) {
      return;  // this order passes a limit of the lowering that the given one keeps
    }
    open_.push_back(std::move(candidate));
    drop_hopeless();
  }

  // The most promising are kept, and come first.
  void drop_hopeless() {
    std::erase_if(open_, [&](const Candidate& candidate) { return !may_beat_best(candidate.result); });
    std::ranges::stable_sort(open_, {}, [&](const Candidate& candidate) {
      const Result& result = candidate.result;
      return std::tuple(!result.has_plan(), values_of(result), result.load);
    });
    open_.resize(std::min<std::size_t>(open_.size(), tuning::kOrderOpenCandidates));
  }

  void search(Budget budget) {
    for (Ticks before = -1; !is_finished() && budget.spent() > before; effort_ = grown(effort_)) {
      before = budget.spent();
      Budget share = budget.share(2);
      loads_->run(effort_, share);
      if (is_finished()) return;
      for (Order& order : loads_->suggest(effort_, budget)) try_order(std::move(order), budget);
      if (budget.exhausted()) return;
      if (!loads_->is_settled()) placing_ = std::max(placing_, effort_ / 4);
      close_gap_to_load(budget);
      report();
    }
  }

  // A proof that nothing fits can come before its order has been tried. The result should still show that order.
  void note_lowest_loads(Budget& budget) {
    for (Order& order : loads_->suggest(0, budget)) {
      Candidate candidate{std::move(order), {}};
      place(candidate, budget.share(1, 0));
    }
  }

  // For where the plans miss the loads: it places variants of an order, and goes on with the best placement.
  void close_gap_to_load(Budget& budget) {
    const auto is_open = [&] {
      return !is_finished() && !budget.exhausted() &&
             (loads_->is_settled() || highest_useful_peak() >= loads_->lowest_total());
    };
    if (!is_open()) return;
    loads_->question_padding(highest_useful_peak() + 1, budget);
    if (is_small()) enumerate(budget.share(1, 2 * placing_));
    for (const Ticks until = budget.spent() + tuning::kOrderVariants * placing_; is_open() && budget.spent() < until;) {
      const Candidate& from = !open_.empty() ? open_[0] : best_ ? *best_ : closest_ ? *closest_ : given_;
      loads_->leave_more_room();
      Budget share = budget.share(2);
      try_order(loads_->variant(from.order, highest_useful_peak(), placing_ / 2, share), budget);
      if (share.spent() == 0) break;
    }
    Candidate& leader = open_.empty() ? given_ : open_[0];
    if (is_open() && may_beat_best(leader.result)) place(leader, budget.share(1, placing_));
    drop_hopeless();
    placing_ = grown(placing_);
  }

  [[nodiscard]] bool is_small() const {
    return std::ssize(given_order_) <= tuning::kOrderMostEnumerated &&
           std::ssize(problem_.size) <= 2 * tuning::kOrderMostEnumerated;
  }

  // Starts again on each call, but places no order like one that is known to be of no use.
  void enumerate(Budget budget) {
    bool all_settled = true;
    const auto limit = [&] { return highest_useful_peak() + loads_->total_allowance(); };
    const auto visit = [&](const Order& order) {
      Problem timed = scheduled(problem_, operators_of(order));
      std::vector<std::int64_t> conflicts = conflicts_of(timed);
      budget.spend("order-enumeration", Budget::cost_of_lowering(timed));
      if (settled_.contains(conflicts)) return true;
      Candidate candidate{order, {}};
      place(candidate, std::move(timed), budget.share(2));
      if (may_beat_best(candidate.result)) {
        all_settled = false;
      } else if (settled_.size() < kMostSettled) {
        settled_.insert(std::move(conflicts));
      }
      return !is_finished();
    };
    has_tried_all_ = for_each_order(loads_->total_graph(), limit, budget, visit) && all_settled;
  }

  Result take_result(Budget& budget) {
    const bool finished = is_finished();
    const bool proved = is_proved();
    const bool refuted = !best_ && is_refuted();
    Candidate& chosen = best_ ? *best_ : closest_ && closest_->result.load < given_load_ ? *closest_ : given_;
    Result result = chosen.result;
    result.order = operators_of(chosen.order);
    result.given_load = given_load_;
    result.contradiction = fixed_.contradiction;
    // Where the capacities leave nothing to be short of, this is all that there is to say.
    if (refuted && has_tried_all_ && total_capacity() == kMaxTotalBytes && given_.result.contradiction) {
      result.contradiction = given_.result.contradiction;
      result.contradiction.text += " in the listed order, and no other order has a plan";
    }
    result.lower_bound = bound_of(Term::kTotalPeak);
    for (TermResult& term : result.objective) term.bound = proved ? term.value : bound_of(term.term);
    if (has_tried_all_ && refuted && problem_.pool_count() == 1 && total_capacity() < kMaxTotalBytes) {
      result.lower_bound = std::max(result.lower_bound, total_capacity() + 1);
    }
    if (proved && objective_.terms[0] == Term::kTotalPeak) result.lower_bound = result.peak;
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      result.by_pool[pool].lower_bound = problem_.pool_count() == 1 ? result.lower_bound : bound_of(pool);
    }
    result.status = proved    ? Status::kOptimal
                    : best_   ? Status::kFeasible
                    : refuted ? Status::kInfeasible
                              : Status::kUnknown;
    result.stop = budget.stop(finished);
    if (result.stop == Stop::kExhausted) result.stop = Stop::kWorkLimit;  // there are always other orders to try
    return result;
  }

  static constexpr std::size_t kMostSettled = 1 << 17;

  const Problem& problem_;
  std::optional<Bytes> limit_;
  Objective objective_;
  const ProgressCallback& on_progress_;
  std::vector<std::size_t> given_order_;  // of operators
  Ticks effort_;                          // of a search for low loads; it grows
  Ticks placing_;                         // likewise, of placing one order

  Result fixed_;  // bounds that owe nothing to lifetimes
  Bytes largest_buffer_ = 0;
  Cost least_spill_ = 0;
  Bytes given_load_ = 0;
  std::optional<PoolLoads> loads_;

  Candidate given_;
  std::vector<Candidate> open_;  // other orders, in which a better plan may yet be found
  std::optional<Candidate> best_;
  std::optional<Candidate> closest_;  // the lowest load of those with no plan
  std::set<std::vector<std::int64_t>> settled_;
  bool has_tried_all_ = false;
  Bytes lowest_seen_ = kSky;
};

}  // namespace

Result solve_reordered(const Problem& problem, std::vector<std::size_t> given, const Options& options,
                       Budget::Clock::time_point start, const ProgressCallback& on_progress) {
  const Budget::Clock::time_point lowering_start = Budget::Clock::now();
  Reorderer reorderer(problem, std::move(given), options, on_progress);
  const Budget::Clock::duration lowering = Budget::Clock::now() - lowering_start;

  Options limits = options;
  limits.work_limit = Budget::kUnlimited;
  Budget budget(limits, problem.buffers(), start, 2 * lowering);
  limits.work_limit = options.work_limit;  // the placement asks whether the limit is the caller's own
  Result result = reorderer.solve(budget, Budget(options, problem.buffers(), start).left());
  budget.account_to(result);
  return result;
}

}  // namespace snugfit::order

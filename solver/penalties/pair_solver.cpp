#include "solver/penalties/pair_solver.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <span>
#include <tuple>
#include <utility>

#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "solver/dovetail.h"
#include "solver/penalties/pair_annealing.h"
#include "solver/penalties/pair_search.h"

namespace snugfit {
namespace {

constexpr Ticks kListingPerLink = 100;           // the work of listing a link
constexpr Ticks kLongRound = 50 * kMillisecond;  // from here on, progress is reported during a round

// One graph's part in a round.
struct GraphTurn {
  Ticks effort;
  PairGoal goal;  // what the other graphs leave of the whole goal
  std::uint64_t seed;
  bool may_learn;
  std::function<void(Cost)> on_stage{};
};

Ticks chain_of(const SearchStats& search) {
  Ticks chain = -search.hidden_ticks;
  for (const MethodStats& method : search.methods) chain += method.ticks;
  return chain;
}

// Of searches that ran side by side, only the longest is on the chain.
SearchStats side_by_side(std::span<const SearchStats> searches) {
  SearchStats all;
  Ticks longest = 0;
  for (const SearchStats& search : searches) {
    all.add(search);
    longest = std::max(longest, chain_of(search));
  }
  all.hidden_ticks += chain_of(all) - longest;
  return all;
}

class GraphSolver {
 public:
  GraphSolver(const PairGraph& graph, const Instance& instance, const Offsets& start)
      : graph_(graph), instance_(instance), incumbent_{graph.by_node(start)} {
    bool fits = true;
    for (Index index = 0; index < graph.size(); ++index) {
      const PairNode& node = graph.nodes[index];
      fits = fits && incumbent_.offsets[index] <= node.highest;
      if (node.align_up(0) > node.highest) incumbent_.bound = kNoPlan;
    }
    incumbent_.cost = fits ? graph.cost_of(incumbent_.offsets) : kNoPlan;
  }

  [[nodiscard]] const PairGraph& graph() const { return graph_; }
  [[nodiscard]] const PairIncumbent& incumbent() const { return incumbent_; }
  [[nodiscard]] bool open() const { return incumbent_.bound < incumbent_.cost; }

  SearchStats improve(const GraphTurn& turn, Scheduler& scheduler) {
    if (!dolls_) dolls_.emplace(graph_);
    // Once annealing has stopped gaining, only a proof is left to find.
    const bool proving =
        idle_rounds_ > tuning::kPairIdleRounds && (dolls_->applies() || graph_.links <= tuning::kPairFewLinks);
    const Ticks exact = turn.effort / 8 * (proving ? tuning::kPairProvingEighths : tuning::kPairExactEighths);
    const Cost before = incumbent_.cost;
    SearchStats stats = anneal_for(turn.effort - exact, turn, scheduler);
    idle_rounds_ = incumbent_.cost < before ? 0 : idle_rounds_ + 1;
    search_for(exact, turn, scheduler.interrupt(), stats);
    assert(incumbent_.bound <= incumbent_.cost);
    assert(incumbent_.cost == kNoPlan || incumbent_.cost == graph_.cost_of(incumbent_.offsets));
    if (!open()) cdcl_.reset();
    return stats;
  }

 private:
  void search_for(Ticks effort, const GraphTurn& turn, const Interrupt& interrupt, SearchStats& stats) {
    const auto record = [&](std::string_view method, const auto& search) {
      const auto before = std::pair(incumbent_.cost, incumbent_.bound);
      const Ticks ticks = search();
      stats.add({method, ticks, 1, std::pair(incumbent_.cost, incumbent_.bound) == before ? 0 : 1});
    };
    const auto wanted = [&] { return incumbent_.cost > std::max(turn.goal.enough, incumbent_.bound); };
    // Only Russian dolls raise the bound as they go, so a high bound shows that they suit the graph.
    const Ticks for_dolls =
        !dolls_->applies()
            ? 0
            : effort / 8 *
                  (incumbent_.bound > incumbent_.cost / 2 ? tuning::kDollsSuitedEighths : tuning::kDollsEighths);
    if (wanted() && for_dolls > 0) {
      record("russian-dolls", [&] { return dolls_->run(incumbent_, for_dolls, interrupt); });
    }
    const bool affordable =
        graph_.links <= tuning::kCdclMostLinksForCost && effort >= tuning::kPairCdclEffortPerLink * graph_.links;
    if (!wanted() || !affordable || !turn.may_learn) return;
    if (!cdcl_) cdcl_.emplace(graph_, instance_);
    record("pair-cdcl", [&] { return cdcl_->run(incumbent_, turn.goal, effort - for_dolls, interrupt); });
  }

  SearchStats anneal_for(Ticks effort, const GraphTurn& turn, Scheduler& scheduler) {
    const bool long_enough = effort > tuning::kAnnealMendingPerLink * graph_.links;
    const int runs = effort < tuning::kAnnealWorthTwoRuns ? 1 : 2;
    std::vector<PairIncumbent> results(runs, incumbent_);
    std::vector<Ticks> spent(runs);
    scheduler.run_all(runs, effort / runs, [&](int index) {
      AnnealingRun run{effort / runs, mix(turn.seed, index), std::max(turn.goal.enough, incumbent_.bound)};
      run.may_overlap = incumbent_.cost == kNoPlan || (long_enough && (index == 0 || overlapping_pays_));
      if (index == 0) run.on_stage = turn.on_stage;
      if (!long_enough) run.heat = tuning::kAnnealShortRunHeat;
      spent[index] = anneal(graph_, results[index], run, scheduler.interrupt());
    });
    if (long_enough)
      overlapping_pays_ = results[0].cost < incumbent_.cost && results[0].cost / 9 * 8 <= results.back().cost;
    const Cost before = incumbent_.cost;
    incumbent_ = std::move(*std::ranges::min_element(results, {}, &PairIncumbent::cost));
    const Ticks second = runs > 1 ? spent[1] : 0;
    return {{{"annealing", kMicrosecond + spent[0] + second, 1, incumbent_.cost < before ? 1 : 0}},
            std::min(spent[0], second)};
  }

  const PairGraph& graph_;
  const Instance& instance_;
  PairIncumbent incumbent_;
  std::optional<PairCdcl> cdcl_;
  std::optional<RussianDolls> dolls_;
  int idle_rounds_ = 0;
  bool overlapping_pays_ = true;
};

class PairSolver {
 public:
  PairSolver(const std::vector<PairGraph>& graphs, const Instance& instance, const Offsets& start, const PairJob& job,
             Budget& budget)
      : job_(job), budget_(budget) {
    for (const PairGraph& graph : graphs) solvers_.emplace_back(graph, instance, start);
  }

  // One long run of annealing beats several short ones, so the last round is stretched.
  void run() {
    const DovetailedSearch rounds{
        .pace = Pace::kStretchedLast,
        .base_effort = [&] { return tuning::kPairFirstEffortPerLink * open_links(); },
        .is_open = [&](int) { return !finished() && open_links() > 0; },
        .run = [&](const Allowance& allowance) { run_round(allowance.turn, allowance.effort); }};
    dovetail({&rounds, 1}, budget_);
  }

  [[nodiscard]] Cost total(Cost PairIncumbent::*field) const {
    Cost sum = 0;
    for (const GraphSolver& solver : solvers_) sum += std::min(solver.incumbent().*field, kNoPlan - sum);
    return sum;
  }

  void write_to(const Instance& instance, Offsets& offsets) const {
    for (const GraphSolver& solver : solvers_) {
      solver.graph().write_to(instance, solver.incumbent().offsets, offsets);
    }
  }

 private:
  [[nodiscard]] Ticks open_links() const {
    Ticks links = 0;
    for (const GraphSolver& solver : solvers_)
      links += solver.open() ? solver.graph().links + tuning::kPairOverheadInLinks : 0;
    return links;
  }

  // The open graphs run side by side, and share the effort by their links.
  void run_round(int round, Ticks effort) {
    std::vector<GraphSolver*> open;
    for (GraphSolver& solver : solvers_) {
      if (solver.open()) open.push_back(&solver);
    }
    const Ticks links = open_links();
    const Ticks effort_per_link = (effort - 1) / links + 1;
    const Cost bound = total(&PairIncumbent::bound);
    const Cost besides_first = total(&PairIncumbent::cost) - open[0]->incumbent().cost;
    const bool reports_stages = job_.on_round && effort >= kLongRound;
    std::vector<SearchStats> spent(open.size());
    budget_.scheduler().run_all(static_cast<int>(open.size()), effort / std::ssize(open), [&](int index) {
      const Cost others = bound - open[index]->incumbent().bound;
      GraphTurn turn{.effort = effort_per_link * (open[index]->graph().links + tuning::kPairOverheadInLinks),
                     .goal = {open.size() == 1 ? job_.goal.enough - others : 0, job_.goal.most - others},
                     .seed = mix(mix(budget_.options().seed, round), index),
                     .may_learn = links <= tuning::kPairCdclMostLinks};
      if (index == 0 && reports_stages) turn.on_stage = [&](Cost cost) { job_.on_round(besides_first + cost); };
      spent[index] = open[index]->improve(turn, budget_.scheduler());
    });
    budget_.spend(side_by_side(spent));
    if (job_.on_round) job_.on_round(total(&PairIncumbent::cost));
    // Notes an interrupt that cut the round short, even if the round finished the job.
    std::ignore = budget_.interrupted();
  }

  [[nodiscard]] bool finished() const {
    const Cost bound = total(&PairIncumbent::bound);
    return bound > job_.goal.most || total(&PairIncumbent::cost) <= std::max(job_.goal.enough, bound);
  }

  const PairJob& job_;
  Budget& budget_;
  std::deque<GraphSolver> solvers_;
};

}  // namespace

bool has_few_enough_pairs(const Instance& instance) { return meetings_in(instance) <= tuning::kPairsMostListed; }

std::optional<PairIncumbent> solve_pairs(const Problem& problem, const Lowered& lowered, Offsets start,
                                         const PairJob& job, Budget& budget) {
  std::optional<PairGraph> whole = conflict_graph(lowered.instance, job.capacity, tuning::kPairsAlwaysListed);
  if (!whole && has_few_enough_pairs(lowered.instance)) {
    const std::int64_t affordable = budget.expected_left(tuning::kPairsMostListed * tuning::kPairLeastEffortPerLink) /
                                    tuning::kPairLeastEffortPerLink;
    whole = conflict_graph(lowered.instance, job.capacity, affordable);
  }
  if (!whole) return std::nullopt;
  add_penalties(*whole, problem, lowered);
  budget.spend("pair-listing", kListingPerLink * whole->links);
  if (budget.interrupted()) return std::nullopt;
  const std::vector<PairGraph> graphs = open_components(std::move(*whole), start);
  PairSolver solver(graphs, lowered.instance, start, job, budget);
  budget.attempt([&] { solver.run(); });
  solver.write_to(lowered.instance, start);
  return PairIncumbent{std::move(start), solver.total(&PairIncumbent::cost), solver.total(&PairIncumbent::bound)};
}

}  // namespace snugfit

#include "solver/penalties/pair_solver.h"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "core/util/integer_math.h"
#include "solver/penalties/pair_annealing.h"
#include "solver/penalties/pair_search.h"

namespace snugfit {
namespace {

constexpr std::int64_t kFewMeetings = 50'000;
constexpr std::int64_t kMostMeetings = 4'000'000;
// To list it, and to anneal it long enough to gain anything.
constexpr Ticks kLeastEffortALink = 700;
constexpr Index kFewLinks = 1500;
constexpr Index kMostLinksToLearn = 100'000;  // in all the graphs, at about a kilobyte each
constexpr Ticks kWorthWatching = 50 * kMillisecond;
constexpr int kGrowth = 4;
// From this effort on, a graph is annealed twice at once.
constexpr Ticks kWorthTwoRuns = 4 * kMillisecond;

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
      : graph_(graph), instance_(instance), standing_{graph.by_node(start)} {
    bool fits = true;
    for (Index index = 0; index < graph.size(); ++index) {
      const PairNode& node = graph.nodes[index];
      fits = fits && standing_.offsets[index] <= node.highest;
      if (node.align_up(0) > node.highest) standing_.bound = kNoPlan;
    }
    standing_.cost = fits ? graph.cost_of(standing_.offsets) : kNoPlan;
  }

  [[nodiscard]] const PairGraph& graph() const { return graph_; }
  [[nodiscard]] const PairIncumbent& standing() const { return standing_; }
  [[nodiscard]] bool open() const { return standing_.bound < standing_.cost; }

  SearchStats improve(const GraphTurn& turn, Scheduler& scheduler) {
    if (!offsets_) offsets_.emplace(graph_);
    // Once annealing has stopped gaining, only a proof is left to find.
    const bool proving = idle_rounds_ > 1 && (offsets_->applies() || graph_.links <= kFewLinks);
    const Ticks exact = turn.effort / 8 * (proving ? 7 : 1);
    const Cost before = standing_.cost;
    SearchStats stats = anneal_for(turn.effort - exact, turn, scheduler);
    idle_rounds_ = standing_.cost < before ? 0 : idle_rounds_ + 1;
    search_for(exact, turn, scheduler.interrupt(), stats);
    if (!open()) orders_.reset();
    return stats;
  }

 private:
  void search_for(Ticks effort, const GraphTurn& turn, const Interrupt& interrupt, SearchStats& stats) {
    const auto record = [&](std::string_view method, const auto& search) {
      const auto before = std::pair(standing_.cost, standing_.bound);
      const Ticks ticks = search();
      stats.add({method, ticks, 1, std::pair(standing_.cost, standing_.bound) == before ? 0 : 1});
    };
    const auto wanted = [&] { return standing_.cost > std::max(turn.goal.enough, standing_.bound); };
    // Only the search over offsets raises the bound as it goes, so a high bound shows that it suits the graph.
    const Ticks for_offsets = !offsets_->applies() ? 0 : effort / 8 * (standing_.bound > standing_.cost / 2 ? 6 : 2);
    if (wanted() && for_offsets > 0) {
      record("russian-dolls", [&] { return offsets_->run(standing_, for_offsets, interrupt); });
    }
    const bool affordable = graph_.links <= cdcl::GraphModel::kMostLinks && effort >= kMicrosecond * graph_.links;
    if (!wanted() || !affordable || !turn.may_learn) return;
    if (!orders_) orders_.emplace(graph_, instance_);
    record("pair-learner", [&] { return orders_->run(standing_, turn.goal, effort - for_offsets, interrupt); });
  }

  SearchStats anneal_for(Ticks effort, const GraphTurn& turn, Scheduler& scheduler) {
    // A run that is too short to mend its overlaps would gain nothing.
    const bool long_enough = effort > 10 * kMicrosecond * graph_.links;
    const int runs = effort < kWorthTwoRuns ? 1 : 2;
    std::vector<PairIncumbent> standings(runs, standing_);
    std::vector<Ticks> spent(runs);
    scheduler.run_all(runs, effort / runs, [&](int slot) {
      AnnealingRun run{effort / runs, mix(turn.seed, slot), std::max(turn.goal.enough, standing_.bound)};
      run.may_overlap = standing_.cost == kNoPlan || (long_enough && (slot == 0 || overlapping_pays_));
      if (slot == 0) run.on_stage = turn.on_stage;
      if (!long_enough) run.heat = 4;
      spent[slot] = anneal(graph_, standings[slot], run, scheduler.interrupt());
    });
    if (long_enough)
      overlapping_pays_ = standings[0].cost < standing_.cost && standings[0].cost / 9 * 8 <= standings.back().cost;
    const Cost before = standing_.cost;
    standing_ = std::move(*std::ranges::min_element(standings, {}, &PairIncumbent::cost));
    const Ticks second = runs > 1 ? spent[1] : 0;
    return {{{"annealing", kMicrosecond + spent[0] + second, 1, standing_.cost < before ? 1 : 0}},
            std::min(spent[0], second)};
  }

  const PairGraph& graph_;
  const Instance& instance_;
  PairIncumbent standing_;
  std::optional<OrderSearch> orders_;
  std::optional<OffsetSearch> offsets_;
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

  void run() {
    Ticks a_link = 400;
    for (int round = 0; !finished() && !budget_.exhausted(); ++round) {
      std::vector<GraphSolver*> open;
      Ticks links = 0;
      for (GraphSolver& solver : solvers_) {
        if (!solver.open()) continue;
        open.push_back(&solver);
        links += solver.graph().links + 16;
      }
      if (links == 0) return;
      // One long run of annealing beats several short ones, so the last round takes nearly all that is left.
      const Ticks ample = a_link * links * 2 * kGrowth;
      const Ticks left = budget_.expected_left(ample);
      const Ticks share = left < ample ? left / 16 * 15 / links + 1 : a_link;
      const Cost bound = total(&PairIncumbent::bound);
      const Cost besides_first = total(&PairIncumbent::cost) - open[0]->standing().cost;
      const bool is_watched = job_.on_round && share * links >= kWorthWatching;
      std::vector<SearchStats> spent(open.size());
      budget_.scheduler().run_all(static_cast<int>(open.size()), share * links / std::ssize(open), [&](int slot) {
        const Cost others = bound - open[slot]->standing().bound;
        GraphTurn turn{.effort = share * (open[slot]->graph().links + 16),
                       .goal = {open.size() == 1 ? job_.goal.enough - others : 0, job_.goal.most - others},
                       .seed = mix(mix(budget_.options().seed, round), slot),
                       .may_learn = links <= kMostLinksToLearn};
        if (slot == 0 && is_watched) turn.on_stage = [&](Cost cost) { job_.on_round(besides_first + cost); };
        spent[slot] = open[slot]->improve(turn, budget_.scheduler());
      });
      budget_.spend(side_by_side(spent));
      a_link = std::min(a_link * kGrowth, Budget::kUnlimited / (8 * kGrowth * links));
      if (job_.on_round) job_.on_round(total(&PairIncumbent::cost));
      if (budget_.exhausted()) return;
    }
  }

  [[nodiscard]] Cost total(Cost PairIncumbent::*field) const {
    Cost sum = 0;
    for (const GraphSolver& solver : solvers_) sum += std::min(solver.standing().*field, kNoPlan - sum);
    return sum;
  }

  void write_to(const Instance& instance, Offsets& offsets) const {
    for (const GraphSolver& solver : solvers_) {
      solver.graph().write_to(instance, solver.standing().offsets, offsets);
    }
  }

 private:
  [[nodiscard]] bool finished() const {
    const Cost bound = total(&PairIncumbent::bound);
    return bound > job_.goal.most || total(&PairIncumbent::cost) <= std::max(job_.goal.enough, bound);
  }

  const PairJob& job_;
  Budget& budget_;
  std::deque<GraphSolver> solvers_;
};

}  // namespace

bool has_few_enough_pairs(const Instance& instance) { return meetings_in(instance) <= kMostMeetings; }

std::optional<PairIncumbent> solve_pairs(const Problem& problem, const Lowered& lowered, Offsets start,
                                         const PairJob& job, Budget& budget) {
  std::optional<PairGraph> whole = conflict_graph(lowered.instance, job.capacity, kFewMeetings);
  if (!whole && has_few_enough_pairs(lowered.instance)) {
    const std::int64_t affordable = budget.expected_left(kMostMeetings * kLeastEffortALink) / kLeastEffortALink;
    whole = conflict_graph(lowered.instance, job.capacity, affordable);
  }
  if (!whole) return std::nullopt;
  add_penalties(*whole, problem, lowered);
  budget.spend("pair-listing", 100 * Ticks{whole->links});
  if (budget.interrupted()) return std::nullopt;
  const std::vector<PairGraph> graphs = open_components(std::move(*whole), start);
  PairSolver solver(graphs, lowered.instance, start, job, budget);
  budget.attempt([&] { solver.run(); });
  solver.write_to(lowered.instance, start);
  return PairIncumbent{std::move(start), solver.total(&PairIncumbent::cost), solver.total(&PairIncumbent::bound)};
}

}  // namespace snugfit

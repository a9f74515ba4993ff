#include "solver/pools/joint_search.h"

#include <algorithm>
#include <cassert>

#include "core/subproblem.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

using cdcl::at_most;
using cdcl::GraphModel;
using cdcl::Literal;
using cdcl::Literals;
using cdcl::negated;
using cdcl::Summand;

// No plan in which every buffer lies as low as it can is higher.
constexpr Bytes kHighestPeak = kSky / 2;

}  // namespace

JointSearch::JointSearch(const Assignments& assignments, Budget& budget) : assignments_(assignments) {
  const Problem& problem = assignments.problem;
  if (problem.buffers() > tuning::kJointMostBuffers) return;
  group_of_.assign(problem.buffers(), kNone);
  for (Index group = 0; group < std::ssize(assignments.groups()); ++group) {
    for (const std::size_t member : assignments.groups()[group].members) group_of_[member] = group;
  }
  Index links_left = tuning::kCdclMostLinksForCost;
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    budget.spend_on_lowering(problem);
    if (lower_pool(pool, links_left)) continue;
    pools_.clear();
    return;
  }
}

// kUndecided if the buffer may not use the pool.
int JointSearch::rank_of(std::size_t buffer, PoolIndex pool) const {
  if (group_of_[buffer] == kNone) return assignments_.choices.first[buffer] == pool ? 0 : kUndecided;
  return assignments_.groups()[group_of_[buffer]].rank_of(pool).value_or(kUndecided);
}

bool JointSearch::lower_pool(PoolIndex pool, Index& links_left) {
  const Problem& whole = assignments_.problem;
  LoweredPool& part = pools_.emplace_back();
  for (std::size_t buffer = 0; buffer < whole.buffers(); ++buffer) {
    if (rank_of(buffer, pool) != kUndecided) part.buffers.push_back(buffer);
  }
  part.problem = pool_problem(whole, part.buffers, pool);
  part.lowered = lower(part.problem, Fidelity::kForPairs);
  if (part.lowered.tightened || part.lowered.contradiction) return false;
  const Bytes capacity = std::min(whole.capacity_of(pool, assignments_.limit).value_or(kHighestPeak), kHighestPeak);
  std::optional<PairGraph> graph = conflict_graph(part.lowered.instance, capacity / part.lowered.unit, links_left);
  if (!graph) return false;
  part.graph = std::move(*graph);
  if (std::ranges::count(assignments_.objective.terms, Term::kReuseCost) == 0) part.lowered.penalties.clear();
  add_penalties(part.graph, part.problem, part.lowered);
  links_left -= part.graph.links;
  return links_left >= 0;
}

void JointSearch::add_choices() {
  cdcl::Solver& learner = model_->learner;
  for (const FlexibleGroup& group : assignments_.groups()) {
    Literals& chosen = model_->chosen.emplace_back();
    std::vector<Summand> count;
    while (chosen.size() < group.choices.size()) count.push_back({1, chosen.emplace_back(learner.add_choice()).side});
    learner.require_any(chosen);
    learner.require_sum(std::move(count), 1);
    learner.prefer(chosen[0]);
  }
}

void JointSearch::add_pool(PoolIndex pool) {
  const auto& [buffers, problem, lowered, graph] = pools_[pool];
  const auto is_here = [&](std::size_t buffer) {
    return group_of_[buffer] == kNone ? cdcl::kTrue : model_->chosen[group_of_[buffer]][rank_of(buffer, pool)];
  };
  Literals present{cdcl::kTrue};
  for (Index node = 1; node < graph.size(); ++node) {
    present.push_back(is_here(buffers[lowered.buffer_of[graph.nodes[node].block]]));
  }
  const cdcl::Side peak = model_->pools.emplace_back(model_->learner, graph, lowered.instance, present).peak();
  // Reserved ranges, and buffers that have no node, count towards the peak too.
  for (const ByteRange range : problem.pool(0).reserved)
    model_->learner.require_any({{peak, range.end / lowered.unit}});
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    model_->learner.require_any({~is_here(buffers[at]), {peak, lowest_end(problem, lowered, at) / lowered.unit}});
  }
}

void JointSearch::add_term(Term term) {
  cdcl::Solver& learner = model_->learner;
  const cdcl::Side value = model_->terms.emplace_back(learner.add_integer(0, kSky));
  std::vector<Summand> excess{{1, negated(value)}};
  Cost constant = term == Term::kSpill ? assignments_.choices.least_spill : 0;
  for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
    const GraphModel& model = model_->pools[pool];
    const Summand peak{pools_[pool].lowered.unit, model.peak()};
    if (term == Term::kTotalPeak) excess.push_back(peak);
    if (term == Term::kMaxPeak) learner.require_sum({excess[0], peak}, 0);
    if (term != Term::kReuseCost) continue;
    excess.insert(excess.end(), model.penalties().begin(), model.penalties().end());
    constant += pools_[pool].lowered.unavoidable_cost;
  }
  for (std::size_t group = 0; term == Term::kSpill && group < model_->chosen.size(); ++group) {
    const std::span<const PoolChoice> choices = assignments_.groups()[group].choices;
    for (std::size_t rank = 1; rank < choices.size(); ++rank) {
      const Cost more = choices[rank].spill - choices[0].spill;
      if (more > 0) excess.push_back({more, model_->chosen[group][rank].side});
    }
  }
  learner.require_sum(std::move(excess), -constant);
}

void JointSearch::offer_solution(FlexibleState& state, Budget& budget) const {
  Ranks ranks;
  for (const Literals& chosen : model_->chosen) {
    const auto taken = std::ranges::find_if(chosen, [&](Literal choice) { return model_->learner.holds(choice); });
    assert(taken != chosen.end());
    ranks.push_back(static_cast<int>(taken - chosen.begin()));
  }
  const std::vector<PoolIndex> pools = assignments_.pools_of(ranks);
  std::vector<Bytes> plan(pools.size());
  for (PoolIndex pool = 0; pool < std::ssize(pools_); ++pool) {
    const auto& [buffers, problem, lowered, graph] = pools_[pool];
    Offsets by_block(lowered.instance.size());
    graph.write_to(lowered.instance, model_->pools[pool].offsets(), by_block);
    const std::vector<Bytes> offsets = lift(problem, lowered, by_block);
    for (std::size_t at = 0; at < buffers.size(); ++at) {
      if (pools[buffers[at]] == pool) plan[buffers[at]] = offsets[at];
    }
  }
  state.offer(ranks, std::move(plan), budget);
}

void JointSearch::require_at_most(const Scores& most) {
  const auto is_no_looser = [&](const Scores& held) {
    return held.size() <= most.size() && std::equal(held.begin(), held.end(), most.begin(), std::greater_equal());
  };
  if (!model_ || !is_no_looser(model_->most)) {
    model_.emplace();
    add_choices();
    for (PoolIndex pool = 0; pool < std::ssize(pools_); ++pool) add_pool(pool);
  }
  cdcl::Solver& learner = model_->learner;
  while (model_->terms.size() < most.size()) add_term(assignments_.objective.terms[model_->terms.size()]);
  for (std::size_t term = 0; term < most.size(); ++term)
    learner.require_any({at_most(model_->terms[term], most[term])});
  model_->most = most;
}

void JointSearch::improve(FlexibleState& state, Budget& budget) {
  using Verdict = cdcl::Solver::Verdict;
  Scores most = state.incumbent() ? state.scores() : Scores();
  if (state.incumbent()) {
    assert(most > state.bound());
    most.erase(std::ranges::mismatch(most, state.bound()).in1 + 1, most.end());
    --most.back();
  }
  require_at_most(most);
  const Verdict verdict = model_->learner.run(budget.left(), budget.scheduler().interrupt());
  budget.spend("joint-search", model_->learner.take_ticks(), verdict != Verdict::kOpen);
  if (verdict == Verdict::kSolved) offer_solution(state, budget);
  if (verdict != Verdict::kRefuted) return;
  if (!state.incumbent()) return state.refute();
  ++most.back();
  most.insert(most.end(), state.term_bounds().begin() + std::ssize(most), state.term_bounds().end());
  state.raise_bound(most);
}

}  // namespace snugfit

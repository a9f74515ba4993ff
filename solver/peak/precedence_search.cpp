#include "solver/peak/precedence_search.h"

namespace snugfit {
namespace {

using Verdict = cdcl::Solver::Verdict;

constexpr Index kMostLinks = 100'000;

}  // namespace

Ticks PrecedenceSearch::improve(Standing& standing, const Turn& turn) {
  Ticks ticks = 0;
  if (!model_) {
    begun_ = true;
    ticks += Ticks{30} * instance_.size();
    graph_ = conflict_graph(instance_, turn.decisive_capacity(standing), kMostLinks);
    if (!graph_) return ticks;
    model_.emplace(learner_, *graph_, instance_);
  }
  for (Verdict verdict = Verdict::kSolved; verdict == Verdict::kSolved && standing.peak > turn.goal;) {
    if (const Height capacity = turn.decisive_capacity(standing); capacity < capacity_) {
      capacity_ = capacity;
      learner_.require_any({cdcl::at_most(model_->peak(), capacity)});
      model_->suggest(graph_->by_node(standing.offsets));
    }
    verdict = learner_.run(turn.ticks_a_slot - ticks, turn.scheduler.interrupt());
    ticks += learner_.take_ticks();
    if (verdict == Verdict::kRefuted) standing.refute(capacity_);
    if (verdict != Verdict::kSolved) continue;
    Offsets plan(instance_.size());
    graph_->write_to(instance_, model_->offsets(), plan);
    standing.offer(instance_, plan);
  }
  return ticks;
}

}  // namespace snugfit

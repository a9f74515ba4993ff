#include "solver/peak/cdcl_search.h"

#include "core/tuning.h"

namespace snugfit {

Ticks CdclSearch::improve(Incumbent& incumbent, const Turn& turn) {
  using Verdict = cdcl::Solver::Verdict;
  Ticks ticks = 0;
  if (!model_) {
    begun_ = true;
    ticks += Ticks{30} * instance_.size();
    graph_ = conflict_graph(instance_, turn.decisive_capacity(incumbent), tuning::kCdclMostLinksForPeak);
    if (!graph_) return ticks;
    model_.emplace(solver_, *graph_, instance_);
  }
  for (Verdict verdict = Verdict::kSolved; verdict == Verdict::kSolved && incumbent.peak > turn.goal;) {
    if (const Height capacity = turn.decisive_capacity(incumbent); capacity < capacity_) {
      capacity_ = capacity;
      solver_.require_any({cdcl::at_most(model_->peak(), capacity)});
      model_->suggest(graph_->by_node(incumbent.offsets));
    }
    verdict = solver_.run(turn.ticks_per_slot - ticks, turn.scheduler.interrupt());
    ticks += solver_.take_ticks();
    if (verdict == Verdict::kRefuted) incumbent.refute(capacity_);
    if (verdict != Verdict::kSolved) continue;
    Offsets plan(instance_.size());
    graph_->write_to(instance_, model_->offsets(), plan);
    incumbent.offer(instance_, plan);
  }
  return ticks;
}

}  // namespace snugfit

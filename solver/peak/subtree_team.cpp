#include "solver/peak/subtree_team.h"

#include "core/tuning.h"

namespace snugfit {

SubtreeTeam::SubtreeTeam(DfsContext& context, const Rules& rules, std::uint64_t seed)
    : context_(context), rules_(rules), may_restart_(rules.restarts), seed_(seed) {
  rules_.restarts = false;
}

void SubtreeTeam::begin(Height capacity) {
  capacity_ = capacity;
  spent_before_this_tree_ = spent_;
  for (Worker& worker : workers_) {
    worker.busy = false;
    worker.next.reset();
  }
  Worker& first = workers_.front();
  if (context_.guide != nullptr) first.search.guide() = *context_.guide;
  first.next.emplace();
  first.busy = true;
}

void SubtreeTeam::share_subtrees() {
  std::size_t donor = 0;
  for (Worker& thief : workers_) {
    for (std::size_t asked = 0; !thief.busy && asked < workers_.size(); ++asked) {
      Worker& victim = workers_[donor++ % workers_.size()];
      if (!victim.busy || victim.next) continue;
      thief.next = victim.search.donate();
      thief.busy = thief.next.has_value();
      if (thief.busy) thief.search.guide() = victim.search.guide();
    }
    if (!thief.busy) return;
  }
}

Ticks SubtreeTeam::improve(Incumbent& incumbent, const Turn& turn) {
  Ticks ticks = context_.space.build();
  while (std::ssize(workers_) < context_.affordable(turn.slots))
    workers_.emplace_back(*context_.space, rules_, seed_, context_.nogoods);
  const Height capacity = turn.decisive_capacity(incumbent);
  // A tree begun with little learned can be far larger than it need be, so it is begun again, ever more rarely.
  const bool outgrown =
      may_restart_ && spent_ > tuning::kSubtreeRestartGrowth * (spent_before_this_tree_ + turn.ticks_per_slot);
  if (capacity != capacity_ || outgrown) begin(capacity);
  share_subtrees();

  std::vector<Worker*> busy;
  for (Worker& worker : workers_) {
    if (worker.busy) busy.push_back(&worker);
  }
  std::vector<Ticks> spent(busy.size());
  turn.scheduler.run_all(static_cast<int>(busy.size()), turn.ticks_per_slot, [&](int slot) {
    Worker& worker = *busy[slot];
    const Ticks before = worker.search.ticks();
    if (worker.next) worker.search.start(capacity, *std::exchange(worker.next, std::nullopt));
    worker.busy = worker.search.run(turn.ticks_per_slot, turn.scheduler.interrupt()) == Verdict::kUndecided;
    spent[slot] = worker.search.ticks() - before;
  });
  ticks += turn.side_by_side(spent);
  bool refuted = true;
  for (Worker* worker : busy) {
    context_.nogoods.absorb(worker->search.new_nogoods());
    refuted = refuted && worker->search.verdict() == Verdict::kNoFit;
    if (worker->search.verdict() == Verdict::kFits)
      incumbent.offer((*context_.space).instance, worker->search.offsets());
  }
  if (refuted) incumbent.refute(capacity);
  if (refuted || incumbent.peak <= capacity) capacity_ = -1;
  spent_ += ticks;
  return ticks;
}

}  // namespace snugfit

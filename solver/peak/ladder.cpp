#include "solver/peak/ladder.h"

#include <bit>
#include <optional>

#include "core/tuning.h"

namespace snugfit {

Ladder::Ladder(DfsContext& context, const Rules& rules, std::uint64_t seed)
    : context_(context), rules_(rules), random_(seed) {}

// Tight problems usually fit their lower bound, and are then easiest there, where the bounds prune most.
Height Ladder::pick_capacity(int slot, const Incumbent& incumbent, const Turn& turn) {
  if (slot == 0 && spent_ == 0) return turn.goal;
  const Height gap = incumbent.peak - turn.goal;
  if (random_.below(16) < (turn.must_fit ? tuning::kLadderAimAtCapacity : tuning::kLadderAimAtBound)) return turn.goal;
  const Height step = gap >> (1 + random_.below(tuning::kLadderMostHalvings));
  return incumbent.peak - std::max<Height>(step, 1);
}

Ticks Ladder::improve(Incumbent& incumbent, const Turn& turn) {
  Ticks ticks = context_.space.build();
  const SearchSpace& space = *context_.space;
  const Instance& instance = space.instance;
  const Ticks dive = SearchSpace::dive_cost(instance, std::ssize(space.covering.values));
  const int slots =
      std::min(context_.affordable(turn.slots),
               slots_after(spent_, std::max(tuning::kLadderSerialDives * dive, tuning::kLadderSerialEffort)));
  std::vector<std::optional<Height>> new_capacity(slots);
  std::vector<Ticks> spent(slots);
  for (int slot = 0; slot < slots; ++slot) {
    if (slot == std::ssize(workers_)) workers_.emplace_back(space, rules_, random_.next(), context_.nogoods);
    Worker& worker = workers_[slot];
    const Height capacity = worker.search.capacity();
    const bool useful = worker.started && worker.search.verdict() == Verdict::kUndecided && turn.goal <= capacity &&
                        capacity < incumbent.peak;
    if (useful && worker.search.ticks() < worker.patient_until) continue;
    const Height picked = pick_capacity(slot, incumbent, turn);
    worker.patient_until =
        worker.search.ticks() +
        std::max((spent_ == 0 ? tuning::kLadderFirstTurnsPerRung : tuning::kLadderTurnsPerRung) * turn.ticks_per_slot,
                 tuning::kLadderDivesPerRung * dive);
    if (useful && picked == capacity) continue;
    new_capacity[slot] = picked;
    worker.started = true;
    worker.search.guide().trust_hints(slot % 2 == 0);
    worker.search.guide().follow(
        picked != turn.goal && random_.below(16) < tuning::kLadderFollowIncumbent ? incumbent.offsets : Offsets{});
  }
  context_.guide = &workers_.front().search.guide();
  const int counted =
      turn.scheduler.run_until_success(slots, turn.ticks_per_slot, [&](int slot, const Interrupt& interrupt) {
        ValleySearch& search = workers_[slot].search;
        const Ticks before = search.ticks();
        if (new_capacity[slot]) search.start(*new_capacity[slot]);
        const Verdict verdict = search.run(turn.ticks_per_slot, interrupt);
        spent[slot] = search.ticks() - before;
        return verdict == Verdict::kFits && search.capacity() <= turn.goal;
      });
  for (int slot = 0; slot < counted; ++slot) {
    ValleySearch& search = workers_[slot].search;
    context_.nogoods.absorb(search.new_nogoods());
    if (search.verdict() == Verdict::kFits) incumbent.offer(instance, search.offsets());
    if (search.verdict() == Verdict::kNoFit && instance.hollow.empty()) incumbent.refute(search.capacity());
  }
  ticks += turn.side_by_side(std::span(spent).first(counted));
  // How far the later workers got depends on the threads, so they cannot be used again.
  while (counted < slots && std::ssize(workers_) > counted) workers_.pop_back();
  spent_ += ticks;
  return ticks;
}

}  // namespace snugfit

#include "solver/peak/ladder.h"

#include <bit>
#include <optional>

namespace snugfit {
namespace {

// How long a learner stays at one capacity.
constexpr int kFirstTurnsARung = 8;
constexpr int kTurnsARung = 2;
constexpr int kDivesARung = 4;

// Chances in sixteen.
constexpr int kAimAtBound = 4;
constexpr int kAimAtCapacity = 12;
constexpr int kFollowBestPlan = 8;

constexpr int kMostHalvings = 6;  // of the distance to the goal, to make a step

}  // namespace

Ladder::Ladder(LazySearchSpace& space, const Rules& rules, std::uint64_t seed)
    : space_(space), rules_(rules), random_(seed) {}

// Tight problems usually fit their lower bound, and are then easiest there, where the bounds prune most.
Height Ladder::pick_capacity(int slot, const Standing& standing, const Turn& turn) {
  if (slot == 0 && spent_ == 0) return turn.goal;
  const Height gap = standing.peak - turn.goal;
  if (random_.below(16) < (turn.must_fit ? kAimAtCapacity : kAimAtBound)) return turn.goal;
  const Height step = gap >> (1 + random_.below(kMostHalvings));
  return standing.peak - std::max<Height>(step, 1);
}

Ticks Ladder::improve(Standing& standing, const Turn& turn) {
  Ticks ticks = space_.build();
  const Instance& instance = (*space_).instance;
  const Ticks dive = SearchSpace::dive_cost(instance, std::ssize((*space_).covering.values));
  const int slots = std::min(turn.slots, slots_after(spent_, std::max(2 * dive, 2 * kMillisecond)));
  std::vector<std::optional<Height>> new_capacity(slots);
  std::vector<Ticks> spent(slots);
  for (int slot = 0; slot < slots; ++slot) {
    if (slot == std::ssize(learners_)) learners_.emplace_back(*space_, rules_, random_.next(), refuted_);
    Learner& learner = learners_[slot];
    const Height capacity = learner.search.capacity();
    const bool useful = learner.started && learner.search.verdict() == Verdict::kUndecided && turn.goal <= capacity &&
                        capacity < standing.peak;
    if (useful && learner.search.ticks() < learner.patient_until) continue;
    const Height picked = pick_capacity(slot, standing, turn);
    learner.patient_until =
        learner.search.ticks() +
        std::max((spent_ == 0 ? kFirstTurnsARung : kTurnsARung) * turn.ticks_a_slot, kDivesARung * dive);
    if (useful && picked == capacity) continue;
    new_capacity[slot] = picked;
    learner.started = true;
    learner.search.guide().trust_hints(slot % 2 == 0);
    learner.search.guide().follow(picked != turn.goal && random_.below(16) < kFollowBestPlan ? standing.offsets
                                                                                             : Offsets{});
  }
  const int counted =
      turn.scheduler.run_until_success(slots, turn.ticks_a_slot, [&](int slot, const Interrupt& interrupt) {
        ValleySearch& search = learners_[slot].search;
        const Ticks before = search.ticks();
        if (new_capacity[slot]) search.start(*new_capacity[slot]);
        const Verdict verdict = search.run(turn.ticks_a_slot, interrupt);
        spent[slot] = search.ticks() - before;
        return verdict == Verdict::kFits && search.capacity() <= turn.goal;
      });
  for (int slot = 0; slot < counted; ++slot) {
    ValleySearch& search = learners_[slot].search;
    ticks += spent[slot];
    refuted_.absorb(search.new_nogoods());
    if (search.verdict() == Verdict::kFits) standing.offer(instance, search.offsets());
    if (search.verdict() == Verdict::kNoFit && instance.hollow.empty()) standing.refute(search.capacity());
  }
  // How far the later learners got depends on the threads, so they cannot be used again.
  while (counted < slots && std::ssize(learners_) > counted) learners_.pop_back();
  spent_ += ticks;
  return ticks;
}

}  // namespace snugfit

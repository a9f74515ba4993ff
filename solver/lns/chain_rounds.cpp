#include "solver/lns/chain_rounds.h"

#include <algorithm>
#include <thread>

#include "core/tuning.h"

namespace snugfit {
namespace {

Index mean_lifetime_of(const PieceTable& table) {
  std::int64_t lifetimes = 0;
  for (Index piece = 0; piece < table.size(); ++piece) lifetimes += table.pieces[piece].reach - piece;
  return static_cast<Index>(lifetimes / table.size());
}

}  // namespace

ChainRounds::ChainRounds(const Instance& instance, std::uint64_t seed, Accelerator& accelerator)
    : instance_(instance),
      accelerator_(accelerator),
      random_(seed),
      work_(instance),
      mean_lifetime_(mean_lifetime_of(work_.table)) {}

void ChainRounds::start_from(const Offsets& plan) {
  work_.plan = {work_.table.states_of(instance_, plan), {}};
  work_.device_has_plan = false;
}

void ChainRounds::set_capacity(Height capacity) {
  capacity_ = capacity;
  rounds_ = 0;
  work_.table.eject_above(capacity, work_.plan);
  work_.device_has_plan = false;
}

Weight ChainRounds::gained_weight(Index block) const {
  const Index piece = work_.table.piece_of[block];
  return work_.plan.states[piece].weight - work_.table.pieces[piece].base_weight;
}

void ChainRounds::add_weight(Index block, Weight gained) {
  Weight& weight = work_.plan.states[work_.table.piece_of[block]].weight;
  weight = std::min(weight + gained, kHeaviest);
  work_.device_has_plan = false;
}

// From left to right, around each waiting piece that no window holds yet. A window is many times as long as that
// piece's item, so long-lived blocks move too.
std::vector<Window> ChainRounds::choose_windows() {
  const PieceTable& table = work_.table;
  const int doublings =
      random_.below(std::min(tuning::kChainWindowDoublings + rounds_ / tuning::kChainRoundsPerDoubling, 30));
  const std::int64_t lifetimes = std::min<std::int64_t>(
      (tuning::kChainLifetimesPerWindow + random_.below(tuning::kChainLifetimesPerWindow)) << doublings, table.size());
  std::vector<Window> windows;
  for (const Index waiting : work_.plan.waiting) {
    const Piece& piece = table.pieces[waiting];
    const std::int64_t taken = windows.empty() ? 0 : windows.back().end;
    if (piece.hull_begin < taken) continue;
    const std::int64_t length = lifetimes * std::max(mean_lifetime_, piece.hull_end - piece.hull_begin);
    const std::int64_t begin = std::max(taken, piece.hull_begin - length / 4 - random_.below(length / 4 + 1));
    const std::int64_t end = std::clamp<std::int64_t>(begin + length, piece.hull_end, table.size());
    windows.push_back(table.window(static_cast<Index>(begin), static_cast<Index>(end)));
  }
  return windows;
}

// One long chain gains more than many short ones, so slots are added only as the effort grows.
Ticks ChainRounds::run_round(const Turn& turn, Ticks experience) {
  ++rounds_;
  std::vector<Window> windows = choose_windows();
  const bool fill_gpu = accelerator_.wants_filling();
  const Ticks wanted =
      fill_gpu ? tuning::kChainSlotsToFillGpu
               : std::clamp<Ticks>(experience / tuning::kChainEffortPerSlot, 2, tuning::kChainMostSlots) / 2 * 2;
  const auto replicas = static_cast<int>(std::max<Ticks>(1, wanted / std::ssize(windows)));
  const Ticks slots = replicas * std::ssize(windows);
  const Ticks length = fill_gpu ? tuning::kChainLengthOnGpu
                                : std::min(std::max(experience / tuning::kChainRoundParts / slots, turn.ticks_per_slot),
                                           tuning::kChainLongest);
  Ticks nodes = 0;
  for (Window& window : windows) {
    window.budget = std::max(length, tuning::kChainLeastTicksPerNode * window.nodes());
    nodes += window.nodes();
  }

  const auto start = Interrupt::Clock::now();
  const std::vector<WindowResult> results =
      accelerator_.run(work_, windows, {capacity_, random_.next(), replicas, turn.ticks_left / slots + 1});
  // What a GPU does is charged by the clock, at what all the cores could have done meanwhile.
  if (fill_gpu) {
    return std::chrono::nanoseconds(Interrupt::Clock::now() - start).count() *
           std::max(1U, std::thread::hardware_concurrency());
  }
  Ticks ticks = 0;
  Ticks longest_chain = 0;
  for (const WindowResult& result : results) {
    ticks += result.ticks;
    longest_chain = std::max(longest_chain, result.longest_chain);
  }
  turn.stats.hidden_ticks += ticks - longest_chain;
  return ticks + nodes + 10 * waiting();
}

}  // namespace snugfit

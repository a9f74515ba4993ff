#include "solver/peak/reordering.h"

#include <numeric>

#include "core/lowering/sections.h"
#include "cpu/greedy/orders.h"
#include "solver/peak/portfolio.h"

namespace snugfit {
namespace {

constexpr int kOverflowBlame = 700;
constexpr int kBystanderBlame = 100;
constexpr int kFirstFitBystanderBlame = 1;
constexpr int kBlameKeptInReordering = 252;
constexpr int kLeastSizeWeight = 16;
constexpr int kSizeWeights = 12;
constexpr int kMostBlame = 1 << 16;

}  // namespace

Reordering::Reordering(const Instance& instance, Constructor constructor, std::uint64_t seed, std::vector<int> blame)
    : instance_(instance), constructor_(constructor), random_(seed), first_blame_(std::move(blame)) {}

// First fit can move a block into any hole, so the block that overflowed is the one to go earlier. A skyline
// overflows where it left holes lower down, so everything that is live there shares the blame.
void Reordering::assign_blame(Chain& chain, const Offsets& offsets, Height target) const {
  const auto overflows = [&](Index b) { return instance_.top_of(b, offsets[b]) > target; };
  const std::vector<Height> overflowing = sum_by_section(instance_, [&](Index b) { return overflows(b) ? 1 : 0; });
  std::vector<Height> overflowing_before(instance_.sections + 1);
  std::partial_sum(overflowing.begin(), overflowing.end(), overflowing_before.begin() + 1);
  const int bystander = constructor_ == Constructor::kSkyline ? kBystanderBlame : kFirstFitBystanderBlame;
  for (Index b = 0; b < instance_.size(); ++b) {
    int& blame = chain.blame[b];
    blame = std::min(blame * kBlameKeptInReordering / 256, kMostBlame);
    if (overflowing_before[instance_.blocks[b].last] == overflowing_before[instance_.blocks[b].first]) continue;
    blame += chain.random.below(overflows(b) ? kOverflowBlame : bystander);
  }
}

Ticks Reordering::rerun(Chain& chain, Height target, const Interrupt& interrupt) const {
  std::vector<int> priorities(instance_.size());
  for (Index b = 0; b < instance_.size(); ++b) {
    const Block& block = instance_.blocks[b];
    priorities[b] = log_of(block.width()) + log_of(block.size) * chain.size_weight / 16 + chain.blame[b];
  }
  const Construction made = construct(instance_, constructor_, rank_by_priority(priorities), interrupt);
  if (!made.offsets.empty()) {
    chain.found.offer(instance_, made.offsets);
    assign_blame(chain, made.offsets, target);
  }
  return made.ticks + Ticks{20} * instance_.size();
}

Ticks Reordering::improve(Standing& standing, const Turn& turn) {
  const int slots = constructors_at_once(instance_, turn);
  while (std::ssize(chains_) < slots) {
    chains_.push_back({Random(random_.next()), kLeastSizeWeight + random_.below(kSizeWeights), first_blame_});
    chains_.back().blame.resize(instance_.size());
  }
  std::vector<Ticks> spent(slots);
  const Height target = turn.must_fit ? turn.goal : turn.goal + (standing.peak - turn.goal) / 2;
  turn.scheduler.run_all(slots, turn.ticks_a_slot, [&](int slot) {
    Chain& chain = chains_[slot];
    chain.found = {.offsets = {}, .peak = standing.peak};
    while (spent[slot] < turn.ticks_a_slot && chain.found.peak > turn.goal && !turn.scheduler.interrupt().due()) {
      spent[slot] += rerun(chain, target, turn.scheduler.interrupt());
    }
  });
  for (int slot = 0; slot < slots; ++slot) {
    if (const Offsets found = std::move(chains_[slot].found.offsets); !found.empty()) standing.offer(instance_, found);
  }
  return std::reduce(spent.begin(), spent.end());
}

}  // namespace snugfit

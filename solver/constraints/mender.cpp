#include "solver/constraints/mender.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/tuning.h"

namespace snugfit {
namespace {

constexpr std::int64_t kBarred = std::int64_t{1} << 34;  // the price of what cannot be ejected
constexpr Ticks kTicksPerPoll = 50 * kMicrosecond;

Ticks sorting_cost(std::size_t entries) {
  constexpr std::size_t kMostPasses = 10;
  return static_cast<Ticks>(entries * std::min<std::size_t>(std::bit_width(entries), kMostPasses));
}

}  // namespace

Mended first_fit(const Conflicts& conflicts, const std::vector<Index>& order, Ticks most, const Interrupt& interrupt) {
  Mended made{conflicts.pins()};
  std::vector<Barrier> barriers;
  Bytes peak = conflicts.fixed_peak();
  bool stacking = false;
  Ticks next_poll = kTicksPerPoll;
  for (const Index leader : order) {
    const Conflicts::Item& item = conflicts.item(leader);
    if (made.ticks >= next_poll) {
      stacking = made.ticks > most || interrupt.due();
      next_poll = made.ticks + kTicksPerPoll;
    }
    Bytes offset = round_up(stacking ? peak : 0, item.alignment, item.phase);
    if (!stacking) {
      made.ticks += 50 + conflicts.list_barriers(leader, made.offsets, barriers);
      made.ticks += sorting_cost(barriers.size());
      sort_rising(barriers, &Barrier::from);
      for (auto next = barriers.begin(); next != barriers.end() && next->from <= offset; ++next) {
        if (next->to > offset) offset = round_up(next->to, item.alignment, item.phase);
      }
    }
    made.offsets[leader] = offset;
    peak = std::max(peak, offset + item.extent);
  }
  return made;
}

Mender::Mender(const Conflicts& conflicts, std::uint64_t seed) : conflicts_(conflicts), random_(seed) {}

void Mender::start_from(std::vector<Bytes> offsets, Bytes goal) {
  offsets_ = std::move(offsets);
  waiting_ = {};
  if (weights_.empty()) {
    weights_.resize(offsets_.size());
    for (const Index leader : conflicts_.movable()) weights_[leader] = conflicts_.item(leader).base_weight;
  }
  valid_peak_ = conflicts_.peak_of(offsets_);
  step_down(goal);
}

void Mender::eject(Index item) {
  offsets_[item] = kWaiting;
  waiting_.emplace(weights_[item], item);
}

void Mender::fade() {
  for (const Index leader : conflicts_.movable())
    weights_[leader] -= (weights_[leader] - conflicts_.item(leader).base_weight) / tuning::kMendFadeParts;
  spent_ += 3 * std::ssize(conflicts_.movable());
}

void Mender::step_down(Bytes goal) {
  const Bytes unit = conflicts_.unit();
  const Bytes gap = valid_peak_ - goal;
  const Bytes step = gap < goal / tuning::kMendLastStepParts ? gap : std::max<Bytes>(gap / tuning::kMendStepParts, 1);
  capacity_ = std::max((valid_peak_ - step) / unit, goal / unit) * unit;
  fade();
  for (const Index leader : conflicts_.movable()) {
    if (offsets_[leader] + conflicts_.item(leader).extent > capacity_) eject(leader);
  }
  spent_ += 10 * std::ssize(conflicts_.movable());
  patient_until_ = spent_ + spent_ / tuning::kMendPatienceParts + tuning::kMendPatience;
}

// The cheapest, give or take some noise. Among the free runs, the shortest.
Mender::Offer Mender::cheapest(const Conflicts::Item& item) {
  Offer best;
  std::int64_t least = kBarred;
  const auto weight_of = [&](Index other) { return other == kNone ? kBarred : std::int64_t{weights_[other]}; };
  const auto consider = [&](Bytes from, Bytes to, std::int64_t price) {
    if (price > std::max<std::int64_t>(least, 0)) return;
    const Bytes lowest = round_up(from, item.alignment, item.phase);
    if (lowest >= to) return;
    const std::uint64_t noise = random_.next();
    const std::int64_t score =
        price == 0 ? to - from - kSky : price + price * static_cast<std::int64_t>(noise % 128) / 1024;
    if (score >= least) return;
    least = score;
    best = {noise >> 63 != 0 ? round_up(to, item.alignment, item.phase) - item.alignment : lowest, price};
  };
  const std::size_t steps = sweep_.run(barriers_, capacity_ - item.extent + 1, weight_of, consider);
  spent_ += sorting_cost(steps) + 3 * static_cast<Ticks>(steps);
  return best;
}

// An item for which what cannot move leaves no place waits for a higher capacity.
void Mender::move() {
  const Index leader = waiting_.top().second;
  const Conflicts::Item& item = conflicts_.item(leader);
  spent_ += 150 + conflicts_.list_barriers(leader, offsets_, barriers_);
  const Offer offer = cheapest(item);
  if (offer.offset == kWaiting) {
    patient_until_ = 0;
    return;
  }
  waiting_.pop();
  offsets_[leader] = offer.offset;
  if (offer.price == 0) return;
  const std::int64_t grown = weights_[leader] + 1 + (item.base_weight + offer.price) / tuning::kMendGrowthParts;
  weights_[leader] = static_cast<Weight>(std::min<std::int64_t>(grown, kHeaviest));
  for (const auto [from, to, other] : barriers_) {
    if (from <= offer.offset && offer.offset < to && offsets_[other] != kWaiting) eject(other);
  }
  if (++moves_ % (tuning::kMendMovesPerFade * std::ssize(conflicts_.movable())) == 0) fade();
}

Mended Mender::run(Bytes goal, Ticks effort, const Interrupt& interrupt) {
  const Bytes unit = conflicts_.unit();
  const Ticks before = spent_;
  capacity_ = std::max(capacity_, goal / unit * unit);
  Mended made;
  for (Ticks next_poll = spent_; valid_peak_ > goal && spent_ - before < effort;) {
    if (spent_ >= next_poll) {
      if (interrupt.due()) break;
      next_poll = spent_ + kTicksPerPoll;
    }
    if (waiting_.empty()) {
      made.offsets = offsets_;
      valid_peak_ = conflicts_.peak_of(offsets_);
      step_down(goal);
      continue;
    }
    // A step that takes too long is halved.
    if (spent_ > patient_until_) {
      capacity_ += (valid_peak_ - capacity_) / unit / 2 * unit;
      patient_until_ = spent_ + spent_ / tuning::kMendPatienceParts + tuning::kMendPatience;
    }
    move();
  }
  made.ticks = spent_ - before;
  return made;
}

}  // namespace snugfit

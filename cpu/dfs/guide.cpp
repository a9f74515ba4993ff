#include "cpu/dfs/guide.h"

#include <algorithm>

#include "core/util/integer_math.h"

namespace snugfit {
namespace {

constexpr int kOne = 256;              // weights and blame are in fixed point; a failure adds this to its section
constexpr int kMostWeight = 1 << 22;   // weights and blame saturate here
constexpr int kExhaustionWeight = 85;  // added to a section whose branches have all failed
constexpr int kNeighbourWeight = 40;   // added to the sections on either side of a failure
constexpr int kBlamePerFailure = 30;   // added to each block that is open at a failure
constexpr int kWeightKept = 185;       // the share of a weight that survives a restart
constexpr int kBlameKept = 245;        // the share of blame that survives a restart

// Merit is a logarithm, so a bonus is a factor and a multiplier is a power. Powers are in sixteenths.
constexpr int kFollowBonus = 400;   // for the offset that the followed plan gives the block
constexpr int kNoise = 33;          // the most that chance adds
constexpr int kHeatPower = 8;       // of a section's weight
constexpr int kBlamePower = 11;     // of a block's blame
constexpr int kWidthPower = 18;     // of its width
constexpr int kLowSizePower = 9;    // of its size, on even restarts
constexpr int kHighSizePower = 13;  // and on odd ones, because neither suits every instance
constexpr int kAlignmentPower = 4;  // of its alignment: a block with few places to go should take one when it can
constexpr int kHintPower = 48;      // of its nearness to its hint
constexpr int kHintHalfLife = 2;    // in restarts: hints that do not lead to a plan soon only mislead

int log_of_one_plus(std::int32_t value) { return log_of(kOne + value) - log_of(kOne); }

}  // namespace

Guide::Guide(const SearchSpace& space, const Rules& rules, std::uint64_t seed)
    : space_(&space),
      rules_(rules),
      seed_(seed),
      weight_(space.instance.sections),
      heat_(space.instance.sections),
      blame_(space.instance.size()) {}

void Guide::warm(Section section, int amount) {
  weight_[section] = std::min(weight_[section] + amount, kMostWeight);
  heat_[section] = static_cast<Score>(log_of_one_plus(weight_[section]) * kHeatPower / 16);
}

void Guide::record_failure(Section section, const PartialPlan& plan) {
  if (!rules_.dynamic_ordering) return;
  warm(section, kOne);
  if (section > 0) warm(section - 1, kNeighbourWeight);
  if (section + 1 < space_->instance.sections) warm(section + 1, kNeighbourWeight);
  for (const Index block : space_->covering[section]) {
    blame_[block] = std::min<int>(blame_[block] + (plan.open(block) ? kBlamePerFailure : 0), kMostWeight);
  }
}

void Guide::record_exhaustion(Section section) {
  if (rules_.dynamic_ordering) warm(section, kExhaustionWeight);
}

void Guide::restart(SectionRange part) {
  ++restarts_;
  for (Section x = part.first; x < part.last; ++x) {
    if (weight_[x] != 0) warm(x, weight_[x] * kWeightKept / kOne - weight_[x]);
  }
  for (Index b = space_->first_block[part.first], end = space_->first_block[part.last]; b < end; ++b) {
    blame_[b] = blame_[b] * kBlameKept / kOne;
  }
}

// Nearness counts too, because one changed size shifts everything above it.
int Guide::hint_bonus(Index block, Height offset) const {
  const Height hint = space_->instance.hint[block];
  if (hint < 0) return 0;
  const int nearness = log_of(space_->largest_load + 1) - log_of(std::abs(hint - offset) + 1);
  return (kHintPower * nearness / 16) >> std::min<std::int64_t>(restarts_ / kHintHalfLife, 30);
}

int Guide::merit(Index block, Height offset) const {
  // Symmetric blocks get the same noise, so that it never favours an order that symmetry breaking forbids.
  const std::uint64_t noise = mix(seed_ + restarts_, space_->stack_group[block]);
  int merit = static_cast<int>(((noise >> 32) * kNoise) >> 32) + log_of_one_plus(blame_[block]) * kBlamePower / 16;
  if (rules_.static_ordering) {
    const Block& shape = space_->instance.blocks[block];
    merit += kWidthPower * log_of(shape.width()) / 16 +
             (restarts_ % 2 == 0 ? kLowSizePower : kHighSizePower) * log_of(shape.size) / 16;
    if (!space_->instance.alignment.empty()) merit += kAlignmentPower * log_of(space_->instance.alignment[block]) / 16;
  }
  if (!followed_.empty()) return merit + (followed_[block] == offset ? kFollowBonus : 0);
  return trusts_hints_ ? std::max(0, merit + hint_bonus(block, offset)) : merit;
}

}  // namespace snugfit

#include "cpu/dfs/guide.h"

#include <algorithm>

#include "core/tuning.h"
#include "core/util/integer_math.h"

namespace snugfit {
namespace {

constexpr int kOne = 256;             // weights and blame are in fixed point; a failure adds this to its section
constexpr int kMostWeight = 1 << 22;  // weights and blame saturate here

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
  heat_[section] = static_cast<Score>(log_of_one_plus(weight_[section]) * tuning::kDfsHeatPower / 16);
}

void Guide::record_failure(Section section, const PartialPlan& plan) {
  if (!rules_.dynamic_ordering) return;
  warm(section, kOne);
  if (section > 0) warm(section - 1, tuning::kDfsNeighbourWeight);
  if (section + 1 < space_->instance.sections) warm(section + 1, tuning::kDfsNeighbourWeight);
  for (const Index block : space_->covering[section]) {
    blame_[block] = std::min<int>(blame_[block] + (plan.open(block) ? tuning::kDfsBlamePerFailure : 0), kMostWeight);
  }
}

void Guide::record_exhaustion(Section section) {
  if (rules_.dynamic_ordering) warm(section, tuning::kDfsExhaustionWeight);
}

void Guide::restart(SectionRange part) {
  ++restarts_;
  for (Section x = part.first; x < part.last; ++x) {
    if (weight_[x] != 0) warm(x, weight_[x] * tuning::kDfsWeightKept / kOne - weight_[x]);
  }
  for (Index b = space_->first_block[part.first], end = space_->first_block[part.last]; b < end; ++b) {
    blame_[b] = blame_[b] * tuning::kDfsBlameKept / kOne;
  }
}

// Nearness counts too, because one changed size shifts everything above it.
int Guide::hint_bonus(Index block, Height offset) const {
  const Height hint = space_->instance.hint[block];
  if (hint < 0) return 0;
  const int nearness = log_of(space_->largest_load + 1) - log_of(std::abs(hint - offset) + 1);
  return (tuning::kDfsHintPower * nearness / 16) >> std::min<std::int64_t>(restarts_ / tuning::kDfsHintHalfLife, 30);
}

int Guide::merit(Index block, Height offset) const {
  // Symmetric blocks get the same noise, so that it never favours an order that symmetry breaking forbids.
  const std::uint64_t noise = mix(seed_ + restarts_, space_->stack_group[block]);
  int merit = static_cast<int>(((noise >> 32) * tuning::kDfsNoise) >> 32) +
              log_of_one_plus(blame_[block]) * tuning::kDfsBlamePower / 16;
  if (rules_.static_ordering) {
    const Block& shape = space_->instance.blocks[block];
    merit += tuning::kDfsWidthPower * log_of(shape.width()) / 16 +
             (restarts_ % 2 == 0 ? tuning::kDfsLowSizePower : tuning::kDfsHighSizePower) * log_of(shape.size) / 16;
    if (!space_->instance.alignment.empty())
      merit += tuning::kDfsAlignmentPower * log_of(space_->instance.alignment[block]) / 16;
  }
  if (!followed_.empty()) return merit + (followed_[block] == offset ? tuning::kDfsFollowBonus : 0);
  return trusts_hints_ ? std::max(0, merit + hint_bonus(block, offset)) : merit;
}

}  // namespace snugfit

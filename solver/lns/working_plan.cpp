#include "solver/lns/working_plan.h"

#include <algorithm>
#include <bit>
#include <queue>

namespace snugfit {
namespace {

constexpr std::size_t kBucket = 32;

// Capped, so that the sum over the most blocks that there can be does not overflow.
Height excess_of_block(const Instance& instance, Index block, Height offset, Height goal) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(goal))) - 30);
  const Height excess = instance.top_of(block, offset) - goal;
  return excess <= 0 ? 0 : std::min(((excess - 1) >> shift) + 1, Height{1} << 31);
}

}  // namespace

Height WorkingPlan::excess_of(const Instance& instance, const Offsets& offsets, Height goal) {
  Height excess = 0;
  for (Index b = 0; b < instance.size(); ++b) excess += excess_of_block(instance, b, offsets[b], goal);
  return excess;
}

WorkingPlan::WorkingPlan(const Instance& instance, Offsets offsets, Height goal)
    : instance_(instance),
      offsets_(std::move(offsets)),
      goal_(goal),
      excess_(excess_of(instance, offsets_, goal)),
      leaves_(std::bit_ceil(offsets_.size() / kBucket + 1)),
      highest_(2 * leaves_),
      unpublished_(leaves_) {
  for (std::size_t bucket = 0; bucket * kBucket < offsets_.size(); ++bucket) rescan(bucket);
}

void WorkingPlan::rescan(std::size_t bucket) {
  Highest highest;
  for (auto b = static_cast<Index>(bucket * kBucket); b < std::min<Index>((bucket + 1) * kBucket, instance_.size());
       ++b) {
    if (const Height top = instance_.top_of(b, offsets_[b]); top > highest.top) highest = {top, b};
  }
  std::size_t node = leaves_ + bucket;
  for (highest_[node] = highest; (node /= 2) > 0;) {
    highest_[node] = std::ranges::max(highest_[2 * node], highest_[2 * node + 1], {}, &Highest::top);
  }
}

std::vector<Index> WorkingPlan::highest_blocks(std::size_t count) const {
  std::vector<Index> blocks;
  std::priority_queue<std::pair<Height, std::size_t>> nodes;
  for (nodes.emplace(peak(), 1); !nodes.empty() && nodes.top().first > goal_ && blocks.size() < count;) {
    const std::size_t node = nodes.top().second;
    nodes.pop();
    if (node >= leaves_) {
      blocks.push_back(highest_[node].block);
    } else {
      for (const std::size_t child : {2 * node, 2 * node + 1}) nodes.emplace(highest_[child].top, child);
    }
  }
  return blocks;
}

void WorkingPlan::replace(const Subinstance& window, const Offsets& offsets) {
  for (std::size_t at = 0; at < offsets.size(); ++at) {
    const Index b = window.origin[at];
    excess_ += excess_of_block(instance_, b, offsets[at], goal_) - excess_of_block(instance_, b, offsets_[b], goal_);
  }
  window.scatter(offsets, offsets_);
  const auto [lowest, highest] = std::ranges::minmax(window.origin);
  for (std::size_t bucket = lowest / kBucket; bucket <= highest / kBucket; ++bucket) {
    rescan(bucket);
    if (!unpublished_[bucket]) unpublished_buckets_.push_back(bucket);
    unpublished_[bucket] = true;
  }
}

bool WorkingPlan::publish(Incumbent& incumbent) {
  if (peak() >= incumbent.peak) return false;
  // An incumbent's peak only falls, so if it is the one last published then so is its plan.
  if (incumbent.peak != published_peak_) incumbent.offsets = offsets_;
  for (const std::size_t bucket : unpublished_buckets_) {
    const std::size_t end = std::min((bucket + 1) * kBucket, offsets_.size());
    for (std::size_t b = bucket * kBucket; b < end; ++b) incumbent.offsets[b] = offsets_[b];
    unpublished_[bucket] = false;
  }
  unpublished_buckets_.clear();
  incumbent.peak = published_peak_ = peak();
  return true;
}

}  // namespace snugfit

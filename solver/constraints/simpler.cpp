#include "solver/constraints/simpler.h"

#include <algorithm>
#include <utility>

#include "core/lowering/bounds.h"

namespace snugfit {
namespace {

Problem boxes_of(const Problem& problem, const Lowered& lowered, bool pins_too) {
  const auto stays = [&](std::size_t buffer) {
    return !pins_too && lowered.anchors.pin_of(lowered.groups.leader_of(buffer)) != kNoOffset;
  };
  Problem boxes;
  boxes.lower = problem.lower;
  boxes.upper = problem.upper;
  boxes.size.resize(problem.buffers());
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const std::size_t box = stays(buffer) ? buffer : lowered.groups.leader_of(buffer);
    const Bytes shift = stays(buffer) ? 0 : lowered.groups.shift_of(buffer);
    boxes.lower[box] = std::min(boxes.lower[box], problem.lower[buffer]);
    boxes.upper[box] = std::max(boxes.upper[box], problem.upper[buffer]);
    boxes.size[box] = std::max(boxes.size[box], shift + problem.size[buffer]);
  }
  std::ranges::copy_if(problem.gaps, std::back_inserter(boxes.gaps), [&](const Gap& gap) { return stays(gap.buffer); });
  std::ranges::copy_if(problem.aliases, std::back_inserter(boxes.aliases),
                       [&](const Alias& alias) { return stays(alias.buffer); });
  return boxes;
}

}  // namespace

std::optional<Problem> simpler(const Problem& problem, const Lowered& lowered, const Instance& instance) {
  if (problem.has_clocks() || instance.blocks.empty()) return std::nullopt;
  if (!instance.sibling.empty() || !instance.hollow.empty()) {
    Problem boxes = boxes_of(problem, lowered, false);
    boxes.pools = problem.pools;
    boxes.pin = problem.pin;
    boxes.alignment = lowered.anchors.alignment;
    for (std::size_t buffer = 0; buffer < boxes.pin.size() && !boxes.alignment.empty(); ++buffer) {
      if (lowered.anchors.pin_of(lowered.groups.leader_of(buffer)) != kNoOffset) boxes.alignment[buffer] = 1;
    }
    // A gap cuts time into more sections, so those of pins stay only if their boxes would clash.
    std::vector<Gap> pinned_gaps = std::exchange(boxes.gaps, {});
    if (!pinned_gaps.empty() && lower(boxes).contradiction) boxes.gaps = std::move(pinned_gaps);
    return boxes;
  }
  const bool pins = std::ranges::count(problem.pin, kNoOffset) < std::ssize(problem.pin);
  const bool alignments =
      std::ranges::count(instance.alignment, instance.alignment_of(0)) < std::ssize(instance.alignment);
  if (!pins && !alignments) return std::nullopt;
  Problem plain = boxes_of(problem, lowered, true);
  const Bytes grain = grain_of(instance) * lowered.unit;
  for (Bytes& size : plain.size) size = round_up(size, grain);
  return plain;
}

}  // namespace snugfit

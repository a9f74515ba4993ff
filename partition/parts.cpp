#include "partition/parts.h"

#include <algorithm>
#include <numeric>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "partition/extract.h"

namespace snugfit {

std::vector<Instance> split_into_parts(Instance whole) {
  const std::vector<Index> crossing = crossing_items(whole);
  const std::vector<Index> first_block = first_blocks(whole);
  const Index least = std::max(tuning::kLeastBlocksPerPart, whole.size() / tuning::kMostParts);
  std::vector<Section> cuts{0};
  for (Section x = 1; x < whole.sections; ++x) {
    const Index smaller_side = std::min(first_block[x] - first_block[cuts.back()], whole.size() - first_block[x]);
    if (crossing[x] == 0 && smaller_side >= least) cuts.push_back(x);
  }
  cuts.push_back(whole.sections);

  std::vector<Instance> parts;
  if (cuts.size() == 2) {
    parts.push_back(std::move(whole));
    return parts;
  }
  std::vector<Index> members;
  for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
    const Section first = cuts[cut - 1];
    const Section last = cuts[cut];
    members.resize(first_block[last] - first_block[first]);
    std::iota(members.begin(), members.end(), first_block[first]);
    Instance& part = parts.emplace_back(extract(whole, members));
    part.sections = last - first;
    for (Block& block : part.blocks) block = {block.first - first, block.last - first, block.size};
    for (const auto& [from, to, low, high] : whole.obstacles) {
      if (from < last && to > first)
        part.obstacles.push_back({std::max(from, first) - first, std::min(to, last) - first, low, high});
    }
  }
  return parts;
}

}  // namespace snugfit

#include "partition/thin_cuts.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "core/lowering/sections.h"
#include "core/tuning.h"

namespace snugfit {

std::vector<Height> cut_weights(const Instance& instance) {
  std::vector<Height> weights(instance.sections + 1);
  for (const Block& block : instance.blocks) {
    weights[block.first + 1] += block.size;
    weights[block.last] -= block.size;
  }
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return weights;
}

std::vector<Section> thin_cuts(const Instance& instance, Height load) {
  const std::vector<Height> weights = cut_weights(instance);
  const std::vector<Index> first_block = first_blocks(instance);
  std::vector<Section> cuts;
  std::deque<Section> thinnest;  // a sliding-window minimum over the cuts near x
  Section ahead = 0;
  for (Section x = 0; x <= instance.sections; ++x) {
    for (; ahead <= instance.sections && first_block[ahead] <= first_block[x] + tuning::kThinCutBlocksAround; ++ahead) {
      while (!thinnest.empty() && weights[thinnest.back()] >= weights[ahead]) thinnest.pop_back();
      if (ahead > 0 && ahead < instance.sections) thinnest.push_back(ahead);
    }
    while (!thinnest.empty() && first_block[thinnest.front()] < first_block[x] - tuning::kThinCutBlocksAround)
      thinnest.pop_front();
    if (!thinnest.empty() && weights[x] == weights[thinnest.front()] && weights[x] <= load / tuning::kThinCutParts)
      cuts.push_back(x);
  }
  return cuts;
}

std::vector<Section> evenly_spaced_cuts(const Instance& instance, Index blocks) {
  const std::vector<Height> weights = cut_weights(instance);
  const std::vector<Index> first_block = first_blocks(instance);
  std::vector<Section> cuts{0};
  while (instance.size() - first_block[cuts.back()] > 2 * blocks) {
    const auto section_after = [&](Index count) {
      return std::ranges::lower_bound(first_block, first_block[cuts.back()] + count) - first_block.begin();
    };
    const auto thinnest = std::min_element(weights.begin() + section_after(blocks / 2),
                                           weights.begin() + section_after(blocks + blocks / 2) + 1);
    cuts.push_back(static_cast<Section>(thinnest - weights.begin()));
  }
  if (cuts.back() < instance.sections) cuts.push_back(instance.sections);
  return cuts;
}

std::vector<bool> crossers_of(const Instance& instance, const std::vector<Section>& cuts) {
  std::vector<Index> cuts_until(instance.sections + 1);
  for (const Section cut : cuts) cuts_until[cut] = 1;
  std::partial_sum(cuts_until.begin(), cuts_until.end(), cuts_until.begin());
  std::vector<bool> crosses(instance.size());
  instance.for_items([&](Index b) {
    const SectionRange hull = instance.hull_of(b);
    if (cuts_until[hull.last - 1] > cuts_until[hull.first])
      instance.for_item(b, [&](Index member) { crosses[member] = true; });
  });
  return crosses;
}

}  // namespace snugfit

#include "solver/peak/nucleus.h"

#include <algorithm>
#include <utility>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "cpu/greedy/first_fit.h"
#include "cpu/greedy/orders.h"

namespace snugfit {

const std::vector<Height>& Nucleus::loads() {
  if (loads_.empty()) loads_ = section_loads(instance_);
  return loads_;
}

Height Nucleus::load() { return std::ranges::max(loads()); }

const Order& Nucleus::by_area() {
  if (order_.empty()) order_ = rank_blocks(instance_, Ranking::kArea);
  return order_;
}

void Nucleus::start_from_sections_of(Height least_load) {
  hot_.resize(instance_.sections);
  std::ranges::transform(loads(), hot_.begin(), [&](Height load) { return load >= least_load ? 1 : 0; });
}

void Nucleus::heat_around(Index block) {
  const auto [first, last, size] = instance_.blocks[block];
  const auto fullest =
      static_cast<Section>(std::max_element(loads_.begin() + first, loads_.begin() + last) - loads_.begin());
  std::fill(hot_.begin() + std::max(0, fullest - tuning::kNucleusSectionsAround),
            hot_.begin() + std::min(instance_.sections, fullest + tuning::kNucleusSectionsAround + 1), 1);
}

std::vector<Height> Nucleus::hot_blocks() const { return max_by_block(instance_, hot_); }

std::vector<Index> Nucleus::with_largest(std::vector<Height> marked, std::int64_t more) {
  for (Index rank = 0; rank < instance_.size() && more > 0; ++rank)
    more -= 1 - std::exchange(marked[by_area()[rank]], 1);
  instance_.for_items([&](Index b) {
    Height any = 0;
    instance_.for_item(b, [&](Index block) { any |= marked[block]; });
    instance_.for_item(b, [&](Index block) { marked[block] = any; });
  });
  std::vector<Index> members;
  for (Index b = 0; b < instance_.size(); ++b) {
    if (marked[b] != 0) members.push_back(b);
  }
  return members;
}

Construction Nucleus::complete(const Offsets& kept, const Interrupt& interrupt) {
  return first_fit(instance_, by_area(), kept, interrupt);
}

Ticks Nucleus::heat_overflow(const Construction& plan, Height target) {
  Ticks ticks = 0;
  for (Index b = 0; b < instance_.size() && ticks < plan.ticks; ++b) {
    if (instance_.top_of(b, plan.offsets[b]) <= target) continue;
    heat_around(b);
    ticks += instance_.blocks[b].width();
  }
  return ticks;
}

}  // namespace snugfit

// Compresses time to sections, and reads sums and counts off them. The sections are the maximal cliques of the interval
// graph of lifetimes, in order of time. Each interval covers a run of them (Fulkerson and Gross, 1965), and two
// intervals meet exactly when their runs do, so nothing about conflicts is lost.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// Gives each block the sections of its interval [starts[i], ends[i]), and returns how many sections there are.
Section squeeze(std::span<const std::uint64_t> starts, std::span<const std::uint64_t> ends, std::span<Block> blocks);

// The indices of `blocks` in the order in which an instance keeps them.
[[nodiscard]] std::vector<Index> instance_order(std::span<const Block> blocks, Section sections);

// For each section, and for the end of time, the first block that starts there or later.
[[nodiscard]] std::vector<Index> first_blocks(const Instance& instance);

// For each section, the sum of `amount(i)` over the `spans[i]` that cover it.
template <class Span, class Amount>
[[nodiscard]] std::vector<Height> sum_over_spans(Section sections, const std::vector<Span>& spans, Amount amount) {
  std::vector<Height> sums(sections + 1);
  for (Index i = 0; i < std::ssize(spans); ++i) {
    const Height value = amount(i);
    sums[spans[i].first] += value;
    sums[spans[i].last] -= value;
  }
  for (Section x = 1; x < sections; ++x) sums[x] += sums[x - 1];
  sums.pop_back();
  return sums;
}

// For each section, the sum of `amount(block)` over the blocks that cover it.
template <class Amount>
[[nodiscard]] std::vector<Height> sum_by_section(const Instance& instance, Amount amount) {
  return sum_over_spans(instance.sections, instance.blocks, amount);
}

// For each section, the bytes that blocks and obstacles hold there.
[[nodiscard]] std::vector<Height> section_loads(const Instance& instance);

[[nodiscard]] std::int64_t total_width(const Instance& instance);

// The mean size of a section's clique, in blocks, and at least one.
[[nodiscard]] Index mean_crowd(const Instance& instance);

// For each block, the sections from its item's first to its last.
[[nodiscard]] std::vector<SectionRange> item_hulls(const Instance& instance);

// For each section, how many items are live both before it and in it or later.
[[nodiscard]] std::vector<Index> crossing_items(const Instance& instance);

}  // namespace snugfit

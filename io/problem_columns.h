// Filling a problem's columns one buffer at a time, and reading them back.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/alignment.h"
#include "core/problem.h"
#include "core/rectangles.h"
#include "core/util/merge_touching.h"

namespace snugfit {

struct Interval {
  Time lower = 0;
  Time upper = 0;
};

inline void reserve_buffers(Problem& problem, std::size_t buffers) {
  for (auto* column : {&problem.lower, &problem.upper, &problem.size}) column->reserve(buffers);
  for (auto* times : {&problem.clocks.lower, &problem.clocks.upper}) times->reserve(buffers * problem.clocks.streams);
}

// An optional column stays empty until a buffer uses it.
template <class Value>
void append_optional(std::vector<Value>& column, std::size_t buffer, std::type_identity_t<Value> value,
                     std::type_identity_t<Value> unused) {
  if (value == unused && column.empty()) return;
  column.resize(buffer, unused);
  column.push_back(value);
}

// The buffer's own, with those of all the pools that it allows. Throws InvalidProblem past the limit on bytes.
[[nodiscard]] inline Bytes alignment_in_all_pools(const Problem& problem, std::size_t buffer) {
  Bytes alignment = problem.alignment_of(buffer);
  for (const PoolIndex pool : problem.pools_of(buffer)) {
    alignment = common_alignment(alignment, problem.pool(pool).alignment);
  }
  return alignment;
}

[[nodiscard]] inline std::vector<ByteRange> union_of(std::vector<ByteRange> ranges) {
  merge_touching<&ByteRange::begin, &ByteRange::end>(ranges);
  return ranges;
}

[[nodiscard]] inline std::vector<bool> exclusive_flags(const Problem& problem) {
  std::vector<bool> flags(problem.buffers());
  for (const std::size_t buffer : problem.exclusive) flags[buffer] = true;
  return flags;
}

[[nodiscard]] inline Names operator_names(const Graph& graph) {
  Names names;
  for (std::size_t step = 0; step < graph.operators.size(); ++step) names.push_back(graph.name_of(step));
  return names;
}

// The first buffer that has bytes and an empty plain lifetime.
[[nodiscard]] inline std::optional<std::size_t> first_never_live(const Problem& problem) {
  for (std::size_t buffer = 0; buffer < problem.lower.size(); ++buffer) {
    if (problem.lower[buffer] == problem.upper[buffer] && problem.size[buffer] > 0) return buffer;
  }
  return std::nullopt;
}

inline void sort_gaps(std::span<Gap> gaps) {
  std::ranges::sort(gaps, {}, [](const Gap& gap) { return std::tie(gap.lower, gap.upper, gap.low, gap.high); });
}

// The next buffer lives for the union of the intervals, of which there is at least one. Sorts them.
inline void append_lifetime(Problem& problem, std::span<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::lower);
  Time end = intervals[0].lower;
  for (const auto [lower, upper] : intervals) {
    if (lower > end) problem.gaps.push_back({problem.lower.size(), end, lower});
    end = std::max(end, upper);
  }
  problem.lower.push_back(intervals[0].lower);
  problem.upper.push_back(end);
}

// When the buffer holds anything.
[[nodiscard]] inline std::vector<Interval> live_intervals(const Problem& problem, std::size_t buffer) {
  std::vector<Interval> intervals;
  for_each_rectangle(problem, buffer, [&intervals](const Rectangle& held) {
    if (intervals.empty() || intervals.back().upper < held.lower) intervals.push_back({held.lower});
    intervals.back().upper = held.upper;
  });
  return intervals;
}

}  // namespace snugfit

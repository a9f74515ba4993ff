#include "cpu/greedy/sequential.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "core/alignment.h"
#include "core/util/integer_math.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

Bytes alignment_in_pool(const Problem& problem, std::size_t buffer) {
  return common_alignment(problem.alignment_of(buffer), problem.pool(0).alignment);
}

// The free ranges of an arena that grows when none fits, and never shrinks.
class Holes {
 public:
  Bytes take(Bytes size, Bytes alignment) {
    const Bytes begin = best_fit(size, alignment).value_or(top_of_taken());
    const Bytes offset = round_up(begin, alignment);
    const Bytes end = remove(begin);
    add(begin, offset);
    add(offset + size, end);
    arena_end_ = std::max(arena_end_, offset + size);
    return offset;
  }

  void release(Bytes begin, Bytes end) {
    begin = begin_of_hole_until(begin);
    remove(begin);
    add(begin, remove(end));
  }

 private:
  // Ties go to the lowest hole.
  [[nodiscard]] std::optional<Bytes> best_fit(Bytes size, Bytes alignment) const {
    std::optional<std::pair<Bytes, Bytes>> best;  // the room once aligned, and the hole's begin
    for (auto next = by_size_.lower_bound({size, 0}); next != by_size_.end(); ++next) {
      const auto [hole, begin] = *next;
      if (best && std::pair(hole - (alignment - 1), begin) > *best) break;
      const std::pair fit(begin + hole - round_up(begin, alignment), begin);
      if (fit.first >= size && (!best || fit < *best)) best = fit;
    }
    return best ? std::optional(best->second) : std::nullopt;
  }

  [[nodiscard]] Bytes top_of_taken() const { return begin_of_hole_until(arena_end_); }

  // `end` itself if no hole ends there.
  [[nodiscard]] Bytes begin_of_hole_until(Bytes end) const {
    const auto above = end_of_.lower_bound(end);
    return above != end_of_.begin() && std::prev(above)->second == end ? std::prev(above)->first : end;
  }

  void add(Bytes begin, Bytes end) {
    if (begin >= end) return;
    end_of_.emplace(begin, end);
    by_size_.emplace(end - begin, begin);
  }

  // Returns the hole's end, or `begin` itself if no hole begins there.
  Bytes remove(Bytes begin) {
    const auto hole = end_of_.extract(begin);
    if (!hole) return begin;
    by_size_.erase({hole.mapped() - begin, begin});
    return hole.mapped();
  }

  std::map<Bytes, Bytes> end_of_;
  std::set<std::pair<Bytes, Bytes>> by_size_;  // size and begin
  Bytes arena_end_ = 0;
};

}  // namespace

std::optional<std::vector<Bytes>> place_end_to_end(const Problem& problem) {
  std::vector<Bytes> offsets(problem.buffers());
  Bytes end = 0;
  for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) {
    offsets[buffer] = round_up(end, alignment_in_pool(problem, buffer));
    end = offsets[buffer] + problem.size[buffer];
    if (end > kMaxTotalBytes) return std::nullopt;
  }
  return offsets;
}

std::optional<std::vector<Bytes>> place_best_fit_in_time_order(const Problem& problem) {
  const std::size_t count = problem.buffers();
  const auto lifetime = [&](std::size_t buffer) { return std::pair(problem.lower[buffer], problem.upper[buffer]); };
  std::vector<Bytes> offsets(count);
  Holes holes;
  for (const std::uint32_t event : events_in_order(count, lifetime)) {
    const std::size_t buffer = event < count ? event : event - count;
    const Bytes size = problem.size[buffer];
    if (size == 0 || problem.lower[buffer] == problem.upper[buffer]) continue;
    if (event < count) {
      holes.release(offsets[buffer], offsets[buffer] + size);
    } else {
      offsets[buffer] = holes.take(size, alignment_in_pool(problem, buffer));
      if (offsets[buffer] + size > kMaxTotalBytes) return std::nullopt;
    }
  }
  return offsets;
}

}  // namespace snugfit

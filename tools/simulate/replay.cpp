#include "tools/simulate/replay.h"

#include <numeric>

#include "core/lowering/instance.h"
#include "core/util/sort.h"

namespace snugfit {

Trace::Trace(const Problem& problem, Bytes granule)
    : problem_(problem),
      granule_(problem.alignment.empty() ? granule : 0),
      events_(events_in_order(problem.buffers(),
                              [&](std::size_t at) { return std::pair(problem.lower[at], problem.upper[at]); })) {
  for (const Bytes alignment : problem.alignment) granule_ = std::gcd(granule_, round_up(alignment, granule));
  std::erase_if(events_, [&](std::uint32_t event) {
    const std::size_t buffer = event < problem.buffers() ? event : event - problem.buffers();
    return problem.size[buffer] == 0 || problem.lower[buffer] == problem.upper[buffer];
  });
  Bytes live = 0;
  for (const std::uint32_t event : events_) {
    live += event < problem.buffers() ? -problem.size[event] : problem.size[event - problem.buffers()];
    load_ = std::max(load_, live);
  }
}

Request Trace::request_of(std::size_t buffer) const {
  return {round_up(problem_.size[buffer], granule_), round_up(problem_.alignment_of(buffer), granule_), granule_};
}

Trace::Played Trace::play(Allocator& allocator, std::optional<Time> until) const {
  const std::size_t count = problem_.buffers();
  const auto is_later = [&](std::uint32_t event) {
    if (!until) return event < count;
    return (event < count ? problem_.upper[event] : problem_.lower[event - count]) > *until;
  };
  const auto end = std::find_if_not(events_.rbegin(), events_.rend(), is_later).base();
  Played played{std::vector<Grant>(count)};
  for (const std::uint32_t event : std::span(events_.begin(), end)) {
    if (event >= count) {
      const Bytes peak = allocator.peak();
      played.grants[event - count] = allocator.allocate(request_of(event - count)).value_or(Grant{});
      if (allocator.peak() > peak) played.peak_time = problem_.lower[event - count];
    } else if (played.grants[event].offset != kNoOffset) {
      allocator.release(played.grants[event]);
    }
  }
  return played;
}

Replay Trace::replay(const AllocatorKind& kind, std::optional<Bytes> capacity) const {
  std::unique_ptr<Allocator> allocator = kind.make(capacity.value_or(kUnlimited));
  auto [grants, peak_time] = play(*allocator);
  Replay result{allocator->peak(), load_, {}, events_.size() / 2, events_.size() / 2, allocator->moved()};
  for (const Grant& grant : grants) result.failures -= grant.offset == kNoOffset ? 0 : 1;

  // Blocks that have moved are found by playing again, as far as the peak.
  if (result.moved > 0) {
    allocator = kind.make(capacity.value_or(kUnlimited));
    grants = play(*allocator, peak_time).grants;
  }
  Layout layout{{}, {}, result.peak, capacity};
  for (std::size_t buffer = 0; buffer < grants.size(); ++buffer) {
    const Grant& grant = grants[buffer];
    const bool live = problem_.lower[buffer] <= peak_time && peak_time < problem_.upper[buffer];
    if (!live || grant.offset == kNoOffset) continue;
    const Bytes offset = result.moved > 0 ? allocator->offset_of(grant) : grant.offset;
    layout.holdings.push_back({buffer, problem_.lower[buffer], problem_.upper[buffer], offset,
                               offset + problem_.size[buffer], offset + grant.size});
  }
  result.at_peak = snapshot_of(layout, peak_time).usage;
  return result;
}

}  // namespace snugfit

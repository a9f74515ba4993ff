#include "tools/metrics/timeline.h"

#include <optional>
#include <utility>

#include "core/util/sort.h"
#include "tools/metrics/coverage.h"

namespace snugfit {
namespace {

// The arena's usage while the holdings of one stretch of time start and end.
class UsageTracker {
 public:
  // The first `present` of the members are live already.
  UsageTracker(const Layout& layout, std::span<const std::uint32_t> members, std::size_t present)
      : arena_(layout.arena()),
        reserved_ranges_(layout.reserved.size()),
        reserved_(total_of(layout.reserved)),
        live_(live_ranges(layout, members), present, arena_) {
    const auto padded = [&](std::uint32_t at) { return layout.holdings[at].padded_high > layout.holdings[at].high; };
    if (layout.reserved.empty() && std::ranges::none_of(members, padded)) return;
    std::vector<ByteRange> ranges = layout.reserved;
    for (const std::uint32_t at : members) ranges.push_back(layout.padded_range(at));
    taken_.emplace(ranges, reserved_ranges_ + present, arena_);
  }

  void change(std::size_t member, int step) {
    live_.change(member, step);
    if (taken_) taken_->change(reserved_ranges_ + member, step);
  }

  [[nodiscard]] Usage usage_at(Time time) const {
    const Coverage& all = taken_ ? *taken_ : live_;
    return {.time = time,
            .live = arena_ - live_.free(),
            .padding = std::max<Bytes>(0, live_.free() - all.free() - reserved_),
            .free = all.free(),
            .largest_free = all.largest_free(),
            .top = arena_ - live_.free_at_top()};
  }

 private:
  static std::vector<ByteRange> live_ranges(const Layout& layout, std::span<const std::uint32_t> members) {
    std::vector<ByteRange> ranges;
    ranges.reserve(members.size());
    for (const std::uint32_t at : members) ranges.push_back({layout.holdings[at].low, layout.holdings[at].high});
    return ranges;
  }

  Bytes arena_;
  std::size_t reserved_ranges_;
  Bytes reserved_;
  Coverage live_;
  std::optional<Coverage> taken_;  // with padding and reserved ranges, if there are any
};

}  // namespace

// Each run of events gets a tracker of its own, so the trees are sized by what is live and not by the whole plan.
std::vector<Usage> timeline_of(const Layout& layout) {
  constexpr std::size_t kLeastRun = 128;
  const std::vector<Holding>& holdings = layout.holdings;
  const std::size_t count = holdings.size();
  const std::vector<std::uint32_t> events =
      events_in_order(count, [&](std::size_t at) { return std::pair(holdings[at].lower, holdings[at].upper); });
  std::vector<Usage> timeline;
  timeline.reserve(events.size());
  std::vector<std::uint32_t> members;
  std::vector<std::uint32_t> member_index(count);
  std::vector<bool> ended(count);
  for (std::span<const std::uint32_t> rest = events; !rest.empty();) {
    const std::size_t present = members.size();
    const auto run = rest.first(std::min(rest.size(), kLeastRun + 2 * (present + layout.reserved.size())));
    rest = rest.subspan(run.size());
    for (const std::uint32_t event : run) {
      if (event >= count) members.push_back(static_cast<std::uint32_t>(event - count));
    }
    for (std::uint32_t place = 0; place < members.size(); ++place) member_index[members[place]] = place;

    UsageTracker tracker(layout, members, present);
    for (const std::uint32_t event : run) {
      const bool starts = event >= count;
      const std::size_t at = starts ? event - count : event;
      tracker.change(member_index[at], starts ? +1 : -1);
      ended[at] = !starts;
      const Time time = starts ? holdings[at].lower : holdings[at].upper;
      if (!timeline.empty() && timeline.back().time == time) timeline.pop_back();
      timeline.push_back(tracker.usage_at(time));
    }
    std::erase_if(members, [&](std::uint32_t at) { return ended[at]; });
  }
  return timeline;
}

std::vector<Usage> thin_out(std::span<const Usage> timeline, std::size_t count) {
  std::vector<Usage> kept;
  const std::size_t runs = std::min(count, timeline.size());
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t first = run * timeline.size() / runs;
    const std::size_t last = (run + 1) * timeline.size() / runs;
    kept.push_back(*std::ranges::max_element(timeline.subspan(first, last - first), {}, &Usage::live));
  }
  return kept;
}

}  // namespace snugfit

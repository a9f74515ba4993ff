// A moment of some run is a closure of the clocks: those that have been reached. Each buffer adds its size at its lower
// clock, and takes it away at its upper clock, so the heaviest closure gives the heaviest antichain of buffers.

#include <algorithm>
#include <numeric>

#include "core/lowering/clique/closure.h"
#include "core/lowering/clique/moment.h"
#include "core/lowering/clique/searches.h"
#include "core/util/sort.h"

namespace snugfit::clique {
namespace {

class Antichain {
 public:
  Antichain(const Sharing& sharing, Padding padding)
      : sharing_(sharing), problem_(sharing.problem), padding_(padding), point_of_(2 * problem_.buffers()) {
    find_points();
    for (Index buffer = 0; buffer < std::ssize(problem_.size); ++buffer) {
      if (!sharing.exclusive(buffer)) weigh(lower_event(buffer), upper_event(buffer), whole(buffer).bytes());
    }
    if (sharing.any()) discount_overlaps();
  }

  bool improve(Meter& meter, Clique& best) const {
    const Closure closure = heaviest_closure(points_, meter);
    std::vector<Held> live;
    Time time = std::numeric_limits<Time>::min();
    for (Index buffer = 0; buffer < std::ssize(problem_.size); ++buffer) {
      const bool inside =
          closure.contains(point_of_[lower_event(buffer)]) && !closure.contains(point_of_[upper_event(buffer)]);
      if (problem_.size[buffer] == 0 || !(inside || sharing_.exclusive(buffer))) continue;
      live.push_back(whole(buffer));
      time = std::max(time, sharing_.lower_of(buffer));
    }
    const Subset found = MomentSearch(sharing_, meter).heaviest(live, sharing_.pairs);
    Bytes spare = 0;
    for (const Index buffer : found.members) spare = std::max(spare, padding_.after(problem_.size[buffer]));
    if (found.bytes - spare > best.bytes) {
      best = {.bytes = found.bytes - spare, .buffers = {found.members.begin(), found.members.end()}, .time = time};
    }
    return closure.heaviest;
  }

 private:
  using Event = std::uint32_t;

  static Event lower_event(Index buffer) { return 2 * buffer; }
  static Event upper_event(Index buffer) { return 2 * buffer + 1; }
  [[nodiscard]] std::span<const Time> clock_of(Event event) const {
    return event % 2 == 0 ? problem_.clocks.lower_of(event / 2) : problem_.clocks.upper_of(event / 2);
  }
  [[nodiscard]] Held whole(Index buffer) const { return padding_.padded({buffer, 0, problem_.size[buffer]}); }

  void find_points() {
    std::vector<std::uint64_t> sums(point_of_.size());
    for (Event event = 0; event < sums.size(); ++event) {
      sums[event] = signed_key(std::reduce(clock_of(event).begin(), clock_of(event).end()));
    }
    std::vector<Event> events = sorted_order(sums);
    points_.streams = problem_.clocks.streams;
    for (auto next = events.begin(); next != events.end();) {
      const auto end = std::find_if(next, events.end(), [&](Event event) { return sums[event] != sums[*next]; });
      std::sort(next, end,
                [&](Event a, Event b) { return std::ranges::lexicographical_compare(clock_of(a), clock_of(b)); });
      for (; next != end; ++next) {
        const std::span<const Time> clock = clock_of(*next);
        if (points_.size() == 0 || !at_most(clock, points_[points_.size() - 1])) {
          points_.entries.insert(points_.entries.end(), clock.begin(), clock.end());
          points_.weights.push_back(0);
        }
        point_of_[*next] = points_.size() - 1;
      }
    }
  }

  void weigh(Event from, Event until, Bytes bytes) {
    points_.weights[point_of_[from]] += bytes;
    points_.weights[point_of_[until]] -= bytes;
  }

  // Steers the closure away from moments that sharing makes lighter than they seem: two buffers weigh less from the
  // later start to the earlier end. Each start and each end serves once, so this is exact for operators that work in
  // place.
  void discount_overlaps() {
    std::vector<std::pair<Bytes, Leeway>> overlaps;
    overlaps.reserve(sharing_.pairs.size() + problem_.aliases.size());
    for (const Leeway& pair : sharing_.pairs)
      overlaps.emplace_back(pair.overlap(whole(pair.buffer), whole(pair.other)), pair);
    for (const Alias& alias : problem_.aliases) {
      const Leeway pair{static_cast<Index>(alias.buffer), static_cast<Index>(alias.base)};
      if (sharing_.exclusive(pair.buffer) || sharing_.exclusive(pair.other)) continue;
      if (sharing_.live_together(pair.buffer, pair.other))
        overlaps.emplace_back(pair.overlap(whole(pair.buffer), whole(pair.other)), pair);
    }
    sort_by(overlaps, [](const auto& overlap) { return -overlap.first; });
    std::vector<bool> used(point_of_.size());
    const auto earlier = [&](Event a, Event b) { return point_of_[a] < point_of_[b]; };
    for (const auto& [bytes, pair] : overlaps) {
      const Event from = std::max(lower_event(pair.buffer), lower_event(pair.other), earlier);
      const Event until = std::min(upper_event(pair.buffer), upper_event(pair.other), earlier);
      if (used[from] || used[until] || !at_most(clock_of(from), clock_of(until))) continue;
      used[from] = used[until] = true;
      weigh(from, until, -bytes);
    }
  }

  const Sharing& sharing_;
  const Problem& problem_;
  Padding padding_;
  Points points_;
  std::vector<Index> point_of_;  // by event
};

}  // namespace

bool find_antichain(const Sharing& sharing, Padding padding, Meter& meter, Clique& best) {
  return meter.left > 0 && Antichain(sharing, padding).improve(meter, best);
}

}  // namespace snugfit::clique

#include "tools/generate/streams.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/util/sort.h"

namespace snugfit {
namespace {

constexpr std::size_t kStreams = 4;
using Clock = std::array<Time, kStreams>;

// When each range of addresses was last given up.
class Releases {
 public:
  void wait_for(ByteRange bytes, Clock& clock) const {
    for (auto range = std::prev(from_.upper_bound(bytes.begin)); range != from_.end() && range->first < bytes.end;
         ++range) {
      std::ranges::transform(clock, range->second, clock.begin(), std::ranges::max);
    }
  }

  void release(ByteRange bytes, const Clock& clock) {
    const auto above = from_.try_emplace(bytes.end, std::prev(from_.upper_bound(bytes.end))->second).first;
    from_.erase(from_.lower_bound(bytes.begin), above);
    from_[bytes.begin] = clock;
  }

 private:
  std::map<Bytes, Clock> from_{{0, {}}};
};

}  // namespace

void spread_over_streams(Generated& made, Random& random) {
  Problem& problem = made.problem;
  const std::size_t buffers = problem.buffers();
  problem.clocks = {kStreams, std::vector<Time>(kStreams * buffers), std::vector<Time>(kStreams * buffers)};
  // Most of a stream's buffers lie in one part of the witness. Otherwise nearly every start would be a wait.
  const Bytes part = std::ranges::max(made.witness) / Bytes{kStreams} + 1;
  std::array<Clock, kStreams> now{};
  Releases releases;
  const auto lifetime = [&](std::size_t buffer) { return std::pair(problem.lower[buffer], problem.upper[buffer]); };
  for (const std::size_t event : events_in_order(buffers, lifetime)) {
    const bool starts = event >= buffers;
    const std::size_t buffer = starts ? event - buffers : event;
    const ByteRange bytes{made.witness[buffer], made.witness[buffer] + problem.size[buffer]};
    const std::size_t stream =
        random.below(8) == 0 ? random.below(kStreams) : static_cast<std::size_t>(bytes.begin / part);
    Clock& clock = now[stream];
    releases.wait_for(bytes, clock);
    if (!starts) {
      std::ranges::transform(clock, problem.clocks.lower_of(buffer), clock.begin(), std::ranges::max);
      ++clock[stream];
      releases.release(bytes, clock);
    }
    std::ranges::copy(clock, &(starts ? problem.clocks.lower : problem.clocks.upper)[kStreams * buffer]);
  }
  problem.lower.clear();
  problem.upper.clear();
}

}  // namespace snugfit

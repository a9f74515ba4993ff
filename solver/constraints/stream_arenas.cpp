#include "solver/constraints/stream_arenas.h"

#include <algorithm>
#include <numeric>

#include "core/subproblem.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

// Clocks do not say which stream a buffer runs on. But a stream's own entry advances all the time, and what the others
// know of it seldom does. So of the entries that advance during its life, this takes the one whose start the fewest
// buffers have in common. A wrong guess costs only bytes.
std::vector<std::size_t> likely_streams(const Problem& problem) {
  const Clocks& clocks = problem.clocks;
  std::vector<std::size_t> streams(problem.buffers());
  std::vector<std::ptrdiff_t> fewest(problem.buffers(), std::ssize(streams) + 1);
  std::vector<std::size_t> order(problem.buffers());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t stream = 0; stream < clocks.streams; ++stream) {
    const auto start = [&](std::size_t buffer) { return clocks.lower_of(buffer)[stream]; };
    sort_by(order, start);
    for (auto next = order.begin(); next != order.end();) {
      const auto alike = std::ranges::equal_range(next, order.end(), start(*next), {}, start);
      for (const std::size_t buffer : alike) {
        if (clocks.upper_of(buffer)[stream] == start(buffer) || std::ssize(alike) >= fewest[buffer]) continue;
        fewest[buffer] = std::ssize(alike);
        streams[buffer] = stream;
      }
      next = alike.end();
    }
  }
  return streams;
}

}  // namespace

// The arenas lie above all that is pinned or reserved.
void plan_stream_arenas(PoolState& pool, Budget& budget) {
  const Problem& problem = pool.problem();
  const Lowered& whole = pool.lowered();
  const std::vector<std::size_t> streams = likely_streams(problem);
  std::vector<std::vector<std::size_t>> members(problem.clocks.streams);
  std::vector<Bytes> plan(problem.buffers());
  Bytes base = 0;
  for (const ByteRange& range : problem.pool(0).reserved) base = std::max(base, range.end);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const Index leader = whole.groups.leader_of(buffer);
    if (whole.anchors.pin_of(leader) == kNoOffset) {
      members[streams[leader]].push_back(buffer);
    } else {
      base = std::max(base, lowest_end(problem, whole, buffer));
      plan[buffer] = lowest_end(problem, whole, buffer) - problem.size[buffer];
    }
  }
  budget.spend_on_lowering(problem);
  for (std::size_t stream = 0; stream < members.size(); ++stream) {
    Problem part = pool_problem(problem, members[stream], 0);
    Pool& arena = part.pools[0];
    if (arena.base > kSky - base) return;
    arena = {.base = arena.base + base, .alignment = arena.alignment};
    part.hint.clear();
    Lowered lowered = lower(part);
    Job job;
    job.least_peak = lowered.fixed_peak;
    job.capacity = (pool.peak() - 1 - base) / lowered.unit;
    const Incumbent found =
        budget.share(static_cast<int>(members.size() - stream)).solve(std::move(lowered.instance), job).incumbent;
    if (found.peak > job.capacity) return;
    const std::vector<Bytes> offsets = lift(part, lowered, found.offsets);
    for (std::size_t at = 0; at < offsets.size(); ++at) plan[members[stream][at]] = base + offsets[at];
    base += found.peak * lowered.unit;
  }
  pool.adopt_if_lower(std::move(plan));
}

}  // namespace snugfit

#include "core/checker.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/check/checker_clocks.h"
#include "core/check/checker_order.h"
#include "core/check/checker_sweep.h"
#include "core/graph.h"

namespace snugfit {
namespace {

using checking::Fault;
using checking::PlanView;
using std::to_string;

constexpr Bytes kLargest = std::numeric_limits<Bytes>::max();

// For a second term that is not negative.
Bytes saturating_sum(Bytes a, Bytes b) { return a > kLargest - b ? kLargest : a + b; }

std::string at_offset(const PlanView& plan, std::size_t buffer) {
  const Problem& problem = plan.problem;
  return "buffer " + problem.quoted_name_of(buffer) + " at offset " + to_string(plan.offsets[buffer]) +
         (problem.pool_count() > 1 ? " in pool '" + problem.pool(plan.pool_of(buffer)).name + "' " : " ");
}

std::string both(const Problem& problem, std::size_t a, std::size_t b) {
  return "buffers " + problem.quoted_name_of(a) + " and " + problem.quoted_name_of(b);
}

Fault shape_fault(const Problem& problem, std::span<const Bytes> offsets, std::span<const PoolIndex> pools) {
  const std::string for_buffers = " for " + to_string(problem.buffers()) + " buffers";
  if (offsets.size() != problem.buffers()) return "there are " + to_string(offsets.size()) + " offsets" + for_buffers;
  if (!pools.empty() && pools.size() != problem.buffers()) {
    return "there are " + to_string(pools.size()) + " pools" + for_buffers;
  }
  for (std::size_t buffer = 0; buffer < pools.size(); ++buffer) {
    if (std::ranges::count(problem.pools_of(buffer), pools[buffer]) == 0) {
      return "buffer " + problem.quoted_name_of(buffer) + " is in a pool that it does not allow";
    }
  }
  return std::nullopt;
}

// What is wrong with one buffer's offset, whatever the others are.
Fault placement_fault(const Problem& problem, std::size_t buffer, Bytes offset, const Pool& pool) {
  const Bytes pin = problem.pin_of(buffer);
  if (offset < 0) return "is at a negative address";
  if (offset > kLargest - problem.size[buffer]) return "ends past the largest 64-bit address";
  if (pin != kNoOffset && offset != pin) return "is not at its pinned offset " + to_string(pin);
  const std::uint64_t address = static_cast<std::uint64_t>(pool.base) + static_cast<std::uint64_t>(offset);
  for (const Bytes alignment : {problem.alignment_of(buffer), pool.alignment}) {
    if (alignment == 1 || address % static_cast<std::uint64_t>(alignment) == 0) continue;
    return "is not aligned to " + to_string(alignment) + (pool.base == 0 ? "" : " at address " + to_string(address));
  }
  return std::nullopt;
}

void check_placements(const PlanView& plan, CheckResult& result) {
  const Problem& problem = plan.problem;
  const Pool* const pools = &problem.pool(0);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const PoolIndex pool = plan.pool_of(buffer);
    const Bytes offset = plan.offsets[buffer];
    result.pool_peaks[pool] = std::max(result.pool_peaks[pool], saturating_sum(offset, problem.size[buffer]));
    if (result.fault) continue;
    if (const Fault fault = placement_fault(problem, buffer, offset, pools[pool])) {
      result.fault = at_offset(plan, buffer) + *fault;
    }
  }
}

bool touch(const PlanView& plan, std::size_t a, std::size_t b) {
  const Bytes end = std::min(plan.offsets[a] + plan.problem.size[a], plan.offsets[b] + plan.problem.size[b]);
  return plan.pool_of(a) == plan.pool_of(b) && std::max(plan.offsets[a], plan.offsets[b]) < end;
}

Fault pair_fault(const PlanView& plan) {
  const Problem& problem = plan.problem;
  for (const auto [buffer, base, displacement] : problem.aliases) {
    if (plan.pool_of(buffer) == plan.pool_of(base) && plan.offsets[buffer] - plan.offsets[base] == displacement)
      continue;
    return at_offset(plan, buffer) + "is not " + to_string(displacement) + " bytes into " +
           problem.quoted_name_of(base) + ", whose alias it is";
  }
  for (const auto [a, b] : problem.separations) {
    if (touch(plan, a, b)) return both(problem, a, b) + " share bytes, but are separated";
  }
  return std::nullopt;
}

// Bytes that are closed for all time, by a reserved range or by an exclusive buffer, or that a buffer ever uses.
struct Claim {
  static constexpr std::size_t kReserved = -1;

  Bytes begin = 0;
  Bytes end = 0;
  std::size_t buffer = kReserved;
  std::size_t group = kReserved;
  bool closed = true;
};

// Of the claims seen so far, those that reach highest, from two different groups.
class HighestClaims {
 public:
  void add(const Claim& claim) {
    if (claim.end > first_.end) {
      if (claim.group != first_.group) second_ = first_;
      first_ = claim;
    } else if (claim.group != first_.group && claim.end > second_.end) {
      second_ = claim;
    }
  }
  [[nodiscard]] const Claim& outside(std::size_t group) const { return first_.group == group ? second_ : first_; }

 private:
  Claim first_;
  Claim second_;
};

Fault closed_bytes_fault(const PlanView& plan, PoolIndex pool) {
  const Problem& problem = plan.problem;
  if (problem.pool(pool).reserved.empty() && problem.exclusive.empty()) return std::nullopt;
  std::vector<bool> exclusive(problem.buffers());
  for (const std::size_t buffer : problem.exclusive) exclusive[buffer] = true;
  std::vector<Claim> claims;
  for (const auto [begin, end] : problem.pool(pool).reserved) claims.push_back({begin, end});
  for (std::size_t b = 0; b < problem.buffers(); ++b) {
    if (plan.pool_of(b) != pool || problem.size[b] == 0) continue;
    claims.push_back({plan.offsets[b], plan.offsets[b] + problem.size[b], b, plan.group_of(b), exclusive[b]});
  }
  std::ranges::stable_sort(claims, {}, &Claim::begin);
  HighestClaims all;
  HighestClaims closed;
  for (const Claim& claim : claims) {
    if (const Claim& other = (claim.closed ? all : closed).outside(claim.group); other.end > claim.begin) {
      const auto [first, second] = std::minmax(claim.buffer, other.buffer);
      if (second == Claim::kReserved) return at_offset(plan, first) + "lies in a reserved range";
      return both(problem, first, second) + " share bytes, but one of them is exclusive";
    }
    all.add(claim);
    if (claim.closed) closed.add(claim);
  }
  return std::nullopt;
}

// Also measures the load, where there is one.
void check_overlaps(const PlanView& plan, PoolIndex pool, CheckResult& result) {
  const bool has_load = !plan.live_buffers_may_share() && !plan.problem.has_clocks();
  std::vector<checking::Scope> scopes{{.pool = pool}};
  while (!scopes.empty() && (has_load || !result.fault)) {
    const checking::Scope scope = std::move(scopes.back());
    scopes.pop_back();
    const checking::Sweep sweep = plan.problem.has_clocks()
                                      ? checking::Sweep{.fault = checking::sweep_addresses(plan, scope)}
                                      : checking::sweep_time(plan, scope, !result.fault);
    if (sweep.fault) result.fault = sweep.fault;
    if (has_load) result.load += sweep.load;
    scope.add_inner_scopes(plan, scopes);
  }
}

Fault capacity_fault(const PlanView& plan, PoolIndex pool, Bytes capacity) {
  const std::string past = "past the capacity " + to_string(capacity);
  for (std::size_t buffer = 0; buffer < plan.offsets.size(); ++buffer) {
    const Bytes end = plan.offsets[buffer] + plan.problem.size[buffer];
    if (plan.pool_of(buffer) == pool && end > capacity) {
      return at_offset(plan, buffer) + "ends at " + to_string(end) + ", " + past;
    }
  }
  return "a reserved range ends " + past;
}

// The times at which the buffer holds any byte, rising.
std::vector<std::pair<Time, Time>> live_times(const Problem& problem, std::size_t buffer) {
  std::vector<std::pair<Time, Time>> times;
  Time from = problem.lower[buffer];
  const auto first = std::ranges::lower_bound(problem.gaps, buffer, {}, &Gap::buffer);
  for (const Gap& gap : std::span(first, std::ranges::upper_bound(problem.gaps, buffer, {}, &Gap::buffer))) {
    if (gap.low != gap.high) continue;
    times.emplace_back(from, gap.lower);
    from = gap.upper;
  }
  times.emplace_back(from, problem.upper[buffer]);
  return times;
}

bool live_together(const Problem& problem, std::size_t a, std::size_t b) {
  if (problem.has_clocks()) return checking::concurrent(problem.clocks, a, b);
  const auto first = live_times(problem, a);
  const auto second = live_times(problem, b);
  for (auto x = first.begin(), y = second.begin(); x != first.end() && y != second.end();) {
    if (std::max(x->first, y->first) < std::min(x->second, y->second)) return true;
    ++(x->second < y->second ? x : y);
  }
  return false;
}

void measure_costs(const PlanView& plan, TermValues& values) {
  const Problem& problem = plan.problem;
  for (const auto [a, b, cost] : problem.penalties) {
    if (!touch(plan, a, b) || plan.group_of(a) == plan.group_of(b)) continue;
    if (plan.excluded(a, b) || !live_together(problem, a, b)) values[Term::kReuseCost] += cost;
  }
  for (std::size_t buffer = 0; buffer < problem.allowed_pools.size(); ++buffer) {
    const std::vector<PoolIndex>& allowed = problem.allowed_pools[buffer];
    values[Term::kSpill] +=
        problem.spill_cost_of(buffer) * (std::ranges::find(allowed, plan.pool_of(buffer)) - allowed.begin());
  }
}

void measure_peaks(const PlanView& plan, std::optional<Bytes> limit, CheckResult& result) {
  TermValues& values = result.values;
  for (PoolIndex pool = 0; pool < plan.problem.pool_count(); ++pool) {
    Bytes& peak = result.pool_peaks[pool];
    for (const ByteRange& range : plan.problem.pool(pool).reserved) peak = std::max(peak, range.end);
    values[Term::kTotalPeak] = result.peak = saturating_sum(result.peak, peak);
    values[Term::kMaxPeak] = std::max(values[Term::kMaxPeak], peak);
    const Bytes capacity = plan.problem.capacity_of(pool, limit).value_or(kLargest);
    if (peak <= capacity) continue;
    values[Term::kOverflow] = saturating_sum(values[Term::kOverflow], peak - std::max<Bytes>(capacity, 0));
    if (result.fault) continue;
    result.fault = capacity_fault(plan, pool, capacity);
    result.only_overflows = true;
  }
}

CheckResult check_offsets(const Problem& problem, std::span<const Bytes> offsets, std::optional<Bytes> capacity,
                          std::span<const PoolIndex> pools, checking::Schedule schedule) {
  CheckResult result;
  result.pool_peaks.resize(problem.pool_count());
  result.fault = shape_fault(problem, offsets, pools);
  const PlanView plan(problem, offsets, result.fault ? std::span<const PoolIndex>() : pools, schedule);
  if (!result.fault) check_placements(plan, result);
  if (!result.fault) result.fault = pair_fault(plan);
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    if (!result.fault) result.fault = closed_bytes_fault(plan, pool);
    check_overlaps(plan, pool, result);
  }
  if (!result.fault) measure_costs(plan, result.values);
  measure_peaks(plan, capacity, result);
  return result;
}

}  // namespace

CheckResult check(const Problem& problem, std::span<const Bytes> offsets, std::optional<Bytes> capacity,
                  std::span<const PoolIndex> pools, std::span<const std::size_t> order) {
  if (!problem.has_graph()) return check_offsets(problem, offsets, capacity, pools, {});
  CheckResult result;
  result.fault = checking::order_fault(problem, order);
  if (!result.fault) return check_offsets(scheduled(problem, order), offsets, capacity, pools, {&problem.graph, order});
  result.pool_peaks.resize(problem.pool_count());
  return result;
}

}  // namespace snugfit

// What makes a problem malformed, and the limits on its size.

#include <algorithm>
#include <bit>
#include <utility>

#include "core/graph.h"
#include "core/problem.h"

namespace snugfit {
namespace {

using std::to_string;

std::string byte_limit() { return "2^" + to_string(std::countr_zero(std::uint64_t{kMaxTotalBytes})) + " bytes"; }

// So that the entries of a clock can be added up.
constexpr int kClockBits = 56;

void validate_source_of_lifetimes(const Problem& problem) {
  const Clocks& clocks = problem.clocks;
  if (clocks.streams > kMaxStreams) {
    throw InvalidProblem("the clocks have " + to_string(clocks.streams) + " streams, but the limit is " +
                         to_string(kMaxStreams));
  }
  for (const auto& [field, entries] : {std::pair("lower", &clocks.lower), std::pair("upper", &clocks.upper)}) {
    if (entries->size() == clocks.streams * problem.buffers()) continue;
    throw InvalidProblem(std::string("the ") + field + " clocks have " + to_string(entries->size()) + " entries, but " +
                         to_string(problem.buffers()) + " buffers on " + to_string(clocks.streams) + " streams need " +
                         to_string(clocks.streams * problem.buffers()) + ": all clocks must have the same length");
  }
  if (!problem.has_clocks() && !problem.has_graph()) return;
  if (problem.has_clocks() && problem.has_graph()) throw InvalidProblem("there are both clocks and operators");
  const std::string source = problem.has_clocks() ? "clocks" : "operators";
  if (!problem.lower.empty() || !problem.upper.empty()) {
    throw InvalidProblem("lower and upper must be left out, since the " + source + " give the lifetimes");
  }
  if (problem.has_graph() || problem.gaps.empty()) return;
  throw InvalidProblem(problem.gaps[0].buffer, "gaps cannot be combined with clocks");
}

void validate_number_of_relations(const Problem& problem) {
  std::size_t entries = problem.aliases.size() + problem.separations.size() + problem.exclusions.size() +
                        problem.penalties.size() + problem.may_share.size();
  for (const Branch& branch : problem.branches) {
    for (const std::vector<std::size_t>& arm : branch) entries += arm.size();
  }
  if (entries <= kMaxPairs) return;
  throw InvalidProblem("more than " + to_string(kMaxPairs) +
                       " aliases, separations, exclusions, penalties, may_share pairs and buffers in branches");
}

void validate_shape(const Problem& problem) {
  const std::size_t buffers = problem.buffers();
  if (buffers > kMaxBuffers) throw InvalidProblem(kMaxBuffers, "more than " + to_string(kMaxBuffers) + " buffers");
  if (problem.gaps.size() > kMaxBuffers) throw InvalidProblem(0, "more than " + to_string(kMaxBuffers) + " gaps");

  const auto require_full = [buffers](const char* column, std::size_t length) {
    if (length == buffers) return;
    throw InvalidProblem(std::min(length, buffers), std::string(column) + " has " + to_string(length) +
                                                        " entries, but size has " + to_string(buffers));
  };
  validate_source_of_lifetimes(problem);
  if (!problem.has_clocks() && !problem.has_graph()) {
    require_full("lower", problem.lower.size());
    require_full("upper", problem.upper.size());
  }
  if (problem.names.size() != 0) require_full("names", problem.names.size());
  if (!problem.alignment.empty()) require_full("alignment", problem.alignment.size());
  if (!problem.pin.empty()) require_full("pin", problem.pin.size());
  if (!problem.hint.empty()) require_full("hint", problem.hint.size());
  if (!problem.hint_pool.empty()) require_full("hint_pool", problem.hint_pool.size());
  if (!problem.spill_cost.empty()) require_full("spill_cost", problem.spill_cost.size());
  if (!problem.allowed_pools.empty() || problem.pools.size() > 1) {
    require_full("allowed_pools", problem.allowed_pools.size());
  }
  if (problem.pools.size() > kMaxPools) throw InvalidProblem("more than " + to_string(kMaxPools) + " pools");
  validate_number_of_relations(problem);
}

[[noreturn]] void reject(std::size_t buffer, const char* column, std::int64_t value, const std::string& cause) {
  throw InvalidProblem(buffer, std::string(column) + " " + to_string(value) + " " + cause);
}

void validate_offset(std::size_t buffer, const char* column, Bytes offset) {
  if (offset < kNoOffset) reject(buffer, column, offset, "is negative (only -1 means none)");
  if (offset > kMaxTotalBytes) reject(buffer, column, offset, "is past the limit of " + byte_limit());
}

void validate_clocks(const Clocks& clocks, std::size_t buffer) {
  for (std::size_t stream = 0; stream < clocks.streams; ++stream) {
    const Time lower = clocks.lower_of(buffer)[stream];
    const Time upper = clocks.upper_of(buffer)[stream];
    const auto reject_entry = [=](const char* field, Time value, const std::string& cause) {
      reject(buffer, field, value, "on stream " + to_string(stream) + " " + cause);
    };
    if (upper < lower) reject_entry("upper", upper, "is below lower " + to_string(lower));
    if (lower < -(Time{1} << kClockBits)) reject_entry("lower", lower, "is below -2^" + to_string(kClockBits));
    if (upper > Time{1} << kClockBits) reject_entry("upper", upper, "is above 2^" + to_string(kClockBits));
  }
}

void validate_buffer(const Problem& problem, std::size_t buffer) {
  validate_clocks(problem.clocks, buffer);
  if (!problem.lower.empty() && problem.upper[buffer] < problem.lower[buffer]) {
    reject(buffer, "upper", problem.upper[buffer], "is below lower " + to_string(problem.lower[buffer]));
  }
  if (problem.size[buffer] < 0) reject(buffer, "size", problem.size[buffer], "is negative");
  if (problem.alignment_of(buffer) < 1) reject(buffer, "alignment", problem.alignment_of(buffer), "is not positive");
  validate_offset(buffer, "pinned offset", problem.pin_of(buffer));
  validate_offset(buffer, "hint", problem.hint_of(buffer));
  if (problem.spill_cost_of(buffer) < 0) reject(buffer, "spill_cost", problem.spill_cost[buffer], "is negative");
  if (!problem.spill_cost.empty() && problem.spill_cost[buffer] > kMaxTotalBytes) {
    reject(buffer, "spill_cost", problem.spill_cost[buffer], "is above " + to_string(kMaxTotalBytes));
  }
  if (problem.hint_pool.empty()) return;
  const PoolIndex pool = problem.hint_pool[buffer];
  if (pool < -1 || pool >= problem.pool_count()) reject(buffer, "hinted pool", pool, "does not exist");
}

void validate_gap(const Problem& problem, std::size_t index) {
  const Gap& gap = problem.gaps[index];
  const auto reject_gap = [&gap](const std::string& cause) {
    throw InvalidProblem(gap.buffer, "gap " + to_string(gap.lower) + "-" + to_string(gap.upper) + " " + cause);
  };
  if (gap.upper < gap.lower) reject_gap("ends before it starts");
  if (!problem.has_graph() && (gap.lower < problem.lower[gap.buffer] || gap.upper > problem.upper[gap.buffer])) {
    reject_gap("is outside the lifetime " + to_string(problem.lower[gap.buffer]) + "-" +
               to_string(problem.upper[gap.buffer]));
  }
  if (gap.low < 0 || gap.high < gap.low || gap.high > problem.size[gap.buffer]) {
    reject_gap("has the window " + to_string(gap.low) + ":" + to_string(gap.high) +
               ", which is not a range within the size " + to_string(problem.size[gap.buffer]));
  }
  if (index == 0 || problem.gaps[index - 1].buffer != gap.buffer) return;
  const Gap& previous = problem.gaps[index - 1];
  if (gap.lower < previous.upper) {
    reject_gap("starts before the end of gap " + to_string(previous.lower) + "-" + to_string(previous.upper));
  }
}

// Takes `amount` from what the limit leaves.
void spend(Bytes& room, Bytes amount, const char* what) {
  if (amount > room) throw InvalidProblem(std::string(what) + " take the problem past the limit of " + byte_limit());
  room -= amount;
}

void validate_pool(const Pool& pool, Bytes& room) {
  const auto require = [&pool](bool holds, const std::string& cause) {
    if (!holds) throw InvalidProblem("pool '" + pool.name + "' " + cause);
  };
  require(pool.capacity.value_or(0) >= 0, "has a negative capacity");
  require(pool.base >= 0, "has a negative base address");
  require(pool.alignment >= 1, "has an alignment that is not positive");
  require(!pool.banks || (pool.banks->size > 0 && pool.banks->count > 0), "has a bank size or count below 1");
  Bytes highest = 0;
  for (const auto [begin, end] : pool.reserved) {
    const bool is_range = 0 <= begin && begin < end;
    if (!is_range || end > pool.capacity.value_or(end)) {
      require(false, "reserves " + to_string(begin) + " to " + to_string(end) +
                         (is_range ? ", past its capacity" : ", which is not a range of bytes"));
    }
    highest = std::max(highest, end);
  }
  spend(room, highest, "reserved ranges");
  spend(room, pool.alignment - 1, "the pools' alignments");
}

void validate_allowed_pools(const Problem& problem, Bytes& room) {
  std::vector<Bytes> highest_pin(problem.pool_count());
  Bytes spill_room = kMaxTotalBytes;
  Cost cost_room = kMaxTotalBytes;
  for (std::size_t buffer = 0; buffer < problem.allowed_pools.size(); ++buffer) {
    const std::vector<PoolIndex>& allowed = problem.allowed_pools[buffer];
    if (allowed.empty()) throw InvalidProblem(buffer, "no pool is allowed");
    for (auto pool = allowed.begin(); pool != allowed.end(); ++pool) {
      if (*pool < 0 || *pool >= problem.pool_count()) reject(buffer, "pool", *pool, "does not exist");
      if (std::find(allowed.begin(), pool, *pool) != pool) throw InvalidProblem(buffer, "a pool is allowed twice");
      if (pool == allowed.begin()) continue;
      spend(spill_room, problem.size[buffer], "the bytes that may be spilled");
      cost_room -= problem.spill_cost_of(buffer);
      if (cost_room < 0) {
        throw InvalidProblem(buffer,
                             "each spill_cost, once for each pool that its buffer may spill to, adds up to more than " +
                                 to_string(kMaxTotalBytes));
      }
    }
    if (problem.pin_of(buffer) == kNoOffset) continue;
    if (allowed.size() > 1) throw InvalidProblem(buffer, "a pinned buffer must allow exactly one pool");
    highest_pin[allowed[0]] = std::max(highest_pin[allowed[0]], problem.pin[buffer]);
  }
  // The highest of all is counted already.
  *std::ranges::max_element(highest_pin) = 0;
  for (const Bytes pin : highest_pin) spend(room, pin, "the pins of all pools");
}

void validate_pair(const Problem& problem, const char* kind, std::size_t first, std::size_t second) {
  if (std::max(first, second) >= problem.buffers()) {
    throw InvalidProblem(std::string(kind) + " names buffer " + to_string(std::max(first, second)) +
                         ", which does not exist");
  }
  if (first == second) throw InvalidProblem(first, std::string(kind) + " joins the buffer to itself");
}

void validate_relations(const Problem& problem, Bytes& room) {
  for (const auto [buffer, base, displacement] : problem.aliases) {
    validate_pair(problem, "an alias", buffer, base);
    if (displacement < 0) reject(buffer, "displacement", displacement, "is negative");
    if (displacement > 0 && displacement > problem.size[base] - problem.size[buffer]) {
      reject(buffer, "displacement", displacement, "puts its end past the end of " + problem.quoted_name_of(base));
    }
    spend(room, displacement, "displacements");
  }
  for (const auto [first, second] : problem.separations) validate_pair(problem, "a separation", first, second);
  for (const auto [first, second] : problem.exclusions) validate_pair(problem, "an exclusion", first, second);
  for (const std::size_t buffer : problem.exclusive) {
    if (buffer >= problem.buffers()) throw InvalidProblem("exclusive buffer " + to_string(buffer) + " does not exist");
  }
  Cost cost_room = kMaxTotalBytes;
  for (const auto [first, second, cost] : problem.penalties) {
    validate_pair(problem, "a penalty", first, second);
    if (cost < 0) reject(first, "penalty", cost, "is negative");
    if (cost > cost_room) throw InvalidProblem("the penalties add up to more than " + to_string(kMaxTotalBytes));
    cost_room -= cost;
  }
}

void validate_may_share(const Problem& problem) {
  for (const auto [buffer, other, distance] : problem.may_share) {
    validate_pair(problem, "may_share", buffer, other);
    if (MayShare::kSameOffset <= distance && distance <= kMaxTotalBytes) continue;
    reject(buffer, "may_share distance", distance,
           "of " + problem.quoted_name_of(buffer) + " below " + problem.quoted_name_of(other) +
               (distance < 0 ? " is negative" : " is past the limit of " + byte_limit()));
  }
}

void validate_branches(const Problem& problem) {
  if (problem.branches.empty()) return;
  std::vector<std::pair<std::size_t, std::size_t>> latest(problem.buffers(), {problem.branches.size(), 0});
  for (std::size_t choice = 0; choice < problem.branches.size(); ++choice) {
    const auto field = [choice] { return "branches[" + to_string(choice) + "]"; };
    for (std::size_t arm = 0; arm < problem.branches[choice].size(); ++arm) {
      for (const std::size_t buffer : problem.branches[choice][arm]) {
        if (buffer >= problem.buffers()) {
          throw InvalidProblem(field() + " names buffer " + to_string(buffer) + ", which does not exist");
        }
        const auto [its_choice, its_arm] = std::exchange(latest[buffer], {choice, arm});
        if (its_choice != choice || its_arm == arm) continue;
        throw InvalidProblem(buffer, field() + " has " + problem.quoted_name_of(buffer) +
                                         " in two arms of one choice, " + to_string(its_arm) + " and " +
                                         to_string(arm));
      }
    }
  }
}

void validate_objective(const std::vector<Term>& terms) {
  for (auto term = terms.begin(); term != terms.end(); ++term) {
    if (static_cast<std::size_t>(*term) >= kTermNames.size()) throw InvalidProblem("the objective has an unknown term");
    if (std::find(terms.begin(), term, *term) != term) {
      throw InvalidProblem("the objective lists " + std::string(name_of(*term)) + " twice");
    }
  }
}

}  // namespace

void validate(const Problem& problem) {
  validate_shape(problem);

  Bytes room = kMaxTotalBytes;
  Bytes highest_pin = 0;
  std::size_t gap = 0;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    validate_buffer(problem, buffer);
    for (; gap < problem.gaps.size() && problem.gaps[gap].buffer == buffer; ++gap) validate_gap(problem, gap);

    const Bytes pin_rise = std::max(Bytes{0}, problem.pin_of(buffer) - highest_pin);
    highest_pin += pin_rise;
    for (const Bytes bytes : {problem.size[buffer], problem.alignment_of(buffer), pin_rise}) {
      if (bytes > room) {
        throw InvalidProblem(buffer, "sizes, alignments and the highest pin add up to more than " + byte_limit());
      }
      room -= bytes;
    }
  }
  if (gap < problem.gaps.size()) {
    const std::size_t buffer = problem.gaps[gap].buffer;
    throw InvalidProblem(buffer, buffer < problem.buffers() ? "gaps are not sorted by buffer"
                                                            : "a gap belongs to a buffer that does not exist");
  }
  for (const Pool& pool : problem.pools) validate_pool(pool, room);
  validate_allowed_pools(problem, room);
  validate_relations(problem, room);
  validate_may_share(problem);
  validate_branches(problem);
  validate_objective(problem.objective);
  validate_graph(problem);
}

}  // namespace snugfit

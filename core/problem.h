// The problem as its user states it. The checker reads this form; the solver reads only its lowered form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/objective.h"

namespace snugfit {

using Bytes = std::int64_t;
using Time = std::int64_t;
using PoolIndex = std::int32_t;

// In place of an offset: no pin, or no hint.
inline constexpr Bytes kNoOffset = -1;

// From `lower` until `upper`, a buffer holds only its bytes [low, high): nothing when the two are equal.
struct Gap {
  std::size_t buffer = 0;
  Time lower = 0;
  Time upper = 0;
  Bytes low = 0;
  Bytes high = 0;
};

struct ByteRange {
  Bytes begin = 0;
  Bytes end = 0;
};

// Carried through files for the compiler's sake. It changes neither what is valid nor what is best.
struct Banks {
  Bytes size = 0;
  std::int64_t count = 0;
};

// An address space. Offsets, the capacity and reserved ranges count from its start.
struct Pool {
  std::string name{};
  std::optional<Bytes> capacity{};
  Bytes base = 0;       // the address of offset 0; it is base + offset that is aligned
  Bytes alignment = 1;  // of every buffer in it, on top of the buffer's own
  std::vector<ByteRange> reserved{};
  std::optional<Banks> banks{};
};

// `buffer` lies `displacement` bytes into `base`, in the same pool. Buffers that aliases join form a group, whose
// members may share bytes at any time. Each holds its own bytes for its own lifetime.
struct Alias {
  std::size_t buffer = 0;
  std::size_t base = 0;
  Bytes displacement = 0;
};

struct BufferPair {
  std::size_t first = 0;
  std::size_t second = 0;
};

// Paid when the two share a byte, unless they are in one alias group, or are live together with no exclusion.
struct Penalty {
  std::size_t first = 0;
  std::size_t second = 0;
  Cost cost = 1;
};

// Though live together, the two may overlap, in one way only: at one offset or, given a distance, with `buffer`
// starting at least that far below `other`. The planner chooses whether they do.
struct MayShare {
  static constexpr Bytes kSameOffset = -1;

  std::size_t buffer = 0;
  std::size_t other = 0;
  Bytes distance = kSameOffset;
};

// The arms of one choice, of which only one runs. Each two buffers of different arms count as an exclusion.
using Branch = std::vector<std::vector<std::size_t>>;

// Lifetimes on several streams, as vector clocks. One buffer is over before another if its upper clock is at most the
// other's lower clock on every stream. Two buffers are live together unless one is over before the other.
struct Clocks {
  std::size_t streams = 0;  // 0: the problem has no clocks
  std::vector<Time> lower;  // `streams` entries a buffer
  std::vector<Time> upper;

  [[nodiscard]] std::span<const Time> lower_of(std::size_t buffer) const {
    return std::span(lower).subspan(buffer * streams, streams);
  }
  [[nodiscard]] std::span<const Time> upper_of(std::size_t buffer) const {
    return std::span(upper).subspan(buffer * streams, streams);
  }
};

// All that it reads and writes is live while it runs.
struct Operator {
  std::string name{};  // if empty, its position stands in
  std::vector<std::size_t> reads{};
  std::vector<std::size_t> writes{};
  // Each joins a buffer that it writes to one that it reads, and applies only if no other reader of that one can run
  // later, and it is not an output.
  std::vector<MayShare> in_place{};
  std::vector<std::size_t> after{};  // operators that must run before it, though no data says so
  std::int64_t stream = 0;           // operators on different streams may run at once
};

// Operators, in place of lifetimes. A buffer lives from its writer, or from the start, to its last reader.
struct Graph {
  std::vector<Operator> operators;   // in the order given
  std::vector<std::size_t> outputs;  // buffers that live to the end

  [[nodiscard]] std::string name_of(std::size_t index) const {
    return operators[index].name.empty() ? std::to_string(index) : operators[index].name;
  }
};

// Buffer ids in one allocation, because problems have millions of them.
class Names {
 public:
  void push_back(std::string_view name) {
    text_ += name;
    ends_.push_back(text_.size());
  }
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    return std::string_view(text_).substr(begin, ends_[index] - begin);
  }

 private:
  std::string text_;
  std::vector<std::size_t> ends_;
};

// One entry per buffer in each column. Lifetimes are half-open: [lower, upper). A problem with `clocks` or a `graph`
// takes its lifetimes from those, and leaves `lower` and `upper` empty.
struct Problem {
  std::vector<Time> lower;
  std::vector<Time> upper;
  std::vector<Bytes> size;

  // These columns may be left empty.
  Names names;
  std::vector<Bytes> alignment;
  std::vector<Bytes> pin;
  std::vector<Bytes> hint;
  std::vector<PoolIndex> hint_pool;  // the pool that the hint is for; with -1, the preferred one

  std::vector<Gap> gaps;  // sorted by buffer, then by time

  std::vector<Pool> pools;  // none means one, with no limit
  // A column: the pools that the buffer may use, the preferred first. May be left empty if there is one pool.
  std::vector<std::vector<PoolIndex>> allowed_pools;

  std::vector<Alias> aliases;
  std::vector<BufferPair> separations;  // never share a byte, whatever their lifetimes
  std::vector<BufferPair> exclusions;   // may share bytes though their lifetimes overlap
  std::vector<std::size_t> exclusive;   // buffers that share no byte outside their alias group, at any time
  std::vector<Penalty> penalties;
  std::vector<Term> objective;  // none means the default, which objective_of() gives

  std::vector<MayShare> may_share;
  std::vector<Branch> branches;  // they may nest
  std::vector<Cost> spill_cost;  // a column, which may be left empty; -1 means the buffer's size
  Clocks clocks;
  Graph graph;

  [[nodiscard]] bool has_clocks() const { return clocks.streams != 0; }
  [[nodiscard]] bool has_graph() const { return !graph.operators.empty(); }
  // What each step down the buffer's list of pools adds to the spill.
  [[nodiscard]] Cost spill_cost_of(std::size_t buffer) const {
    return spill_cost.empty() || spill_cost[buffer] == -1 ? size[buffer] : spill_cost[buffer];
  }
  [[nodiscard]] std::size_t buffers() const { return size.size(); }
  [[nodiscard]] Bytes alignment_of(std::size_t buffer) const { return alignment.empty() ? 1 : alignment[buffer]; }
  [[nodiscard]] Bytes pin_of(std::size_t buffer) const { return pin.empty() ? kNoOffset : pin[buffer]; }
  [[nodiscard]] Bytes hint_of(std::size_t buffer) const { return hint.empty() ? kNoOffset : hint[buffer]; }
  [[nodiscard]] std::string name_of(std::size_t buffer) const {
    return names.size() == 0 ? std::to_string(buffer) : std::string(names[buffer]);
  }
  [[nodiscard]] std::string quoted_name_of(std::size_t buffer) const { return "'" + name_of(buffer) + "'"; }

  [[nodiscard]] PoolIndex pool_count() const { return pools.empty() ? 1 : static_cast<PoolIndex>(pools.size()); }
  [[nodiscard]] const Pool& pool(PoolIndex index) const;
  [[nodiscard]] std::span<const PoolIndex> pools_of(std::size_t buffer) const;
  // The pool's own capacity or `limit`, whichever is lower.
  [[nodiscard]] std::optional<Bytes> capacity_of(PoolIndex index, std::optional<Bytes> limit) const;
  [[nodiscard]] bool has_flexible_buffers() const;
};

struct Objective {
  std::vector<Term> terms;
  bool first_fit = false;  // any plan will do, and the one term, the total peak, is only reported
};

// Unless the problem lists its own terms, they are spill, total peak and reuse cost, as far as they apply. The peak
// applies if a pool has no capacity, even with `limit`. `minimize` asks for it in any case, after the problem's own.
[[nodiscard]] Objective objective_of(const Problem& problem, std::optional<Bytes> limit, bool minimize);

// Constraints that no plan can meet, at any capacity.
struct Contradiction {
  std::string text;  // empty if there is none
  std::vector<std::size_t> buffers;

  explicit operator bool() const { return !text.empty(); }
};

// A problem that means nothing, as opposed to one that has no plan.
class InvalidProblem : public std::invalid_argument {
 public:
  static constexpr std::size_t kNoBuffer = -1;

  explicit InvalidProblem(const std::string& cause) : InvalidProblem(kNoBuffer, cause) {}
  InvalidProblem(std::size_t buffer, const std::string& cause) : std::invalid_argument(cause), buffer_(buffer) {}
  [[nodiscard]] std::size_t buffer() const { return buffer_; }

 private:
  std::size_t buffer_;
};

// The most that all sizes, alignments and displacements, the highest pin and the pools' highest reserved addresses may
// add up to, and also all penalties. Below it, no sum in the solver overflows.
inline constexpr Bytes kMaxTotalBytes = Bytes{1} << 61;
inline constexpr std::size_t kMaxBuffers = 100'000'000;
inline constexpr std::size_t kMaxPairs = 20'000'000;  // the entries of all lists that relate buffers, together
inline constexpr std::size_t kMaxPools = 256;
inline constexpr std::size_t kMaxStreams = 64;

// Throws InvalidProblem for the first buffer that is malformed or takes the problem past a limit.
void validate(const Problem& problem);

}  // namespace snugfit

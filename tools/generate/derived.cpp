#include "tools/generate/derived.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/lowering/load_ledger.h"
#include "tools/generate/sampling.h"

namespace snugfit {
namespace {

// Short enough that adding two never overflows.
constexpr Time kLongestSpan = Time{1} << 61;

struct Row {
  Time lower;
  Time upper;
  Bytes size;
};

// The buffers that hold bytes for some time, and the times that they cover.
struct Source {
  explicit Source(const Problem& problem) {
    for (std::size_t b = 0; b < problem.buffers(); ++b) {
      if (problem.lower[b] < problem.upper[b] && problem.size[b] > 0) {
        rows.push_back({problem.lower[b], problem.upper[b], problem.size[b]});
      }
    }
    if (rows.empty()) throw std::invalid_argument("a source has no buffer that holds any bytes");
    begin = std::ranges::min(rows, {}, &Row::lower).lower;
    if (__builtin_sub_overflow(std::ranges::max(rows, {}, &Row::upper).upper, begin, &span) || span > kLongestSpan) {
      throw std::invalid_argument("a source lasts for more than 2^61 units of time");
    }
  }

  std::vector<Row> rows;
  Time begin = 0;
  Time span = 0;
};

Generated shuffled(std::span<const Row> rows, Random& random) {
  Generated made;
  for (const Row& row : rows) {
    made.problem.lower.push_back(row.lower);
    made.problem.upper.push_back(row.upper);
    made.problem.size.push_back(row.size);
  }
  validate(made.problem);
  shuffle_rows(made, random);
  return made;
}

// The times at which any row starts or ends, in order.
std::vector<Time> distinct_times(std::span<const Row> rows) {
  std::vector<Time> times;
  for (const Row& row : rows) times.insert(times.end(), {row.lower, row.upper});
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

Bytes median_of(std::vector<Bytes> loads) {
  std::ranges::sort(loads);
  return std::midpoint(loads[(loads.size() - 1) / 2], loads[loads.size() / 2]);
}

}  // namespace

Generated chained(std::span<const Problem> sources, std::size_t copies, Random& random) {
  constexpr Bytes kSeamBytes = 16 << 10;
  const std::vector<Source> choices(sources.begin(), sources.end());
  std::vector<Row> rows;
  Time start = 0;
  Time handover = 0;  // inside each copy, one seam's buffer ends and the next one's starts
  for (std::size_t copy = 0; copy < copies; ++copy) {
    const Source& source = choices[random.below(choices.size())];
    const Time span = std::max<Time>(source.span, 2);  // leaves room for the handover
    if (rows.size() + source.rows.size() + 2 > kMostGeneratedBuffers || start + span > kLongestSpan) {
      throw std::invalid_argument("the chain would pass " + std::to_string(kMostGeneratedBuffers) +
                                  " buffers or 2^61 units of time; ask for fewer copies");
    }
    const bool mirrored = random.below(2) == 0;
    for (const Row& row : source.rows) {
      const Time lower = mirrored ? span - (row.upper - source.begin) : row.lower - source.begin;
      rows.push_back({start + lower, start + lower + (row.upper - row.lower), row.size});
    }
    const Time next_handover = start + 1 + random.below(span - 1);
    rows.push_back({handover, next_handover, kSeamBytes});
    handover = next_handover;
    start += span;
  }
  rows.push_back({handover, start, kSeamBytes});
  return shuffled(rows, random);
}

// Buffers of up to a quarter of the capacity are admitted while the load fits. Short-lived ones go first, after each
// length has been multiplied by a log-normal draw.
Generated scratchpad(const Problem& source, std::int64_t share_per_million, Random& random) {
  constexpr Bytes kLineBytes = 64;
  struct Candidate {
    std::int64_t priority;
    std::size_t row;
    Section first, last;
  };
  std::vector<Row> rows = Source(source).rows;
  const std::vector<Time> times = distinct_times(rows);
  const auto rank = [&](Time time) {
    return static_cast<Section>(std::ranges::lower_bound(times, time) - times.begin());
  };
  std::vector<Candidate> candidates;
  std::vector<Bytes> loads(times.size());
  for (Row& row : rows) {
    row.size = round_up(row.size, kLineBytes);
    const Section first = rank(row.lower);
    const Section last = rank(row.upper);
    loads[first] += row.size;
    loads[last] -= row.size;
    candidates.push_back({fixed_log(last - first) + fixed_normal(random), candidates.size(), first, last});
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  const Bytes median = median_of(std::move(loads));
  const Bytes capacity = median / kMillion * share_per_million + median % kMillion * share_per_million / kMillion;

  std::ranges::sort(candidates, {}, [](const Candidate& each) { return std::pair(each.priority, each.row); });
  LoadLedger admitted(std::vector<Height>(times.size()));
  std::vector<Row> kept;
  for (const auto& [priority, row, first, last] : candidates) {
    const Bytes size = rows[row].size;
    if (size > capacity / 4 || admitted.highest(first, last).value + size > capacity) continue;
    admitted.add(first, last, size);
    kept.push_back(rows[row]);
  }
  if (kept.empty()) {
    throw std::invalid_argument("no buffer fits in a quarter of " + std::to_string(capacity) +
                                " bytes; ask for a larger share");
  }
  return shuffled(kept, random);
}

}  // namespace snugfit

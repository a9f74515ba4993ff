#include "tools/generate/packings.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tools/generate/sampling.h"

namespace snugfit {
namespace {

constexpr Bytes kUnit = 256;

// A tile that starts at `now` ends at one of the next three multiples of its stride.
Time draw_end(Time now, Time stride, Random& random) { return (now / stride + 1 + random.below(3)) * stride; }

// Log-normal, with a mean logarithm of 3.3 and a deviation of 1.2, and from 1 to `most`.
Bytes draw_tile_size(Bytes most, Random& random) {
  const std::int64_t logarithm = (33 * kFixedOne + 12 * fixed_normal(random)) / 10;
  Bytes size = 1;
  while (size < most && fixed_log(size + 1) <= logarithm) ++size;
  return size;
}

// Each doubling, up to 512, has a chance of exp(-0.45).
Time draw_tile_stride(Random& random) {
  Time stride = 1;
  while (stride < 512 && random.below(10'000) < 6376) stride *= 2;
  return stride;
}

}  // namespace

// The addresses are divided into lanes. At each time a few neighbouring lanes end, and their bytes are divided afresh.
// Every lane holds a buffer at first, so the load is the height. Later, one in sixteen is left empty.
Generated planted(std::size_t buffers, Random& random) {
  constexpr Bytes kHeight = Bytes{1} << 24;
  constexpr std::size_t kEmpty = -1;
  const std::size_t usual_lanes = std::clamp<std::size_t>(buffers / 8, 1, 40);
  Generated made{{}, kHeight, {}};
  std::vector<Bytes> bounds{0, kHeight};
  std::vector<std::size_t> lanes{kEmpty};
  Time now = 0;
  for (; made.witness.size() < buffers; ++now) {
    const std::size_t ended = 1 + random.below(std::min<std::size_t>(lanes.size(), 4));
    const auto first = static_cast<std::ptrdiff_t>(random.below(lanes.size() - ended + 1));
    const auto last = first + static_cast<std::ptrdiff_t>(ended);
    const std::size_t wanted = now == 0 ? usual_lanes : 1 + random.below(lanes.size() < usual_lanes ? 6 : 3);
    std::vector<Bytes> cuts{bounds[first], bounds[last]};
    while (cuts.size() <= wanted) cuts.push_back(cuts[0] + kUnit * random.below((cuts[1] - cuts[0]) / kUnit));
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

    for (const std::size_t buffer : std::span(lanes).subspan(first, ended)) {
      if (buffer != kEmpty) made.problem.upper[buffer] = now;
    }
    std::vector<std::size_t> begun;
    for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
      const bool empty = made.witness.size() == buffers || (now > 0 && random.below(16) == 0);
      begun.push_back(empty ? kEmpty : made.witness.size());
      if (!empty) made.add_buffer(now, now, cuts[cut] - cuts[cut - 1], cuts[cut - 1]);
    }
    lanes.insert(lanes.erase(lanes.begin() + first, lanes.begin() + last), begun.begin(), begun.end());
    bounds.insert(bounds.erase(bounds.begin() + first, bounds.begin() + last + 1), cuts.begin(), cuts.end());
  }
  for (const std::size_t buffer : lanes) {
    if (buffer != kEmpty) made.problem.upper[buffer] = now;
  }
  shuffle_rows(made, random);
  return made;
}

Generated overlapping(std::size_t buffers, Random& random) {
  Generated made{{}, 0, {}};
  const auto reach = static_cast<Time>(buffers);
  while (made.witness.size() < buffers) {
    const Time lower = random.below(reach);
    const Time upper = reach + random.below(reach);
    const Bytes most = Bytes{1} << random.below(13);
    made.add_buffer(lower, upper, kUnit * (1 + random.below(most)), *made.optimum);
    *made.optimum += made.problem.size.back();
  }
  shuffle_rows(made, random);
  return made;
}

// Whenever tiles end, the addresses that they free are cut into new ones. Every tile at time 0 is a buffer, so their
// sum is the optimum. Later, one in ten is left empty.
Generated tiled(std::size_t buffers, Random& random) {
  constexpr Bytes kKiB = 1024;
  Generated made{{}, 0, {}};
  std::map<std::pair<Time, Bytes>, Bytes> tops{{{0, 0}, 1024}};  // of the live tiles in KiB, by their ends and bottoms
  while (made.witness.size() < buffers) {
    auto [now, low] = tops.begin()->first;
    Bytes high = low;
    while (const auto freed = tops.extract({now, high})) high = freed.mapped();
    while (low < high && made.witness.size() < buffers) {
      const Bytes size = draw_tile_size(high - low, random);
      const Time upper = draw_end(now, draw_tile_stride(random), random);
      tops[{upper, low}] = low + size;
      if (now == 0 || random.below(10) > 0) made.add_buffer(now, upper, size * kKiB, low * kKiB);
      if (now == 0) *made.optimum += size * kKiB;
      low += size;
    }
  }
  shuffle_rows(made, random);
  return made;
}

// At each time, the free bytes of a strip are cut into tiles. After time 0, one in sixteen is left empty.
Generated mosaic(std::size_t buffers, Random& random) {
  constexpr Bytes kHeight = 1024;
  Generated made{{}, kHeight, {}};
  std::vector<Time> free_from(kHeight);
  for (Time now = 0; made.witness.size() < buffers; ++now) {
    for (Bytes offset = 0, end = 0; offset < kHeight; offset = std::max(end, offset + 1)) {
      const Bytes limit = std::min(kHeight, offset + 1 + random.below(16 << random.below(5)));
      for (end = offset; end < limit && free_from[end] <= now;) ++end;
      if (end == offset) continue;
      const Time upper = draw_end(now, 1 << random.below(1 + random.below(9)), random);
      std::fill(free_from.begin() + offset, free_from.begin() + end, upper);
      if (now == 0 || random.below(16) > 0) made.add_buffer(now, upper, end - offset, offset);
    }
  }
  return made;
}

}  // namespace snugfit

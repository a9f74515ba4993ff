#include "tools/generate/packings.h"

#include <algorithm>
#include <utility>

namespace snugfit {
namespace {

constexpr Bytes kUnit = 256;

// So that the order of the rows says nothing about the witness.
void shuffle(Generated& made, Random& random) {
  for (std::size_t left = made.witness.size(); left > 1; --left) {
    const std::size_t other = random.below(left);
    for (auto* column : {&made.problem.lower, &made.problem.upper, &made.problem.size, &made.witness}) {
      std::swap((*column)[left - 1], (*column)[other]);
    }
  }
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
  shuffle(made, random);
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
  shuffle(made, random);
  return made;
}

}  // namespace snugfit

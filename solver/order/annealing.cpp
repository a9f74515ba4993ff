#include "solver/order/annealing.h"

#include "core/util/integer_math.h"
#include "core/util/wide.h"
#include "solver/order/sequence.h"

namespace snugfit::order {
namespace {

constexpr int kStages = 24;
constexpr int kCoolingParts = 6;
constexpr int kMovesPerFocus = 32;

class Annealer {
 public:
  Annealer(const LoadGraph& graph, Order start, std::uint64_t seed)
      : graph_(graph), sequence_(graph, std::move(start)), random_(seed) {
    record();
    scale_ = draw_scale();
  }

  Walk run(Bytes enough, Ticks effort, const Interrupt& interrupt) {
    Bytes temperature = scale_;
    for (int stage = 1; stage <= kStages && !interrupt.due(); ++stage) {
      for (int moves = 0; best_.load > enough && sequence_.ticks() < effort / kStages * stage; ++moves) {
        if (moves % kMovesPerFocus == 0) focus_ = draw_focus();
        try_move(temperature);
      }
      temperature -= temperature / kCoolingParts;
    }
    return {std::move(best_order_), sequence_.ticks() + records_ * graph_.size()};
  }

 private:
  // Sizes span many orders of magnitude, so each walk takes those of a step near the summit.
  Bytes draw_scale() {
    const auto summit = static_cast<Index>(std::ranges::max_element(sequence_.loads()) - sequence_.loads().begin());
    const Index near = sequence_.draw_move(summit, random_).from;
    return (graph_.steps[sequence_.order()[near]].hill >> random_.below(3)) + 1;
  }

  Index draw_focus() {
    const std::vector<Bytes>& loads = sequence_.loads();
    const auto start = loads.begin() + random_.below(loads.size());
    const auto is_high = [&](Bytes load) { return load >= best_.load; };
    const auto later = std::find_if(start, loads.end(), is_high);
    return static_cast<Index>((later != loads.end() ? later : std::find_if(loads.begin(), start, is_high)) -
                              loads.begin());
  }

  void record() {
    best_ = summit_of(sequence_.loads());
    best_order_ = sequence_.order();
    above_best_ = 0;
    at_best_ = best_.steps;
    ++records_;
  }

  // It starts to rise below the best peak, and jumps there.
  [[nodiscard]] Bytes cost_of(Bytes load) const {
    const Bytes over = load - best_.load;
    return over >= 0 ? scale_ + 2 * over : std::max<Bytes>(over + scale_, 0) / 2;
  }

  void try_move(Bytes temperature) {
    const Move move = sequence_.draw_move(focus_, random_);
    const std::span<const Bytes> loads = sequence_.propose(move);
    const std::span<const Bytes> old = move.range().of(sequence_.loads());
    Wide rise = 0;
    for (std::size_t at = 0; at < loads.size(); ++at) rise += cost_of(loads[at]) - cost_of(old[at]);
    constexpr int kBits = 24;
    const int luck = kBits * kLogOfTwo - log_of(1 + static_cast<std::int64_t>(random_.next() >> (64 - kBits)));
    if (rise * kLogOfTwo > Wide{temperature} * luck) return sequence_.reject();
    for (std::size_t at = 0; at < loads.size(); ++at) {
      above_best_ += Index{loads[at] > best_.load} - Index{old[at] > best_.load};
      at_best_ += Index{loads[at] == best_.load} - Index{old[at] == best_.load};
    }
    sequence_.accept();
    if (above_best_ == 0 && at_best_ < best_.steps) record();
  }

  const LoadGraph& graph_;
  Sequence sequence_;
  Random random_;
  Bytes scale_ = 1;
  Index focus_ = 0;
  Summit best_;
  Order best_order_;
  Index above_best_ = 0;  // positions of the present order
  Index at_best_ = 0;
  std::int64_t records_ = 0;
};

}  // namespace

Walk anneal(const LoadGraph& graph, Order start, Bytes enough, std::uint64_t seed, Ticks effort,
            const Interrupt& interrupt) {
  if (graph.size() < 2) return {std::move(start)};
  return Annealer(graph, std::move(start), seed).run(enough, effort, interrupt);
}

}  // namespace snugfit::order

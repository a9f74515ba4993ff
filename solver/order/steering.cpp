#include "solver/order/steering.h"

#include "core/tuning.h"
#include "core/util/wide.h"
#include "solver/order/sequence.h"

namespace snugfit::order {
namespace {

constexpr int kDraws = 16;  // of a position, to find one that costs

// One order, with its loads in each aim's graph.
class Steered {
 public:
  Steered(std::span<const Aim> aims, const Order& order, Ticks effort, const Interrupt& interrupt)
      : aims_(aims), effort_(effort), interrupt_(interrupt) {
    sequences_.reserve(aims.size());
    for (const Aim& aim : aims) cost_ += cost_of(sequences_.emplace_back(*aim.graph, order).loads(), aim);
  }

  [[nodiscard]] const Sequence& sequence(std::size_t aim = 0) const { return sequences_[aim]; }
  [[nodiscard]] bool has_cost() const { return cost_ > 0; }
  [[nodiscard]] Ticks ticks() const { return sequences_[0].ticks() * std::ssize(sequences_); }
  [[nodiscard]] Walk walk() const { return {sequence().order(), ticks()}; }

  [[nodiscard]] bool may_go_on() {
    if (ticks() >= next_poll_) {
      if (interrupt_.due()) return false;
      next_poll_ = ticks() + kBetweenPolls;
    }
    return ticks() < effort_;
  }

  bool try_move(Move move) {
    Wide rise = 0;
    bool is_within = true;
    for (std::size_t at = 0; at < aims_.size(); ++at) {
      const std::span<const Bytes> loads = sequences_[at].propose(move);
      rise += cost_of(loads, aims_[at]) - cost_of(move.range().of(sequences_[at].loads()), aims_[at]);
      is_within = is_within && std::ranges::max(loads) <= aims_[at].ceiling;
    }
    const bool accepted = is_within && rise <= 0;
    std::ranges::for_each(sequences_, accepted ? &Sequence::accept : &Sequence::reject);
    if (accepted) cost_ += rise;
    return accepted;
  }

 private:
  // Each halving of the slack steepens it.
  static Wide cost_of(std::span<const Bytes> loads, const Aim& aim) {
    Wide cost = 0;
    for (const Bytes load : loads) {
      for (int level = 0; level < tuning::kOrderLevels && aim.top - load < aim.slack >> level; ++level) {
        cost += Wide{(aim.slack >> level) - (aim.top - load)} << (tuning::kOrderSlope * level);
      }
    }
    return cost;
  }

  std::span<const Aim> aims_;
  std::vector<Sequence> sequences_;
  Wide cost_ = 0;
  Ticks effort_;
  Ticks next_poll_ = 0;
  const Interrupt& interrupt_;
};

// Where both orders have run the same steps before a stretch and after it, either's stretch will do.
void restore_stretches(const std::vector<bool>& numbered_is_too_high, Order& order) {
  Range stretch;
  bool too_high = false;
  for (Index highest = 0; stretch.end < std::ssize(order);) {
    highest = std::max(highest, order[stretch.end]);
    too_high = too_high || numbered_is_too_high[stretch.end];
    if (highest != stretch.end++) continue;
    if (!std::exchange(too_high, false)) std::ranges::sort(stretch.of(order));
    stretch.begin = stretch.end;
  }
}

// Moves the step back past the neighbours that it has passed, or as many as it can. None of them is tied to it, since
// the numbering is an order too.
bool move_back(Steered& steered, Index step, bool later) {
  const Order& order = steered.sequence().order();
  const Index from = steered.sequence().position_of(step);
  const int way = later ? 1 : -1;
  const auto is_passed = [&](Index at) { return at >= 0 && at < std::ssize(order) && (order[at] < step) == later; };
  Index passed = 0;
  while (is_passed(from + way * (passed + 1))) ++passed;
  while (passed > 0 && !steered.try_move({from, from + way * passed})) passed /= 2;
  return passed > 0;
}

}  // namespace

Bytes draw_slack(Bytes top, Random& random) {
  return (top >> (tuning::kOrderDeepestSlack + random.below(tuning::kOrderSlackHalvings))) + 1;
}

Walk flatten(std::span<const Aim> aims, const Order& start, std::uint64_t seed, Ticks effort,
             const Interrupt& interrupt) {
  if (start.size() < 2) return {start};
  Steered steered(aims, start, effort, interrupt);
  Random random(seed);
  while (steered.has_cost() && steered.may_go_on()) {
    Index focus = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      const std::size_t aim = random.below(aims.size());
      focus = random.below(static_cast<Index>(start.size()));
      if (steered.sequence(aim).loads()[focus] > aims[aim].top - aims[aim].slack) break;
    }
    steered.try_move(steered.sequence().draw_move(focus, random));
  }
  return steered.walk();
}

Walk towards_numbered(std::span<const Aim> aims, Order start, Ticks effort, const Interrupt& interrupt) {
  const auto steps = static_cast<Index>(start.size());
  std::vector<bool> too_high(steps);
  for (const Aim& aim : aims) {
    const std::vector<Bytes> loads = profile_of(*aim.graph, numbered_order(steps)).load;
    for (Index at = 0; at < steps; ++at) too_high[at] = too_high[at] || loads[at] > aim.ceiling;
  }
  Walk walk{std::move(start)};
  for (bool moved = true; moved;) {
    restore_stretches(too_high, walk.order);
    Steered steered(aims, walk.order, effort - walk.ticks, interrupt);
    moved = false;
    for (Index step = 0; step < steps && steered.may_go_on(); ++step) {
      moved |= move_back(steered, step, false);
      moved |= move_back(steered, steps - 1 - step, true);
    }
    walk = {steered.sequence().order(), walk.ticks + steered.ticks()};
  }
  return walk;
}

}  // namespace snugfit::order

#include "solver/order/sequence.h"

#include <bit>

namespace snugfit::order {
namespace {

constexpr Ticks kPerProposal = 70;
constexpr Ticks kPerPosition = 5;
constexpr Ticks kPerScannedLink = 8;

// From 1 to about `most`, with each power of two as likely as any other.
Index distance_up_to(Index most, Random& random) {
  const Index power = Index{1} << random.below(static_cast<int>(std::bit_width(static_cast<unsigned>(most))));
  return power + random.below(power);
}

}  // namespace

Sequence::Sequence(const LoadGraph& graph, Order order)
    : graph_(graph),
      order_(std::move(order)),
      positions_(positions_in(order_)),
      profile_(profile_of(graph, order_)),
      freed_(graph.size()),
      pushed_at_(graph.size()),
      trial_(graph.size()),
      trial_loads_(graph.size()),
      ticks_(2 * graph.pass()) {
  for (const Step& step : graph.steps) effects_.push_back({step.hill, step.kept});
  for (Index hold = 0; hold < graph.readers.rows(); ++hold) {
    last_reader_.push_back(
        std::ranges::max(graph.readers[hold], {}, [&](const Read& reader) { return positions_[reader.index]; }));
    credit(hold, 1);
  }
}

Index Sequence::reach(Index from, bool later) const {
  Index furthest = later ? graph_.size() - 1 : 0;
  for (const Index tied : (later ? graph_.successors : graph_.predecessors)[order_[from]]) {
    furthest = later ? std::min(furthest, positions_[tied] - 1) : std::max(furthest, positions_[tied] + 1);
  }
  return furthest;
}

Move Sequence::draw_move(Index focus, Random& random) const {
  const Index size = graph_.size();
  const std::uint64_t bits = random.next();
  const bool later = (bits & 1) != 0;
  const Index away = distance_up_to(size, random) - 1;
  Index from = (bits & 2) != 0 ? focus + away : focus - away;
  if (from < 0 || from >= size) from = random.below(size);
  if (from == (later ? size - 1 : 0)) return {from, later ? from - 1 : 1};
  if (const Index free = reach(from, later); (bits & 12) == 0 && free != from) return {from, free};
  const Index distance = distance_up_to(later ? size - 1 - from : from, random);
  return {from, std::clamp(later ? from + distance : from - distance, 0, size - 1)};
}

void Sequence::credit(Index hold, int sign) {
  const auto [step, release] = last_reader_[hold];
  freed_[step].add(release, sign * graph_.holds[hold].bytes);
  effects_[step] = {graph_.steps[step].rise(freed_[step]), graph_.steps[step].change(freed_[step])};
}

void Sequence::set_last_reader(Index hold, Read reader) {
  credit(hold, -1);
  last_reader_[hold] = reader;
  credit(hold, 1);
}

void Sequence::push_later(Index from, Index to) {
  Index staying = 0;
  for (Index at = from; at <= to; ++at) {
    const Index step = order_[at];
    if (pushed_at_[step] != proposals_) {
      trial_[staying++] = step;
      continue;
    }
    pushed_.push_back(step);
    for (const Index next : graph_.successors[step]) pushed_at_[next] = proposals_;
    for (const auto [hold, release] : graph_.reads[step]) {
      if (last_reader_[hold].index == step || positions_[last_reader_[hold].index] > to) continue;
      handovers_.push_back({hold, last_reader_[hold]});
      set_last_reader(hold, {step, release});
    }
    ticks_ += kPerScannedLink * (std::ssize(graph_.successors[step]) + std::ssize(graph_.reads[step]));
  }
  std::ranges::copy(pushed_, trial_.begin() + staying);
}

void Sequence::push_earlier(Index from, Index to) {
  Index staying = range_.size();
  for (Index at = from; at >= to; --at) {
    const Index step = order_[at];
    if (pushed_at_[step] != proposals_) {
      trial_[--staying] = step;
      continue;
    }
    pushed_.push_back(step);
    for (const Index earlier : graph_.predecessors[step]) pushed_at_[earlier] = proposals_;
    ticks_ += kPerScannedLink * (std::ssize(graph_.predecessors[step]) + std::ssize(graph_.reads[step]));
  }
  std::ranges::reverse_copy(pushed_, trial_.begin());
  for (const Index step : pushed_) {
    for (const Read& read : graph_.reads[step]) {
      const Index hold = read.index;
      if (last_reader_[hold].index != step) continue;
      const auto position_if_staying = [&](const Read& reader) {
        return pushed_at_[reader.index] == proposals_ ? -1 : positions_[reader.index];
      };
      const Read latest = std::ranges::max(graph_.readers[hold], {}, position_if_staying);
      ticks_ += 2 * std::ssize(graph_.readers[hold]);
      if (position_if_staying(latest) < to) continue;
      handovers_.push_back({hold, last_reader_[hold]});
      set_last_reader(hold, latest);
    }
  }
}

std::span<const Bytes> Sequence::propose(Move move) {
  const auto [from, to] = move;
  range_ = move.range();
  pushed_.clear();
  handovers_.clear();
  pushed_at_[order_[from]] = ++proposals_;
  if (from < to) {
    push_later(from, to);
  } else {
    push_earlier(from, to);
  }
  Bytes live = profile_.before[range_.begin];
  for (Index at = 0; at < range_.size(); ++at) {
    const Effect& effect = effects_[trial_[at]];
    trial_loads_[at] = live + effect.rise;
    live += effect.change;
  }
  ticks_ += kPerProposal + kPerPosition * range_.size();
  return std::span(trial_loads_).first(range_.size());
}

void Sequence::accept() {
  for (Index at = range_.begin; at < range_.end; ++at) {
    const Index step = order_[at] = trial_[at - range_.begin];
    positions_[step] = at;
    profile_.load[at] = trial_loads_[at - range_.begin];
    profile_.before[at] = profile_.load[at] - effects_[step].rise;
  }
  ticks_ += 2 * range_.size();
}

void Sequence::reject() {
  for (; !handovers_.empty(); handovers_.pop_back()) set_last_reader(handovers_.back().hold, handovers_.back().from);
}

}  // namespace snugfit::order

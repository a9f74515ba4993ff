#include "gpu/piece_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lowering/sections.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

constexpr std::size_t kLeastPiecesPerCheckpoint = 8;
constexpr std::size_t kMostListedPerPiece = 4;

// About the root of a block's area, in which a section counts for more the fuller it is. Only products and square roots
// are taken, which round alike on every platform.
std::vector<Weight> base_weights(const Instance& instance) {
  const std::vector<Height> loads = section_loads(instance);
  const Height load = std::ranges::max(loads);
  std::vector<std::int64_t> fullness_before(loads.size() + 1);
  for (std::size_t x = 0; x < loads.size(); ++x) {
    const Height slack = load < 1'000'000 ? (load - loads[x]) * 1000 / load : (load - loads[x]) / (load / 1000);
    fullness_before[x + 1] = fullness_before[x] + 100'000 / (tuning::kChainHalvingSlack + slack);
  }
  std::vector<double> roots(instance.size());
  for (Index b = 0; b < instance.size(); ++b) {
    const Block& block = instance.blocks[b];
    const auto width = static_cast<double>(fullness_before[block.last] - fullness_before[block.first]);
    const double area = static_cast<double>(block.size - instance.hollow_of(b)) * width;
    roots[b] = std::sqrt(std::sqrt(std::sqrt(area * area * area * width * width)));
  }
  const double scale = (kHeaviestBase - 1) / std::ranges::max(roots);
  std::vector<Weight> weights(roots.size());
  std::ranges::transform(roots, weights.begin(), [&](double root) { return 1 + static_cast<Weight>(root * scale); });
  return weights;
}

void add_checkpoints(PieceTable& table) {
  std::vector<Index> live;
  std::size_t until_next = 0;
  for (Index at = 0; at < table.size(); ++at, --until_next) {
    if (until_next == 0) {
      std::erase_if(live, [&](Index earlier) { return table.pieces[earlier].reach <= at; });
      table.checkpoints.push_back({at, std::ssize(table.live)});
      table.live.insert(table.live.end(), live.begin(), live.end());
      until_next = std::max(kLeastPiecesPerCheckpoint, live.size() / kMostListedPerPiece);
    }
    table.pieces[at].checkpoint = static_cast<Index>(table.checkpoints.size()) - 1;
    live.push_back(at);
  }
  table.checkpoints.push_back({table.size(), std::ssize(table.live)});
}

}  // namespace

PieceTable::PieceTable(const Instance& instance)
    : pieces(instance.blocks.size() + instance.obstacles.size()),
      constrained(!instance.head.empty() || !instance.alignment.empty()) {
  std::vector<Index> first_piece(instance.sections + 1);
  for (const Block& block : instance.blocks) ++first_piece[block.first + 1];
  for (const Obstacle& obstacle : instance.obstacles) ++first_piece[obstacle.first + 1];
  std::partial_sum(first_piece.begin(), first_piece.end(), first_piece.begin());
  std::vector<Index> next_piece = first_piece;
  piece_of.reserve(pieces.size());
  for (const Block& block : instance.blocks) piece_of.push_back(next_piece[block.first]++);
  for (const auto& [first, last, low, high] : instance.obstacles) {
    const Index at = piece_of.emplace_back(next_piece[first]++);
    pieces[at] = {high - low, 0, 0, 1, 0, first_piece[last], at, kNone, first_piece[last], 0, 1};
  }
  const std::vector<Weight> weights = base_weights(instance);
  instance.for_items([&](Index item) {
    const Index hull_begin = piece_of[instance.sibling_of(item)];
    const Index hull_end = first_piece[instance.hull_of(item).last];
    instance.for_item(item, [&](Index b) {
      pieces[piece_of[b]] = {.size = instance.blocks[b].size - instance.hollow_of(b),
                             .hollow = instance.hollow_of(b),
                             .head = instance.head_of(b),
                             .alignment = instance.alignment_of(b),
                             .phase = instance.phase_of(b),
                             .reach = first_piece[instance.blocks[b].last],
                             .sibling = piece_of[instance.sibling_of(b)],
                             .hull_begin = hull_begin,
                             .hull_end = hull_end,
                             .checkpoint = 0,
                             .base_weight = weights[b]};
    });
  });
  add_checkpoints(*this);
}

Window PieceTable::window(Index begin, Index end) const {
  const Index first = pieces[begin].checkpoint;
  const Index last = pieces[end - 1].checkpoint + 1;
  const auto listed_until = [&](Index at) { return checkpoints[at].live_begin - checkpoints[first].live_begin; };
  return {.first_checkpoint = first,
          .begin = checkpoints[first].piece,
          .end = checkpoints[last].piece,
          .crossers = static_cast<Index>(listed_until(first + 1)),
          .live_count = listed_until(last),
          .budget = 0};
}

PieceStates PieceTable::states_of(const Instance& instance, const Offsets& offsets) const {
  PieceStates states(pieces.size());
  for (std::size_t at = 0; at < piece_of.size(); ++at) {
    const Height offset = at < offsets.size() ? offsets[at] : instance.obstacles[at - offsets.size()].low;
    states[piece_of[at]] = {offset, pieces[piece_of[at]].base_weight};
  }
  return states;
}

Offsets PieceTable::offsets_of(const PieceStates& states) const {
  Offsets offsets;
  offsets.reserve(piece_of.size());
  for (const Index at : piece_of) {
    if (pieces[at].hull_begin >= 0) offsets.push_back(states[at].offset);
  }
  return offsets;
}

void PieceTable::eject_above(Height capacity, PartialOffsets& plan) const {
  for (Index at = 0; at < size(); ++at) {
    if (plan.states[at].offset + pieces[at].hollow + pieces[at].size <= capacity) continue;
    for (Index member = at; plan.states[member].offset != kWaiting; member = pieces[member].sibling)
      plan.states[member].offset = kWaiting;
  }
  plan.waiting = waiting_in(plan.states);
}

bool PieceTable::is_valid(const Window& window, const PieceStates& states, Height capacity) const {
  bool valid = true;
  for (Index at = window.begin; at < window.end && valid; ++at) {
    const Piece& own = pieces[at];
    const auto [offset, weight] = states[at];
    if (!window.frees(own)) continue;
    valid = own.base_weight <= weight && weight <= kHeaviest && offset == states[own.sibling].offset;
    if (offset == kWaiting) continue;
    valid = valid && own.head <= offset && offset <= capacity - own.hollow - own.size &&
            offset % own.alignment == own.phase;
    for_conflicts(view(), at, 0, 1, [&](Index other) {
      const Height there = states[other].offset;
      valid = valid && (there == kWaiting || there >= offset + own.hollow + own.size - pieces[other].hollow ||
                        there <= offset + own.hollow - pieces[other].hollow - pieces[other].size);
    });
  }
  return valid;
}

std::vector<Index> waiting_in(const PieceStates& states) {
  std::vector<Index> waiting;
  for (Index at = 0; at < std::ssize(states); ++at) {
    if (states[at].offset == kWaiting) waiting.push_back(at);
  }
  return waiting;
}

}  // namespace snugfit

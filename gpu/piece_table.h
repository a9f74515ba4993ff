// An instance as the ejection chains read it: pieces in order of time, and checkpoints that list who is live. It takes
// memory in proportion to the pieces, however many conflict.
#pragma once

#include <vector>

#include "gpu/chain_round.h"

namespace snugfit {

using PieceStates = std::vector<PieceState>;

// A plan in which some items wait for a place.
struct PartialOffsets {
  PieceStates states;
  std::vector<Index> waiting;  // their pieces, rising
};

[[nodiscard]] std::vector<Index> waiting_in(const PieceStates& states);

struct PieceTable {
  explicit PieceTable(const Instance& instance);

  [[nodiscard]] Index size() const { return static_cast<Index>(pieces.size()); }
  [[nodiscard]] PieceTableView view() const { return {pieces.data(), checkpoints.data(), live.data(), constrained}; }

  // The window from the checkpoint at or before `begin` to the one at or after `end`, with no budget.
  [[nodiscard]] Window window(Index begin, Index end) const;

  // At their base weights. An offset may be kWaiting.
  [[nodiscard]] PieceStates states_of(const Instance& instance, const Offsets& offsets) const;
  [[nodiscard]] Offsets offsets_of(const PieceStates& states) const;
  void eject_above(Height capacity, PartialOffsets& plan) const;
  // Whether the pieces that the window frees keep every constraint, and have weights that a chain can work with.
  [[nodiscard]] bool is_valid(const Window& window, const PieceStates& states, Height capacity) const;

  std::vector<Piece> pieces;
  std::vector<Checkpoint> checkpoints;
  std::vector<Index> live;
  bool constrained;
  std::vector<Index> piece_of;  // by block, and then by obstacle
};

}  // namespace snugfit

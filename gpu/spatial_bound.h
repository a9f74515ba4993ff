// Rules a window out before any chain runs on it: none of its waiting items has a place between the pieces that the
// window must leave where they are. Chains would change nothing there, so only time is saved.
#pragma once

#include "gpu/chain_round.h"
#include "gpu/team.h"

namespace snugfit {

// A sweep from the bottom, past one layer of fixed pieces at a time.
template <class Team>
[[nodiscard]] SNUGFIT_HOST_DEVICE bool has_room(const Team& team, const PieceTableView& table, const Window& window,
                                                const PieceState* states, Height capacity, Index piece) {
  const Piece& own = table.pieces[piece];
  for (Height offset = round_up(own.head, own.alignment, own.phase); offset + own.hollow + own.size <= capacity;) {
    const Height low = offset + own.hollow;
    Height clear = low;
    for_conflicts(table, piece, team.lane(), Team::kLanes, [&](Index at) {
      const Piece& other = table.pieces[at];
      const Height bottom = states[at].offset + other.hollow;
      if (!window.frees(other) && states[at].offset != kWaiting && bottom < low + own.size)
        clear = greater(clear, bottom + other.size);
    });
    clear = static_cast<Height>(~team.min(~static_cast<std::uint64_t>(clear)));
    if (clear == low) return true;
    offset = round_up(clear - own.hollow, own.alignment, own.phase);
  }
  return false;
}

template <class Team>
[[nodiscard]] SNUGFIT_HOST_DEVICE bool worth_a_chain(const Team& team, const PieceTableView& table,
                                                     const Window& window, const PieceState* states, Height capacity) {
  for (Index piece = window.begin; piece < window.end; ++piece) {
    if (states[piece].offset == kWaiting && window.frees(table.pieces[piece]) &&
        has_room(team, table, window, states, capacity, piece))
      return true;
  }
  return false;
}

}  // namespace snugfit

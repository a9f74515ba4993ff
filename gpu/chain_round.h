// What a round of ejection chains reads and reports, as plain data that either device can hold.
//
// Blocks and obstacles are both *pieces*, numbered in order of first section. Time is then measured in piece numbers:
// piece p lives over [p, reach), and two pieces conflict exactly when those ranges meet.
#pragma once

#include <cstdint>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "gpu/team.h"

namespace snugfit {

using Weight = std::uint32_t;  // how unwilling a chain is to eject a piece

inline constexpr Height kWaiting = -1;  // in place of an offset
inline constexpr Weight kHeaviestBase = Weight{1} << 16;
inline constexpr Weight kHeaviest = Weight{1} << 24;

// Its rectangle is [offset + hollow, offset + hollow + size).
struct Piece {
  Height size;
  Height hollow;
  Height head;
  Height alignment;
  Height phase;
  Index reach;
  Index sibling;     // the next piece of its item, in a ring
  Index hull_begin;  // the time of its whole item; negative for an obstacle, so that no window can move it
  Index hull_end;
  Index checkpoint;  // the last at or before it
  Weight base_weight;
};

struct PieceState {
  Height offset;
  Weight weight;

  bool operator==(const PieceState&) const = default;
};

// The earlier pieces that are live at `piece` are listed from `live_begin` to the next checkpoint's, rising.
struct Checkpoint {
  Index piece;
  std::int64_t live_begin;
};

struct PieceTableView {
  const Piece* pieces;
  const Checkpoint* checkpoints;  // with one more at the end of time
  const Index* live;
  bool constrained;  // some piece has a head or an alignment
};

// Calls `visit` on the share of `lane`, one of `lanes`, of the pieces that conflict with `piece`.
template <class Visit>
SNUGFIT_HOST_DEVICE void for_conflicts(const PieceTableView& table, Index piece, int lane, int lanes, Visit visit) {
  const Checkpoint* const at = table.checkpoints + table.pieces[piece].checkpoint;
  const std::int64_t listed = at[1].live_begin - at[0].live_begin;
  for (std::int64_t next = lane; next < listed + table.pieces[piece].reach - at[0].piece; next += lanes) {
    const auto other =
        static_cast<Index>(next < listed ? table.live[at[0].live_begin + next] : at[0].piece + next - listed);
    if (other != piece && table.pieces[other].reach > piece) visit(other);
  }
}

// A stretch of time between two checkpoints. Items wholly inside may move; whatever crosses an edge stays.
struct Window {
  Index first_checkpoint;
  Index begin;
  Index end;
  Index crossers;           // earlier pieces that are live at its beginning
  std::int64_t live_count;  // of its checkpoints' lists together
  Ticks budget;             // for the moves of each of its chains

  [[nodiscard]] SNUGFIT_HOST_DEVICE Index nodes() const { return crossers + end - begin; }
  [[nodiscard]] SNUGFIT_HOST_DEVICE bool frees(const Piece& piece) const {
    return begin <= piece.hull_begin && piece.hull_end <= end;
  }
};

// A slot is a window and a replica: one chain, with a seed and a copy of the window of its own.
struct RoundSettings {
  Height capacity;
  std::uint64_t seed;
  int replicas;
  Ticks most_ticks = kSky;  // for a chain, whatever its window's budget, and with the loading of the window
};

inline constexpr std::uint64_t kNotRun = ~std::uint64_t{0};

struct ChainResult {
  std::uint64_t weight_waiting;  // zero only if nothing that the window frees is left waiting; or kNotRun
  Ticks ticks;
  std::int64_t moves;
};

// Of a window's replicas, the one that leaves least waiting wins, and the first among equals. Once one leaves nothing,
// those after it do not count, so a device may skip them.
struct WindowResult {
  int winner = -1;  // none if the spatial bound ruled the window out
  std::uint64_t weight_waiting = kNotRun;
  Ticks ticks = 0;
  Ticks longest_chain = 0;
  std::int64_t moves = 0;

  SNUGFIT_HOST_DEVICE void count(int replica, const ChainResult& chain) {
    if (weight_waiting == 0) return;
    ticks += chain.ticks;
    moves += chain.moves;
    longest_chain = greater(longest_chain, chain.ticks);
    if (chain.weight_waiting >= weight_waiting) return;
    weight_waiting = chain.weight_waiting;
    winner = replica;
  }

  bool operator==(const WindowResult&) const = default;
};

}  // namespace snugfit

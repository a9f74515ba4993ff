// A partial plan of one window that fixes only which of two pieces lies lower. Each piece knows how near it can come to
// the bottom and to the top of the capacity, so the free space around it counts as one, however it is scattered. These
// are the heads and tails of job-shop scheduling, with addresses in the place of time.
//
// Each piece is linked to the two earlier pieces that lie next to it when it begins. By induction over time, a path of
// such links joins any two pieces that conflict. So two links per piece stand for the whole conflict graph.
#pragma once

#include "gpu/bucket_queue.h"
#include "gpu/chain_round.h"
#include "gpu/team.h"

namespace snugfit {

// Everything is symmetric in the two sides, so code is written for one `side` and its opposite, `1 - side`.
inline constexpr int kBottom = 0;
inline constexpr int kTop = 1;

// A piece within a window. The crossers from the left come first, and then the pieces that begin inside.
struct Node {
  Height margin[2];  // its least distance from each side
  Height size;
  Weight weight;         // zero if the window does not free it
  Index ejected_by;      // the last node to do so
  Index next_to[2];      // the earlier node that lies next to it on each side, or kNone
  Index first_later[2];  // the list of the nodes whose next_to[side] is this one
  Index next_later[2];   // its own place in such a list
  Index next_stale[2];   // its place in the queue of margins to recompute, or kFresh, or kRigid
  Index reach;
  Index next_waiting;
};

// The memory of one slot: a Node for each node, and indices_for() its window.
struct SlotMemory {
  [[nodiscard]] static std::int64_t indices_for(const Window& window) {
    return 3 * (window.nodes() + std::int64_t{1}) + window.live_count;
  }
  SNUGFIT_HOST_DEVICE SlotMemory(const Window& window, Node* node_memory, Index* indices)
      : nodes(node_memory),
        placed_until(indices),
        neighbours(placed_until + window.nodes() + 1),
        victims(neighbours + window.nodes() + 1),
        live(victims + window.nodes() + 1) {}

  Node* nodes;
  Index* placed_until;  // a node's reach, or zero while it waits
  Index* neighbours;
  Index* victims;
  Index* live;  // the window's share of the table's lists, as nodes
};

// What is small enough for a GPU's shared memory.
struct Relaxation {
  BucketQueue stale[2];
  std::int64_t recomputed[2];
};

template <class Team>
class ElasticPlan {
 public:
  SNUGFIT_HOST_DEVICE ElasticPlan(const Team& team, const PieceTableView& table, const Window& window, Height capacity,
                                  const SlotMemory& memory, Relaxation& relaxation)
      : team_(team),
        table_(table),
        window_(window),
        capacity_(capacity),
        nodes_(memory.nodes),
        placed_until_(memory.placed_until),
        live_(memory.live),
        live_begin_(table.checkpoints[window.first_checkpoint].live_begin),
        shift_(window.begin - window.crossers),
        relaxation_(relaxation) {
    while (capacity >> bucket_shift_ >= BucketQueue::kBuckets) ++bucket_shift_;
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE Node& operator[](Index node) const { return nodes_[node]; }
  [[nodiscard]] SNUGFIT_HOST_DEVICE bool placed(Index node) const { return placed_until_[node] != 0; }
  // These two are for nodes that begin inside the window.
  [[nodiscard]] SNUGFIT_HOST_DEVICE const Piece& piece(Index node) const { return table_.pieces[node + shift_]; }
  [[nodiscard]] SNUGFIT_HOST_DEVICE Index sibling(Index node) const { return piece(node).sibling - shift_; }

  // The least allowed distance from `side`, at or past `distance`, for the item of `node` if it is `extent` high.
  [[nodiscard]] SNUGFIT_HOST_DEVICE Height allowed(Index node, int side, Height extent, Height distance) const {
    if (!table_.constrained) return distance;
    const Piece& own = piece(node);
    if (side == kBottom) return round_up(greater(distance, own.head), own.alignment, own.phase);
    return round_up(distance, own.alignment, (capacity_ - extent + own.alignment - own.phase) % own.alignment);
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE std::int64_t scanned() const { return scanned_; }
  [[nodiscard]] SNUGFIT_HOST_DEVICE std::int64_t recomputed() const {
    return relaxation_.recomputed[kBottom] + relaxation_.recomputed[kTop];
  }

  // Takes the order from a valid partial plan under the capacity. Among thousands of live pieces that is slow, so it
  // returns false as soon as `give_up()`.
  template <class GiveUp>
  SNUGFIT_HOST_DEVICE bool load(const PieceState* states, GiveUp give_up) {
    const Index* const crossers = table_.live + live_begin_;
    team_.sync();
    for_lanes(team_, 2, [&](int side) { relaxation_.recomputed[side] = 0; });
    for_lanes(team_, window_.nodes(), [&](Index node) {
      const Index at = node < window_.crossers ? crossers[node] : node + shift_;
      load_node(node, table_.pieces[at], states[at], table_.pieces[at].sibling == at);
    });
    for_lanes(team_, window_.live_count, [&](std::int64_t at) { live_[at] = node_of(crossers[at], crossers); });
    team_.sync();
    for (Index first = window_.crossers; first < window_.nodes(); first += kNodesPerPoll) {
      if (give_up()) return false;
      std::uint64_t scanned = 0;
      for_lanes(team_, lesser(window_.nodes() - first, Index{kNodesPerPoll}), [&](Index at) {
        if (!placed(first + at)) return;
        for (int side = 0; side < 2; ++side)
          nodes_[first + at].next_to[side] = nearest_earlier(OneLane(), first + at, side);
        scanned += 2 * earlier_than(first + at).count();
      });
      scanned_ += static_cast<std::int64_t>(team_.sum(scanned).total);
    }
    team_.sync();
    for_lanes(team_, 2, [&](int side) {
      relaxation_.stale[side].clear();
      for (Index node = window_.crossers; node < window_.nodes(); ++node) {
        if (!placed(node)) continue;
        link(node, side, nodes_[node].next_to[side]);
        mark_stale(node, side);
      }
    });
    relax();
    return true;
  }

  // Lists the placed nodes that conflict with `node`, the earlier ones first, and returns how many there are.
  SNUGFIT_HOST_DEVICE Index gather(Index node, Index* list) {
    const Earlier earlier = earlier_than(node);
    const auto meets = [&](Index other) { return placed_until_[other] > node; };
    team_.sync();
    Index count = append_if(
        team_, 0, earlier.listed, [&](std::int64_t at) { return earlier.list[at]; }, meets, list, 0);
    count = append_if(
        team_, earlier.begin, nodes_[node].reach, [](std::int64_t at) { return static_cast<Index>(at); }, meets, list,
        count);
    team_.sync();
    scanned_ += earlier.listed + nodes_[node].reach - earlier.begin;
    return count;
  }

  // The margins stay valid, though not least, until relax().
  SNUGFIT_HOST_DEVICE void remove(const Index* victims, Index count) {
    on_one_lane(team_, [&] {
      for (Index at = 0; at < count; ++at) {
        placed_until_[victims[at]] = 0;
        for (int side = 0; side < 2; ++side) {
          mark_stale(nodes_[victims[at]].next_to[side], 1 - side);
          unlink(victims[at], side);
        }
      }
    });
    for (Index at = 0; at < count; ++at) {
      for (int side = 0; side < 2; ++side) relink_later_nodes(nodes_[victims[at]], side);
    }
  }

  // Puts `node` at `distance` from `side`. Each of its `neighbours` that is still placed must have room on one side of
  // it. A rigid node stays exactly there, and any other only keeps its place in the order.
  SNUGFIT_HOST_DEVICE void insert(Index node, int side, Height distance, bool rigid, const Index* neighbours,
                                  Index count) {
    const auto side_of = [&](Index other) { return end_of(other, side) <= distance ? side : 1 - side; };
    Least nearest[2];
    Index earlier = 0;
    for (Index step = count; step > 0; step /= 2) {
      while (earlier + step <= count && neighbours[earlier + step - 1] < node) earlier += step;
    }
    for_lanes(team_, earlier, [&](Index at) {
      const Index other = neighbours[at];
      const Height end = end_of(other, side);
      const std::uint64_t absent = placed(other) ? 0 : Least::kNoKey;
      nearest[0].offer((end <= distance ? distance - end : Least::kNoKey) | absent, other);
      nearest[1].offer((end <= distance ? Least::kNoKey : end - distance) | absent, other);
    });
    const Index next_to[2] = {nearest[0].among(team_), nearest[1].among(team_)};
    on_one_lane(team_, [&] {
      Node& own = nodes_[node];
      own.margin[side] = distance;
      own.margin[1 - side] = capacity_ - distance - own.size;
      placed_until_[node] = own.reach;
      for (int far = 0; far < 2; ++far) {
        link(node, side ^ far, next_to[far]);
        mark_stale(next_to[far], 1 - (side ^ far));
        if (!rigid) mark_stale(node, side ^ far);
      }
      // A later neighbour is now next to the new node if what was next to it lies beyond the new node.
      for (Index at = earlier; at < count; ++at) {
        const Index other = neighbours[at];
        const int facing = 1 - side_of(other);
        const Index before = nodes_[other].next_to[facing];
        if (!placed(other) || (before != kNone && side_of(before) != facing)) continue;
        unlink(other, facing);
        link(other, facing, node);
        mark_stale(other, facing);
        mark_stale(before, 1 - facing);
      }
    });
  }

  // Makes every margin least again. Only those that change, and their neighbours, are looked at.
  SNUGFIT_HOST_DEVICE void relax() {
    team_.sync();
    for_lanes(team_, 2, [&](int side) {
      BucketQueue& stale = relaxation_.stale[side];
      std::int64_t count = 0;
      for (; !stale.empty(); ++count) recompute(stale.pop([&](Index at) { return nodes_[at].next_stale[side]; }), side);
      relaxation_.recomputed[side] += count;
    });
    team_.sync();
  }

 private:
  static constexpr Index kNodesPerPoll = 512;
  static constexpr Index kFresh = -2;
  static constexpr Index kRigid = -3;

  // The earlier nodes that may be live when a node begins: those of a list, and then those from `begin` to `end`.
  struct Earlier {
    const Index* list;
    Index listed, begin, end;

    [[nodiscard]] SNUGFIT_HOST_DEVICE Index count() const { return listed + end - begin; }
  };

  [[nodiscard]] SNUGFIT_HOST_DEVICE Earlier earlier_than(Index node) const {
    const Checkpoint* const at = table_.checkpoints + piece(node).checkpoint;
    return {live_ + (at[0].live_begin - live_begin_), static_cast<Index>(at[1].live_begin - at[0].live_begin),
            at[0].piece - shift_, node};
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE Height end_of(Index node, int side) const {
    return nodes_[node].margin[side] + nodes_[node].size;
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE Index node_of(Index piece, const Index* crossers) const {
    if (piece >= window_.begin) return piece - shift_;
    Index low = 0;
    for (Index high = window_.crossers - 1; low < high;) {
      const Index middle = (low + high) / 2;
      crossers[middle] < piece ? low = middle + 1 : high = middle;
    }
    return low;
  }

  // The pieces of one item would have to slide together, so they do not slide at all.
  SNUGFIT_HOST_DEVICE void load_node(Index node, const Piece& piece, const PieceState& state, bool alone) {
    const bool free = window_.frees(piece);
    const Height low = state.offset + piece.hollow;
    const Index freshness = free && alone && piece.hollow == 0 ? kFresh : kRigid;
    nodes_[node] = {.margin = {low, capacity_ - low - piece.size},
                    .size = piece.size,
                    .weight = free ? state.weight : 0,
                    .ejected_by = kNone,
                    .next_to = {kNone, kNone},
                    .first_later = {kNone, kNone},
                    .next_later = {kNone, kNone},
                    .next_stale = {freshness, freshness},
                    .reach = lesser(piece.reach, window_.end) - shift_,
                    .next_waiting = kNone};
    placed_until_[node] = state.offset == kWaiting ? 0 : nodes_[node].reach;
  }

  template <class Lanes>
  [[nodiscard]] SNUGFIT_HOST_DEVICE Index nearest_earlier(const Lanes& lanes, Index node, int side) const {
    const Earlier earlier = earlier_than(node);
    const Height own = nodes_[node].margin[side];
    Least nearest;
    // Those on the other side come out negative, and so past every height.
    const auto offer = [&](Index other) {
      const auto distance = static_cast<std::uint64_t>(own - nodes_[other].margin[side]);
      nearest.offer(placed_until_[other] > node ? distance : Least::kNoKey, other);
    };
    nearest.key = std::uint64_t{1} << 63;
    for_lanes(lanes, earlier.listed, [&](Index at) { offer(earlier.list[at]); });
    for_lanes(lanes, earlier.end - earlier.begin, [&](Index at) { offer(earlier.begin + at); });
    return nearest.among(lanes);
  }

  SNUGFIT_HOST_DEVICE void relink_later_nodes(Node& removed, int side) {
    for (Index later = removed.first_later[side]; later != kNone; later = removed.first_later[side]) {
      const Index nearest = nearest_earlier(team_, later, side);
      scanned_ += earlier_than(later).count();
      on_one_lane(team_, [&] {
        unlink(later, side);
        link(later, side, nearest);
        mark_stale(later, side);
      });
    }
  }

  SNUGFIT_HOST_DEVICE void link(Index later, int side, Index earlier) {
    nodes_[later].next_to[side] = earlier;
    if (earlier == kNone) return;
    nodes_[later].next_later[side] = nodes_[earlier].first_later[side];
    nodes_[earlier].first_later[side] = later;
  }

  SNUGFIT_HOST_DEVICE void unlink(Index node, int side) {
    if (nodes_[node].next_to[side] == kNone) return;
    Index* place = &nodes_[nodes_[node].next_to[side]].first_later[side];
    while (*place != node) place = &nodes_[*place].next_later[side];
    *place = nodes_[node].next_later[side];
    nodes_[node].next_to[side] = kNone;
  }

  // Nodes are recomputed in order of their old margins, and so nearly always after all that they rest on.
  SNUGFIT_HOST_DEVICE void mark_stale(Index node, int side) {
    if (node == kNone || nodes_[node].next_stale[side] != kFresh) return;
    const auto bucket = lesser<Height>(nodes_[node].margin[side] >> bucket_shift_, BucketQueue::kBuckets - 1);
    relaxation_.stale[side].push(static_cast<int>(bucket), node, nodes_[node].next_stale[side]);
  }

  // Calls `visit` on each node that is linked to `own` and lies on that side of it.
  template <class Visit>
  SNUGFIT_HOST_DEVICE void for_linked(const Node& own, int side, Visit visit) const {
    if (own.next_to[side] != kNone) visit(own.next_to[side]);
    for (Index at = own.first_later[1 - side]; at != kNone; at = nodes_[at].next_later[1 - side]) visit(at);
  }

  SNUGFIT_HOST_DEVICE void recompute(Index node, int side) {
    Node& own = nodes_[node];
    own.next_stale[side] = kFresh;
    if (!placed(node)) return;
    Height margin = 0;
    for_linked(own, side, [&](Index under) { margin = greater(margin, end_of(under, side)); });
    margin = allowed(node, side, own.size, margin);
    if (margin == own.margin[side]) return;
    const Height touched = greater(margin, own.margin[side]) + own.size;
    own.margin[side] = margin;
    for_linked(own, 1 - side, [&](Index over) {
      const Height padding = table_.constrained && over >= window_.crossers ? piece(over).alignment - 1 : 0;
      if (nodes_[over].margin[side] <= touched + padding) mark_stale(over, side);
    });
  }

  Team team_;
  PieceTableView table_;
  Window window_;
  Height capacity_;
  Node* nodes_;
  Index* placed_until_;
  Index* live_;
  std::int64_t live_begin_;
  Index shift_;  // from a node that begins inside to its piece
  Relaxation& relaxation_;
  int bucket_shift_ = 0;
  std::int64_t scanned_ = 0;
};

}  // namespace snugfit

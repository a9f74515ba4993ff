// A graph as the searches for an order see it: steps, and the bytes that they hold, with no names or addresses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/problem.h"
#include "core/util/lists.h"

namespace snugfit::order {

using Order = std::vector<Index>;  // of steps

// When a step that is the last reader of a hold gives its bytes back.
enum class Release : std::uint8_t {
  kAfter,    // when it has run
  kInPlace,  // to its own outputs, as far as its `overlap` goes
  kBefore,   // ahead of its highest load, as a step that is fused from several operators may
};

// The bytes that a step gives back, by their release.
struct Freed {
  Bytes after = 0;
  Bytes in_place = 0;
  Bytes before = 0;

  void add(Release release, Bytes bytes) {
    (release == Release::kAfter ? after : release == Release::kInPlace ? in_place : before) += bytes;
  }
  [[nodiscard]] Bytes all() const { return after + in_place + before; }
};

// One operator, or several that run back to back.
struct Step {
  Bytes hill = 0;     // what it adds to the load while it runs, if it frees nothing
  Bytes kept = 0;     // the part of that which outlives it
  Bytes overlap = 0;  // the most that its outputs can share with its inputs

  // Of the load while it runs, and of the bytes live after it, over those live before it.
  [[nodiscard]] Bytes rise(const Freed& freed) const { return hill - freed.before - std::min(overlap, freed.in_place); }
  [[nodiscard]] Bytes change(const Freed& freed) const { return kept - freed.all(); }
};

// Bytes that are live from a step, or from the start, until their readers have all run. Bytes that live to the end have
// no hold: they are only counted in `kept` or `start`.
struct Hold {
  Bytes bytes = 0;
  Index writer = kNone;
};

struct Read {
  Index index = 0;  // of the hold in a step's list, and of the step in a hold's
  Release release = Release::kAfter;
};

// Each step comes after its predecessors in the numbering, which is therefore an order.
struct LoadGraph {
  Bytes start = 0;  // live before the first step
  std::vector<Step> steps;
  std::vector<Hold> holds;
  Lists<Read> readers;      // by hold, rising; at least one
  Lists<Index> successors;  // by step, rising; a writer reaches its readers, though maybe through others

  // Derived from the above by link().
  Lists<Read> reads;
  Lists<Index> predecessors;

  void link();
  [[nodiscard]] Index size() const { return static_cast<Index>(steps.size()); }
  // The effort of one simple pass over it.
  [[nodiscard]] Ticks pass() const { return Ticks{8} * (size() + readers.entries() + successors.entries()); }
};

// Sorts the edges, each from an earlier step to a later one, and drops those that repeat.
[[nodiscard]] Lists<Index> successors_from(Index steps, const std::vector<std::pair<Index, Index>>& edges);

[[nodiscard]] Order numbered_order(Index steps);
[[nodiscard]] std::vector<Index> positions_in(const Order& order);

// By position.
struct Profile {
  std::vector<Bytes> before;  // the bytes live before the step
  std::vector<Bytes> load;    // and while it runs
};

[[nodiscard]] Profile profile_of(const LoadGraph& graph, const Order& order);

// The lower, the better.
struct Summit {
  Bytes load = 0;
  Index steps = 0;  // that have that load

  auto operator<=>(const Summit&) const = default;
};

[[nodiscard]] Summit summit_of(std::span<const Bytes> loads);

// Positions in an order.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
  template <class Values>
  [[nodiscard]] auto of(Values& values) const {
    return std::span(values).subspan(begin, size());
  }
  bool operator==(const Range&) const = default;
};

// The steps in a range of the order, numbered from 0, with the earlier ones done and the later ones still to run. Any
// order of them can take the range's place, and changes no load outside it. `start` is live before the range.
[[nodiscard]] LoadGraph window_of(const LoadGraph& graph, const Order& order, const std::vector<Index>& positions,
                                  Range range, Bytes start);

// The positions, from 0 to the size, before which every order has the same steps: around each step that all paths pass.
[[nodiscard]] std::vector<Index> splits_of(const LoadGraph& graph);

}  // namespace snugfit::order

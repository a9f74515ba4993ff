// The rectangles that buffers hold, over sections and in bytes. Two pieces of different alias groups must not share
// bytes exactly when they share a section, so every constraint between buffers becomes a matter of sections.
#pragma once

#include <cstdint>
#include <vector>

#include "core/lowering/instance.h"
#include "core/problem.h"

namespace snugfit {

struct Pieces {
  std::vector<Block> blocks;
  std::vector<Index> buffer;
  std::vector<Bytes> hollow;  // may be shorter than the others: the rest are solid
  Section sections = 0;
  std::vector<Time> times;   // if asked for: a time in each section; the timeless ones come last and have none
  std::vector<bool> denied;  // by buffer, or empty: the smaller of each pair whose exclusion was dropped

  [[nodiscard]] Index size() const { return static_cast<Index>(blocks.size()); }
  [[nodiscard]] Bytes hollow_of(Index piece) const { return piece < std::ssize(hollow) ? hollow[piece] : 0; }
  [[nodiscard]] bool is_whole(const Problem& problem, Index piece) const {
    return hollow_of(piece) == 0 && blocks[piece].size == problem.size[buffer[piece]];
  }
  void add(std::size_t owner, Block block, Bytes hollow_bytes = 0) {
    if (hollow_bytes != 0) {
      hollow.resize(blocks.size());
      hollow.push_back(hollow_bytes);
    }
    blocks.push_back(block);
    buffer.push_back(static_cast<Index>(owner));
  }
  // Makes `owner` hold `section`: lengthens its `latest` piece if that ends there, or else adds one and updates
  // `latest`.
  void extend(Index& latest, std::size_t owner, Section section, Bytes bytes, Bytes hollow_bytes = 0) {
    if (latest == kNone || blocks[latest].last != section) {
      latest = size();
      add(owner, {section, section, bytes}, hollow_bytes);
    }
    ++blocks[latest].last;
  }
};

// Some constraints are more than the engine can take as they are, and are made stricter for it.
enum class Fidelity {
  kForEngine,  // holes in alias groups are filled, and only so many exclusions are used
  kFull,       // an item's blocks may share a section; far more exclusions are used
};

// The lifetimes, with exclusions honoured. Unless some are denied, two buffers share a section exactly when they
// conflict.
[[nodiscard]] Pieces cut_into_pieces(const Problem& problem, Fidelity fidelity, bool with_times = false);

// Without the denied buffers, so that every two in a section conflict and its load is a bound.
[[nodiscard]] Pieces without_denied(Pieces pieces);

// Adds the constraints that do not depend on time: separations, exclusive buffers, and each buffer's whole size.
void add_timeless_pieces(const Problem& problem, Pieces& pieces);

// For each section, the bytes that the pieces hold there.
[[nodiscard]] std::vector<Bytes> loads_of(const Pieces& pieces);
// The most of those, over the first `sections`.
[[nodiscard]] Bytes load_of(const Pieces& pieces, Section sections);

// Answers whether two buffers share a section.
class Meetings {
 public:
  Meetings(const Problem& problem, const Pieces& pieces, bool whole_pieces_only);
  [[nodiscard]] bool meet(std::size_t a, std::size_t b) const;

 private:
  std::vector<std::vector<Block>> spans_;  // by buffer, rising
};

// Stops a step of lowering whose output can be far larger than the problem.
class LoweringLimit {
 public:
  explicit LoweringLimit(const char* what) : what_(what) {}
  void spend(std::size_t steps, const Pieces& made, const Pieces& given);

 private:
  const char* what_;
  std::size_t steps_ = 0;
};

}  // namespace snugfit

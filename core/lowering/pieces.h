// The rectangles that buffers hold, over sections and in bytes. Two pieces of different alias groups must not share
// bytes exactly when they share a section, so every constraint between buffers becomes a matter of sections.
#pragma once

#include <cstdint>
#include <vector>

#include "core/lowering/instance.h"
#include "core/lowering/permissions.h"
#include "core/problem.h"

namespace snugfit {

struct Pieces {
  std::vector<Block> blocks;
  std::vector<Index> buffer;
  std::vector<Bytes> hollow;  // may be shorter than the others: the rest are solid
  Section sections = 0;

  [[nodiscard]] Index size() const { return static_cast<Index>(blocks.size()); }
  [[nodiscard]] Bytes hollow_of(Index piece) const { return piece < std::ssize(hollow) ? hollow[piece] : 0; }
  [[nodiscard]] bool is_whole(const Problem& problem, Index piece) const {
    return hollow_of(piece) == 0 && blocks[piece].size == problem.size[buffer[piece]];
  }
  [[nodiscard]] bool meet(Index a, Index b) const {
    return blocks[a].first < blocks[b].last && blocks[b].first < blocks[a].last;
  }
  // The distances of a's buffer above b's at which the two pieces have an address in common.
  [[nodiscard]] Distances overlapping(Index a, Index b) const {
    return {hollow_of(b) - blocks[a].size, blocks[b].size - hollow_of(a)};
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
  kForEngine,    // holes in alias groups are filled, and only the cheap permissions to share are used
  kUnseparated,  // the same, without the separations that a plan could keep or break: its plans need not be valid
  kFull,         // an item's blocks may share a section; far more permissions are used, but not may_share
  kForPairs,     // that too: such buffers share no section, and Lowered::restraints says how they may overlap
};

[[nodiscard]] constexpr bool is_for_engine(Fidelity fidelity) { return fidelity <= Fidelity::kUnseparated; }

// The lifetimes alone. Two buffers that are live together share a section. With clocks, so may others.
[[nodiscard]] Pieces cut_into_pieces(const Problem& problem);

[[nodiscard]] Lists<Index> pieces_by_buffer(std::size_t buffers, const Pieces& pieces);

// For each buffer, from its first section to its last. Without a piece, the first is past the last.
[[nodiscard]] std::vector<SectionRange> hulls_of(std::size_t buffers, const Pieces& pieces);

// Adds the constraints that do not depend on time: separations, exclusive buffers, and each buffer's whole size.
void add_timeless_pieces(const Problem& problem, std::span<const BufferPair> separations, Pieces& pieces);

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

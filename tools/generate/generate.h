// Seeded problems for stress tests and benchmarks. One recipe gives the same problem on every platform.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tools/metrics/features.h"

namespace snugfit {

enum class Shape {
  kTraining,     // a transformer's forward and backward passes
  kInference,    // a transformer serving several requests, each with a growing cache
  kPlanted,      // cut from a packing with no waste
  kOverlapping,  // all live at one time
  kTiled,        // a strip of 1 MiB, tiled with a few holes
  kMosaic,       // likewise, of 1 KiB and with smaller tiles, so that it is solved quickly
  kDataflow,     // a graph of operators, with branchy cells and skip connections
  kChained,      // the sources, end to end
  kScratchpad,   // the part of one source that a scratchpad would hold
};
inline constexpr std::array<std::string_view, 9> kShapeNames{"training", "inference", "planted", "overlapping", "tiled",
                                                             "mosaic",   "dataflow",  "chained", "scratchpad"};

[[nodiscard]] constexpr bool needs_sources(Shape shape) { return shape >= Shape::kChained; }

inline constexpr std::int64_t kMillion = 1'000'000;
inline constexpr std::size_t kMostGeneratedBuffers = 10'000'000;
inline constexpr std::size_t kMostGeneratedOperators = 1'000'000;
// Constraints that go together. Clocks go with all of them but gaps.
inline constexpr Features kGeneratedFeatures =
    kAlignments | kGaps | kPins | kAliases | kSeparations | kPenalties | kPools | kMayShare | kBranches | kSpillCosts;

// Those of them that the shape takes.
[[nodiscard]] constexpr Features constraints_for(Shape shape) {
  return shape == Shape::kDataflow ? kGeneratedFeatures & ~(kGaps | kPins | kAliases | kBranches) : kGeneratedFeatures;
}

struct Recipe {
  Shape shape = Shape::kTraining;
  std::size_t buffers = 1000;  // from 1 to kMostGeneratedBuffers; the shapes with sources ignore it
  std::uint64_t seed = 0;
  Features constraints = 0;  // among constraints_for(shape) and kClocks

  std::span<const Problem> sources{};       // valid problems, of which only the lifetimes and sizes count
  std::size_t copies = 100;                 // in a chain
  std::int64_t share_per_million = 50'000;  // a scratchpad's capacity, against its source's median load
};

struct Generated {
  Problem problem;
  std::optional<Bytes> optimum;  // the lowest peak, if the recipe settles it
  std::vector<Bytes> witness;  // a valid plan, in the last pool, if there are constraints or an optimum; not for graphs

  // With its offset in the witness.
  void add_buffer(Time lower, Time upper, Bytes size, Bytes offset) {
    problem.lower.push_back(lower);
    problem.upper.push_back(upper);
    problem.size.push_back(size);
    witness.push_back(offset);
  }
};

// Constraints are drawn so that the witness meets them, so a plan always exists. Throws std::invalid_argument.
[[nodiscard]] Generated generate(const Recipe& recipe);

}  // namespace snugfit

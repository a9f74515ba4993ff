// What the readers return and the writers take, in any format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/options.h"
#include "core/problem.h"
#include "io/read_options.h"

namespace snugfit {

enum class Format : std::uint8_t {
  kCsv,     // MiniMalloc's
  kNative,  // Snugfit's JSON, which can say everything
  kDsa,     // dsa-solver's
};

struct DsaSource;

struct ProblemFile {
  Format format = Format::kNative;
  Problem problem{};                         // has passed validate()
  Options options{};                         // only those that a file can store
  std::shared_ptr<const DsaSource> dsa{};    // if that is the format
  UpperBound upper = UpperBound::kUnstated;  // how a CSV file was read
};

struct PlanToWrite {
  std::span<const Bytes> offsets;
  std::span<const PoolIndex> pools{};      // may be empty if the problem has one
  std::optional<Bytes> passed_capacity{};  // marks the plan as one that does not fit; a CSV plan shows by how much
};

// A problem's columns `hint` and `hint_pool`.
struct Hints {
  std::vector<Bytes> offsets;
  std::vector<PoolIndex> pools;
};

struct MatchedPlan {
  std::vector<Bytes> offsets;    // in the problem's order
  std::vector<PoolIndex> pools;  // likewise; empty if the plan names none
  // Why this is not a plan for the problem: a missing, extra or repeated buffer, or another lifetime or size.
  std::optional<std::string> mismatch;
};

}  // namespace snugfit

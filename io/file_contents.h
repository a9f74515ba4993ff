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
#include "core/result.h"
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
  std::span<const std::size_t> order{};    // of a graph's operators; empty means as they are listed
};

[[nodiscard]] inline PlanToWrite plan_of(const Result& result, std::optional<Bytes> passed_capacity = std::nullopt) {
  return {result.offsets, result.pools, passed_capacity, result.order};
}

// A problem's columns `hint` and `hint_pool`, and an order for its graph.
struct Hints {
  std::vector<Bytes> offsets;
  std::vector<PoolIndex> pools;
  std::vector<std::size_t> order{};  // empty unless the plan lists each of the operators once
};

struct MatchedPlan {
  std::vector<Bytes> offsets;    // in the problem's order
  std::vector<PoolIndex> pools;  // likewise; empty if the plan names none
  // Why this is not a plan for the problem: a missing, extra or repeated buffer or operator, or another lifetime or
  // size.
  std::optional<std::string> mismatch;
  std::vector<std::size_t> order{};  // each of a graph's operators once; empty means as they are listed
};

}  // namespace snugfit

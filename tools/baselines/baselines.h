// Other people's planning algorithms, written from their published descriptions, to compare with.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "core/checker.h"
#include "core/effort.h"
#include "tools/metrics/features.h"

namespace snugfit {

// A search stops at its capacity or its load, and otherwise when its work is spent or it is interrupted.
struct BaselineOptions {
  std::optional<Bytes> capacity{};
  bool minimize = false;  // search as if there were no capacity
  std::uint64_t seed = 0;
  Ticks work = 2'000 * kMillisecond;  // for each pool
  Interrupt interrupt{};
};

struct Baseline {
  std::string_view name;
  std::string_view summary;
  Features handles;  // its plans are valid with these, though it may not gain from them
  bool searches;     // more time may give a better plan
  bool seeded;
  // For a problem with one pool. Nothing if it finds no plan.
  std::optional<std::vector<Bytes>> (*place)(const Problem&, const BaselineOptions&);
};

// The baseline lacks a feature that the problem uses, or the problem is too large for it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Valid, except that it may pass a capacity. Each buffer is in its only pool.
struct BaselinePlan {
  std::vector<Bytes> offsets;
  CheckResult checked;
};

[[nodiscard]] std::span<const Baseline> baselines();
// Null if there is none.
[[nodiscard]] const Baseline* baseline_named(std::string_view name);

// Plans each pool in turn and checks the whole. The problem must have passed validate(). Throws Unsupported.
[[nodiscard]] std::optional<BaselinePlan> run_baseline(const Baseline& baseline, const Problem& problem,
                                                       const BaselineOptions& options = {});

}  // namespace snugfit

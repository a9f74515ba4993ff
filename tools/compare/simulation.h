// The static plan beside each run-time allocator, pool by pool.
#pragma once

#include <string>
#include <vector>

#include "api/solve.h"
#include "tools/simulate/replay.h"

namespace snugfit {

class JsonWriter;

class Simulation {
 public:
  // Minimises the peak, and replays each buffer in the pool that the plan gave it. The problem must outlive this.
  Simulation(const Problem& problem, Options options, Bytes granule);

  // Each ends with a line end.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  struct PoolReplays {
    PoolIndex pool = 0;
    std::optional<Bytes> capacity;
    std::optional<Replay> plan{};
    std::vector<Replay> replays{};  // in the order of allocator_kinds()

    // The share of an allocator's peak that the plan does without, if both serve every request.
    [[nodiscard]] std::optional<double> saving(const Replay& replay) const;
    void write_allocators(JsonWriter& json) const;
  };

  [[nodiscard]] std::string table_of(const PoolReplays& pool) const;

  const Problem& problem_;
  const char* status_ = "";
  std::vector<PoolReplays> pools_;
};

}  // namespace snugfit

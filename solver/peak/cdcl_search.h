// Conflict-driven clause learning (cpu/cdcl) as an improver. It decides which of two blocks lies lower, where the
// depth-first searches build from the bottom up. So it is complete for shapes that interlock, and it finds the few
// buffers to blame where alignments, obstacles or several intervals raise the optimum.
//
// The capacity only falls, so every learned clause stays valid, and a refutation raises the lower bound.
#pragma once

#include <optional>

#include "cpu/cdcl/graph_model.h"
#include "solver/improver.h"

namespace snugfit {

class CdclSearch : public Improver {
 public:
  explicit CdclSearch(const Instance& instance) : instance_(instance) {}

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  [[nodiscard]] bool exhausted() const override { return begun_ && (!model_ || solver_.stuck()); }

 private:
  const Instance& instance_;
  std::optional<PairGraph> graph_;
  cdcl::Solver solver_;
  std::optional<cdcl::GraphModel> model_;
  bool begun_ = false;
  Height capacity_ = kSky;
};

}  // namespace snugfit

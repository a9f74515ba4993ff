// The learner as one of the engine's improvers. It decides which of two blocks lies lower, where the other searches
// build from the bottom up. So it is complete for shapes that interlock, and it finds the few buffers to blame where
// alignments, obstacles or several intervals raise the optimum.
#pragma once

#include <optional>

#include "cpu/cdcl/graph_model.h"
#include "solver/improver.h"

namespace snugfit {

// Where more blocks than this are live at once, it hardly ever gets anywhere.
inline constexpr Index kMostCrowdToLearn = 20;

class PrecedenceSearch : public Improver {
 public:
  explicit PrecedenceSearch(const Instance& instance) : instance_(instance) {}

  Ticks improve(Standing& standing, const Turn& turn) override;
  [[nodiscard]] bool exhausted() const override { return begun_ && (!model_ || learner_.stuck()); }

 private:
  const Instance& instance_;
  std::optional<PairGraph> graph_;
  cdcl::Solver learner_;
  std::optional<cdcl::GraphModel> model_;
  bool begun_ = false;
  Height capacity_ = kSky;
};

}  // namespace snugfit

// The learner as one of the engine's improvers. It decides which of two blocks lies lower, where the other searches
// build from the bottom up. So it is complete for shapes that interlock, and it finds the few buffers to blame where
// alignments, obstacles or several intervals raise the optimum.
#pragma once

#include <optional>

#include "cpu/improver.h"
#include "cpu/search_space.h"
#include "learning/graph_model.h"

namespace snugfit {

class PrecedenceSearch : public Improver {
 public:
  explicit PrecedenceSearch(LazySearchSpace& space) : space_(space) {}

  // Of a part's effort, beside the 16 of the other exact searches. `small` says that one descent of those is quick.
  [[nodiscard]] static int share_for(const Instance& instance, bool small);

  Ticks improve(Standing& standing, const Turn& turn) override;
  [[nodiscard]] bool exhausted() const override { return !model_ || learner_.stuck(); }

 private:
  LazySearchSpace& space_;
  std::optional<PairGraph> graph_;
  learning::Learner learner_;
  std::optional<learning::GraphModel> model_;
  Height capacity_ = kSky;
};

}  // namespace snugfit

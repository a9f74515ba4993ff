// The engine's turns on a pool whose sharing no instance can say in full. It gets the problem made stricter by
// overlays. Those give slack but also odd shapes, so the first turn tries both all of them and only those that must be,
// and later turns go to whichever did better.
#pragma once

#include <vector>

#include "solver/constraints/pool_engine.h"

namespace snugfit {

class Restrictions {
 public:
  Restrictions(PoolState& pool, PoolEngine& engine) : pool_(pool), engine_(engine) {}

  // Nothing has been tried, or the bound of one that has is below the pool's peak.
  [[nodiscard]] bool may_gain() const;
  void run(Budget& budget);

 private:
  struct Restriction {
    std::vector<Alias> overlays;
    PoolEngine::Verdict verdict{};
  };

  void search(Restriction& restriction, bool may_draft, Budget& budget);

  PoolState& pool_;
  PoolEngine& engine_;
  std::vector<Restriction> tried_;
  bool drafted_ = false;
};

}  // namespace snugfit

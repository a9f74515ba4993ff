#include "core/lowering/clique_bound.h"

namespace snugfit {

Clique heaviest_clique(const Problem& problem, std::optional<Ticks> /*effort*/) {
  Clique best;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.size[buffer] > best.bytes) best = {.bytes = problem.size[buffer], .buffers = {buffer}};
  }
  return best;
}

}  // namespace snugfit

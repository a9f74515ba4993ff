#include "tools/generate/generate.h"

#include <bit>
#include <stdexcept>

#include "tools/generate/constraints.h"
#include "tools/generate/dataflow.h"
#include "tools/generate/derived.h"
#include "tools/generate/packings.h"
#include "tools/generate/transformer.h"

namespace snugfit {
namespace {

Generated unconstrained(const Recipe& recipe, std::size_t buffers, Random& random) {
  switch (recipe.shape) {
    case Shape::kTraining:
      return {transformer_training(buffers, random), {}, {}};
    case Shape::kInference:
      return {transformer_inference(buffers, random), {}, {}};
    case Shape::kPlanted:
      return planted(buffers, random);
    case Shape::kOverlapping:
      return overlapping(buffers, random);
    case Shape::kTiled:
      return tiled(buffers, random);
    case Shape::kMosaic:
      return mosaic(buffers, random);
    case Shape::kDataflow:
      return {dataflow(buffers, (recipe.constraints & kClocks) != 0, random), {}, {}};
    case Shape::kChained:
      if (recipe.sources.empty()) throw std::invalid_argument("a chain needs at least one source");
      if (recipe.copies < 1) throw std::invalid_argument("a chain needs at least one copy");
      return chained(recipe.sources, recipe.copies, random);
    case Shape::kScratchpad:
      if (recipe.sources.size() != 1) throw std::invalid_argument("a scratchpad needs exactly one source");
      if (recipe.share_per_million < 1 || recipe.share_per_million > kMillion) {
        throw std::invalid_argument("the share must be from 0.000001 to 1");
      }
      return scratchpad(recipe.sources[0], recipe.share_per_million, random);
  }
  throw std::invalid_argument("there is no such shape");
}

}  // namespace

Generated generate(const Recipe& recipe) {
  const std::size_t most = recipe.shape == Shape::kDataflow ? kMostGeneratedOperators : kMostGeneratedBuffers;
  if (recipe.buffers < 1 || recipe.buffers > most) {
    throw std::invalid_argument("the number of buffers must be from 1 to " + std::to_string(most));
  }
  const Features wanted = recipe.constraints;
  if (const Features lacking = wanted & ~(constraints_for(recipe.shape) | kClocks); lacking != 0) {
    throw std::invalid_argument("cannot generate " + list_features(lacking) + " for this shape");
  }
  if ((wanted & kGaps) != 0 && (wanted & kClocks) != 0)
    throw std::invalid_argument("gaps cannot be combined with streams");
  Random random(recipe.seed);
  // Each of these adds a twentieth of the buffers. A graph has its own.
  const Features adding = recipe.shape == Shape::kDataflow ? 0 : wanted & (kAliases | kMayShare | kBranches);
  Generated made = unconstrained(recipe, recipe.buffers - recipe.buffers / 20 * std::popcount(adding), random);
  const std::size_t share = (needs_sources(recipe.shape) ? made.problem.buffers() : recipe.buffers) / 20;
  if (wanted == 0) return made;
  made.problem.has_graph() ? constrain_graph(made, wanted, random) : add_constraints(made, wanted, share, random);
  return made;
}

}  // namespace snugfit

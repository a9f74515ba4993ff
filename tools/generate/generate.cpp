#include "tools/generate/generate.h"

#include <stdexcept>

#include "tools/generate/constraints.h"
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
  if (recipe.buffers < 1 || recipe.buffers > kMostGeneratedBuffers) {
    throw std::invalid_argument("the number of buffers must be from 1 to " + std::to_string(kMostGeneratedBuffers));
  }
  if (const Features lacking = recipe.constraints & ~kGeneratedFeatures; lacking != 0) {
    throw std::invalid_argument("cannot generate " + list_features(lacking));
  }
  Random random(recipe.seed);
  const auto views_for = [&](std::size_t buffers) { return (recipe.constraints & kAliases) != 0 ? buffers / 20 : 0; };
  Generated made = unconstrained(recipe, recipe.buffers - views_for(recipe.buffers), random);
  const std::size_t views = views_for(needs_sources(recipe.shape) ? made.problem.buffers() : recipe.buffers);
  if (recipe.constraints != 0) add_constraints(made, recipe.constraints, views, random);
  return made;
}

}  // namespace snugfit

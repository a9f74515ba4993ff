#include "tools/generate/generate.h"

#include <stdexcept>

#include "tools/generate/constraints.h"
#include "tools/generate/packings.h"
#include "tools/generate/transformer.h"

namespace snugfit {
namespace {

Generated unconstrained(Shape shape, std::size_t buffers, Random& random) {
  if (shape == Shape::kPlanted) return planted(buffers, random);
  if (shape == Shape::kOverlapping) return overlapping(buffers, random);
  return {(shape == Shape::kTraining ? transformer_training : transformer_inference)(buffers, random), {}, {}};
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
  const std::size_t views = (recipe.constraints & kAliases) != 0 ? recipe.buffers / 20 : 0;
  Generated made = unconstrained(recipe.shape, recipe.buffers - views, random);
  if (recipe.constraints != 0) add_constraints(made, recipe.constraints, views, random);
  return made;
}

}  // namespace snugfit

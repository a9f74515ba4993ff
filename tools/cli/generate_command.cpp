// snugfit generate

#include <algorithm>
#include <memory>

#include "io/conversion.h"
#include "io/text/numbers.h"
#include "tools/cli/console.h"
#include "tools/cli/subcommands.h"
#include "tools/generate/generate.h"

namespace snugfit::cli {
namespace {

constexpr Features kInCsv = kAlignments | kGaps | kPins;

struct GenerateRequest {
  Recipe recipe;
  std::string shape;
  std::optional<std::string> output;
};

Shape parse_shape(std::string_view text) {
  const auto* const found = std::ranges::find(kShapeNames, text);
  if (found == kShapeNames.end()) throw BadValue(text, "is not training, inference, planted or overlapping");
  return static_cast<Shape>(found - kShapeNames.begin());
}

Features parse_constraint(std::string_view text) {
  if (text == "all") return kGeneratedFeatures;
  const Features feature = Features{1} << (std::ranges::find(kFeatureNames, text) - kFeatureNames.begin());
  if ((feature & kGeneratedFeatures) == 0)
    throw BadValue(text, "is not one of " + list_features(kGeneratedFeatures) + ", all");
  return feature;
}

ExitStatus run_generate(GenerateRequest request) {
  request.recipe.shape = parse_shape(request.shape);
  const std::string path = request.output.value_or("-");
  const Features beyond_csv = request.recipe.constraints & ~kInCsv;
  if (beyond_csv != 0 && lower_case(path).ends_with(".csv")) {
    throw std::invalid_argument("CSV cannot say " + list_features(beyond_csv) + "; end the output's name in .json");
  }
  const Format format = beyond_csv != 0 || lower_case(path).ends_with(".json") ? Format::kNative : Format::kCsv;
  OutputFile output(path);
  Generated made = generate(request.recipe);
  write_problem({format, std::move(made.problem)}, format, request.shape, output);
  output.commit();
  if (made.optimum) print_message("note", "the optimal peak is " + std::to_string(*made.optimum));
  return ExitStatus::kSuccess;
}

}  // namespace

Command declare_generate(Flags& flags) {
  const auto request = std::make_shared<GenerateRequest>();
  Recipe& recipe = request->recipe;
  flags.positional("SHAPE", request->shape, "training, inference, planted or overlapping");
  flags.count("-n,--buffers", recipe.buffers, "How many; 1000 by default", kMostGeneratedBuffers);
  flags.count("--seed", recipe.seed, "0 by default");
  const auto add_constraint = [&recipe](const std::string& text) { recipe.constraints |= parse_constraint(text); };
  flags.option("--constraints", "NAME,...", add_constraint, list_features(kGeneratedFeatures) + ", or all",
               Flags::Times::kAny);
  flags.path("-o,--output", request->output, "Where to write the problem; standard output by default");
  return [request] { return run_generate(*request); };
}

}  // namespace snugfit::cli

// snugfit generate

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

#include "core/graph.h"
#include "io/conversion.h"
#include "io/input_guard.h"
#include "io/text/numbers.h"
#include "tools/cli/console.h"
#include "tools/cli/subcommands.h"
#include "tools/generate/generate.h"

namespace snugfit::cli {
namespace {

constexpr Features kInCsv = kAlignments | kGaps | kPins | kClocks;

constexpr std::pair<std::string_view, Features> kConstraints[] = {{"alignments", kAlignments},
                                                                  {"gaps", kGaps},
                                                                  {"pins", kPins},
                                                                  {"aliases", kAliases},
                                                                  {"separations", kSeparations},
                                                                  {"penalties", kPenalties},
                                                                  {"pools", kPools},
                                                                  {"may-share", kMayShare},
                                                                  {"branches", kBranches},
                                                                  {"spill-costs", kSpillCosts},
                                                                  {"streams", kClocks}};

struct GenerateRequest {
  Recipe recipe;
  std::string shape;
  bool all_constraints = false;
  std::optional<std::size_t> buffers;
  std::optional<std::size_t> copies;
  std::optional<std::int64_t> share_per_million;
  std::vector<std::string> sources;
  ReadOptions reading;
  std::optional<std::string> output;
};

std::string shape_names() { return fmt::format("{}", fmt::join(kShapeNames, ", ")); }

Shape parse_shape(std::string_view text) {
  const auto* const found = std::ranges::find(kShapeNames, text);
  if (found == kShapeNames.end()) throw BadValue(text, "is not one of " + shape_names());
  return static_cast<Shape>(found - kShapeNames.begin());
}

std::int64_t parse_share(std::string_view text) {
  double share = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), share).ptr;
  if (end == text.data() + text.size() && share >= 1e-6 && share <= 1) return std::llround(share * kMillion);
  throw BadValue(text, "is not a number from 0.000001 to 1");
}

std::string constraint_names() {
  std::string names;
  for (const auto& [name, feature] : kConstraints) names += std::string(name) + ", ";
  return names + "all";
}

void add_constraint(GenerateRequest& request, std::string_view text) {
  const auto* const found = std::ranges::find(kConstraints, text, &std::pair<std::string_view, Features>::first);
  if (found != std::end(kConstraints)) {
    request.recipe.constraints |= found->second;
  } else if (text == "all") {
    request.all_constraints = true;
  } else {
    throw BadValue(text, "is not one of " + constraint_names());
  }
}

// Refuses a flag that the shape would ignore.
Recipe recipe_of(const GenerateRequest& request) {
  Recipe recipe = request.recipe;
  recipe.shape = parse_shape(request.shape);
  if (request.all_constraints) {
    recipe.constraints |= constraints_for(recipe.shape) & ~((recipe.constraints & kClocks) != 0 ? kGaps : 0);
  }
  const auto take = [&](const char* flag, const auto& given, auto& field, bool applies) {
    if (given && !applies) throw std::invalid_argument(fmt::format("{} does not apply to {}", flag, request.shape));
    field = given.value_or(field);
  };
  take("--buffers", request.buffers, recipe.buffers, !needs_sources(recipe.shape));
  take("--copies", request.copies, recipe.copies, recipe.shape == Shape::kChained);
  take("--share", request.share_per_million, recipe.share_per_million, recipe.shape == Shape::kScratchpad);
  if (request.sources.empty() == needs_sources(recipe.shape)) {
    throw std::invalid_argument(request.shape + (request.sources.empty() ? " needs --from" : " takes no --from"));
  }
  return recipe;
}

std::vector<Problem> read_sources(const GenerateRequest& request) {
  std::vector<Problem> sources;
  for (const std::string& path : request.sources) {
    InputGuard{path}.require_distinct(request.output.value_or("-"));
    Notes notes;
    const Problem source = read_problem(path, notes, {}, request.reading).problem;
    sources.push_back(on_timeline(source));
    if (const Features ignored = features_of(source); ignored != 0) {
      notes.push_back(path + ": only lifetimes and sizes are used, not " + list_features(ignored));
    }
    print_notes(notes);
  }
  return sources;
}

ExitStatus run_generate(const GenerateRequest& request) {
  Recipe recipe = recipe_of(request);
  const std::string path = request.output.value_or("-");
  const Features beyond_csv = recipe.constraints & ~kInCsv;
  const bool needs_json = beyond_csv != 0 || recipe.shape == Shape::kDataflow;
  if (needs_json && lower_case(path).ends_with(".csv")) {
    throw std::invalid_argument("CSV cannot say " + (beyond_csv != 0 ? list_features(beyond_csv) : "operators") +
                                "; end the output's name in .json");
  }
  const Format format = needs_json || lower_case(path).ends_with(".json") ? Format::kNative : Format::kCsv;
  const std::vector<Problem> sources = read_sources(request);
  recipe.sources = sources;
  OutputFile output(path);
  Generated made = generate(recipe);
  write_problem({format, std::move(made.problem)}, format, request.shape, output);
  output.commit();
  if (made.optimum) print_message("note", "the optimal peak is " + std::to_string(*made.optimum));
  return ExitStatus::kSuccess;
}

}  // namespace

Command declare_generate(Flags& flags) {
  const auto request = std::make_shared<GenerateRequest>();
  Recipe& recipe = request->recipe;
  const auto parse_number = [](std::string_view text) { return parse_count(text, kMostGeneratedBuffers); };
  flags.positional("SHAPE", request->shape, shape_names());
  flags.parsed("-n,--buffers", "N", request->buffers, parse_number, "How many; 1000 by default");
  flags.paths("--from", request->sources, "The problems to chain, or the one to take a scratchpad from");
  flags.parsed("--copies", "N", request->copies, parse_number, "How many problems to chain; 100 by default");
  flags.parsed("--share", "FRACTION", request->share_per_million, parse_share,
               "A scratchpad's capacity, as a share of the median load; 0.05 by default");
  flags.read_options(request->reading);
  flags.count("--seed", recipe.seed, "0 by default");
  flags.option(
      "--constraints", "NAME,...", [request](const std::string& text) { add_constraint(*request, text); },
      constraint_names(), Flags::Times::kAny);
  flags.path("-o,--output", request->output, "Where to write the problem; standard output by default");
  return [request] { return run_generate(*request); };
}

}  // namespace snugfit::cli

#include "tools/minimalloc/flags.h"

#include <fmt/core.h>
#include <getopt.h>

#include <array>
#include <deque>
#include <functional>
#include <limits>
#include <vector>

#include "io/text/numbers.h"
#include "tools/cli/console.h"

namespace snugfit::minimalloc {
namespace {

struct SearchSwitch {
  const char* name;
  bool Rules::*rule;  // null if Snugfit has no such rule
};

constexpr std::array kSearchSwitches{
    SearchSwitch{"canonical_only", nullptr},
    SearchSwitch{"section_inference", &Rules::spatial_bounds},
    SearchSwitch{"dynamic_ordering", &Rules::dynamic_ordering},
    SearchSwitch{"check_dominance", &Rules::dominance},
    SearchSwitch{"unallocated_floor", nullptr},
    SearchSwitch{"static_preordering", &Rules::static_ordering},
    SearchSwitch{"dynamic_decomposition", &Rules::decomposition},
    SearchSwitch{"monotonic_floor", nullptr},
    SearchSwitch{"hatless_pruning", nullptr},
};

bool parse_truth(const char* text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return false;
  throw BadValue(text, "is not true or false");
}

// getopt_long_only takes one dash or two, as MiniMalloc does and CLI11 does not.
class Parser {
 public:
  using Store = std::function<void(const char* value)>;

  void value(const std::string& name, Store store, int argument = required_argument) {
    options_.push_back(
        {names_.emplace_back(name).c_str(), argument, nullptr, kFirstCode + static_cast<int>(stores_.size())});
    stores_.push_back(std::move(store));
  }

  void boolean(const std::string& name, bool& setting) {
    value(
        name, [&setting](const char* text) { setting = text == nullptr || parse_truth(text); }, optional_argument);
    value(
        "no" + name, [&setting](const char*) { setting = false; }, no_argument);
  }

  void parse(int argc, char** argv) {
    options_.emplace_back();
    for (int code = 0; (code = ::getopt_long_only(argc, argv, ":", options_.data(), nullptr)) != -1;) {
      if (code < kFirstCode) throw BadValue(argv[optind - 1], code == ':' ? "needs a value" : "is not a flag");
      try {
        stores_[code - kFirstCode](optarg);
      } catch (const BadValue& error) {
        throw std::invalid_argument(fmt::format("--{}: {}", names_[code - kFirstCode], error.what()));
      }
    }
    // Such as the value in `--minimize_capacity false`, which needs `=`.
    if (optind < argc) cli::print_message("note", "ignored the argument " + excerpt(argv[optind]));
  }

 private:
  static constexpr int kFirstCode = 256;  // past the letters

  std::deque<std::string> names_;
  std::vector<option> options_;
  std::vector<Store> stores_;
};

}  // namespace

Request parse_flags(int argc, char** argv) {
  Request request;
  Options& options = request.options;
  options.work_limit = std::numeric_limits<std::int64_t>::max();
  bool ignored = false;

  Parser parser;
  parser.value("capacity", [&](const char* text) { options.capacity = parse_capacity(text); });
  parser.value("input", [&](const char* text) { request.input = text; });
  parser.value("output", [&](const char* text) { request.output = text; });
  parser.value("timeout", [&](const char* text) { options.time_limit = parse_duration(text); });
  parser.value("preordering_heuristics", [](const char*) {});
  parser.boolean("validate", request.validate);
  parser.boolean("minimize_capacity", options.minimize);
  parser.boolean("print_solution", request.print_solution);
  parser.boolean("help", request.help);
  for (const auto& [name, rule] : kSearchSwitches) parser.boolean(name, rule ? options.rules.*rule : ignored);
  parser.parse(argc, argv);

  if (request.input.empty() && !request.help) throw std::invalid_argument("--input is missing (see --help)");
  if (!options.capacity && !options.minimize) options.capacity = 0;
  return request;
}

std::string help_text() {
  std::string text = R"(Snugfit, behind MiniMalloc's flags.

Usage: minimalloc --capacity=BYTES --input=FILE [--output=FILE]

  --timeout=TIME       Such as 90s, 1h30m or 500ms; none by default
  --minimize_capacity  Go on to the lowest peak
  --validate           Print PASS and the height; every plan is checked anyway
  --print_solution     Draw the plan on standard output, as a TikZ document

Search switches, which --noNAME or --NAME=false turns off:
)";
  for (const auto& [name, rule] : kSearchSwitches) text += fmt::format("  --{}{}\n", name, rule ? "" : " (no effect)");
  return text + "  --preordering_heuristics=LIST (no effect)\n\nExit status: 0 if a plan was found, otherwise 1.\n";
}

}  // namespace snugfit::minimalloc

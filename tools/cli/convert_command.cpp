// snugfit convert

#include <algorithm>
#include <filesystem>
#include <memory>

#include "io/conversion.h"
#include "io/input_guard.h"
#include "io/text/numbers.h"
#include "tools/cli/console.h"
#include "tools/cli/subcommands.h"

namespace snugfit::cli {
namespace {

struct ConvertRequest {
  std::string input;
  std::string output;
  std::optional<std::string> architecture;
  ReadOptions reading;
  std::optional<Format> format;
  std::optional<Bytes> capacity;
  bool reorder = false;
  std::vector<std::string> droppable;
};

Format parse_format(std::string_view text) {
  if (text == "csv") return Format::kCsv;
  if (text == "json") return Format::kNative;
  if (text == "dsa") return Format::kDsa;
  throw BadValue(text, "is not csv, json or dsa");
}

Format format_named_by(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".csv")) return Format::kCsv;
  if (name.ends_with(".dsa.json")) return Format::kDsa;
  if (name.ends_with(".json")) return Format::kNative;
  throw std::invalid_argument(
      "the output's name does not end in .csv, .json or .dsa.json, so --to must give the format");
}

ExitStatus run_convert(const ConvertRequest& request) {
  require_one_standard_input({request.input, request.architecture});
  const Format format = request.format ? *request.format : format_named_by(request.output);
  InputGuard{request.input, request.architecture}.require_distinct(request.output);
  OutputFile output(request.output);
  Notes notes;
  ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  if (request.capacity) file.options.capacity = request.capacity;
  if (request.reorder) {
    require_graph(file.problem);
    file.options.reorder = true;
  }

  std::string refused;
  for (const auto [name, is_constraint] : losses_of(file, format)) {
    if (is_constraint && std::ranges::count(request.droppable, name) == 0)
      (refused += refused.empty() ? "" : ",") += name;
    notes.push_back("left out, as the format has no place for it: " + std::string(name));
  }
  if (!refused.empty()) {
    throw std::invalid_argument(
        "that format cannot say all of this problem; to write a different problem, add --drop " + refused);
  }
  write_problem(file, format, std::filesystem::path(request.input).stem(), output);
  output.commit();
  print_notes(notes);
  return ExitStatus::kSuccess;
}

}  // namespace

Command declare_convert(Flags& flags) {
  const auto request = std::make_shared<ConvertRequest>();
  flags.input(request->input);
  flags.path("-o,--output", request->output, "Where to write the problem; - for standard output");
  flags.parsed("--to", "csv|json|dsa", request->format, parse_format,
               "The format; by default, by the output's ending: .csv, .json or .dsa.json");
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.capacity(request->capacity);
  flags.flag("--reorder", request->reorder, "Store that a graph's operators may be reordered");
  const auto drop = [&names = request->droppable](const std::string& name) { names.push_back(name); };
  flags.option("--drop", "NAME", drop, "Allow a kind of constraint to be left out; repeatable", Flags::Times::kAny);
  return [request] { return run_convert(*request); };
}

}  // namespace snugfit::cli

#include "io/problem_file.h"

#include "core/check/checker_order.h"
#include "core/graph.h"
#include "io/csv/csv_format.h"
#include "io/dsa/dsa_format.h"
#include "io/file_error.h"
#include "io/json/json_plan.h"
#include "io/json/native_format.h"
#include "io/model_adapter.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

// A title above a CSV header may start like a comment or a list, so those count only without the ending .csv.
bool holds_json(InputFile& file) {
  const std::string_view start = skip_space(without_byte_order_mark(file.peek()));
  const std::string name = lower_case(file.name());
  if (start.starts_with('{') || name.ends_with(".json")) return true;
  if (name.ends_with(".csv")) return false;
  return start.starts_with("//") || start.starts_with("/*") ||
         (start.starts_with('[') && skip_space(start.substr(1)).starts_with('{'));
}

std::shared_ptr<JsonDocument> read_json(InputFile file) {
  return std::make_shared<JsonDocument>(file.read_all(kMaxJsonBytes), file.name());
}

std::optional<InputFile> open_if_given(const std::optional<std::string>& path) {
  return path ? std::optional(InputFile(*path)) : std::nullopt;
}

ProblemFile problem_of(const std::shared_ptr<JsonDocument>& document, std::optional<InputFile> architecture) {
  const JsonValue root = document->root();
  if (root.find("placements")) root.fail("this is a plan, not a problem");
  if (root.find("memory_spaces")) root.fail("this is an architecture, not a problem");
  const bool is_dsa = root.find("schema_version") || root.find("problem");
  ProblemFile file = is_dsa ? read_dsa_problem(document) : read_native_problem(*document);
  if (!architecture) return file;
  const auto chip = read_json(std::move(*architecture));
  if (is_dsa)
    return read_dsa_problem(std::make_shared<JsonDocument>(bind_dsa_document(root, chip->root()), document->name()));
  bind_pools(file.problem, chip->root());
  return file;
}

ProblemFile read_as_told(ProblemFile file, const std::string& name, const ReadOptions& options) {
  if (options.upper == UpperBound::kInclusive && file.format != Format::kCsv) {
    throw FileError(name, "only CSV can have inclusive times; JSON's are half-open");
  }
  if (options.free_pins && file.dsa && !file.problem.pin.empty()) {
    throw FileError(name,
                    "a dsa-solver solution must keep its problem's pins; convert it to Snugfit's JSON to free them");
  }
  if (options.free_pins) file.problem.pin.clear();
  file.upper = options.upper;
  return file;
}

}  // namespace

ProblemFile read_problem(const std::string& path, Notes& notes, const std::optional<std::string>& architecture,
                         const ReadOptions& options) {
  InputFile file(path);
  try {
    return read_problem(std::move(file), notes, open_if_given(architecture), options);
  } catch (const FileError&) {
    if (model_adapter(path).empty()) throw;
    throw FileError(path, "this is a model, not a problem: `snugfit convert` makes one of it");
  }
}

ProblemFile read_problem(InputFile file, Notes& notes, std::optional<InputFile> architecture,
                         const ReadOptions& options) {
  const std::string name = file.name();
  if (holds_json(file))
    return read_as_told(problem_of(read_json(std::move(file)), std::move(architecture)), name, options);
  if (architecture) throw FileError(name, "a CSV problem has no pools to bind to an architecture");
  return read_as_told({Format::kCsv, read_problem_csv(std::move(file), notes, options.upper)}, name, options);
}

ProblemFile parse_problem_json(std::string_view text, const std::string& name,
                               const std::optional<std::string>& architecture, const ReadOptions& options) {
  return read_as_told(problem_of(std::make_shared<JsonDocument>(text, name), open_if_given(architecture)), name,
                      options);
}

void write_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink) {
  if (file.format == Format::kCsv) {
    write_plan_csv(file.problem, plan.offsets, sink, plan.passed_capacity);
  } else {
    write_json_plan(file, plan, sink);
  }
}

MatchedPlan read_plan(InputFile plan, const ProblemFile& file, Notes& notes) {
  if (holds_json(plan)) return read_json_plan(*read_json(std::move(plan)), file);
  if (file.problem.has_flexible_buffers()) {
    throw FileError(plan.name(), "a CSV plan cannot say which pool a buffer is in");
  }
  if (!file.problem.has_graph()) return read_plan_csv(std::move(plan), file.problem, notes, file.upper);
  if (const auto fault = checking::order_fault(file.problem, {})) {
    throw FileError(plan.name(), "a CSV plan cannot give an order, and in the listed one " + *fault);
  }
  return read_plan_csv(std::move(plan), scheduled(file.problem), notes);
}

Hints read_hints(InputFile plan, const ProblemFile& file, Notes& notes) {
  if (holds_json(plan)) return read_json_hints(*read_json(std::move(plan)), file, notes);
  return {read_hints_csv(std::move(plan), file.problem, notes), file.problem.hint_pool};
}

}  // namespace snugfit

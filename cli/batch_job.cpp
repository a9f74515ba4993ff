#include "cli/batch_job.h"

#include "cli/console.h"
#include "cli/summary.h"
#include "io/json_writer.h"
#include "io/problem_file.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

// What `fill` writes, as BatchOutcome holds it.
std::string members_of(const auto& fill) {
  std::string text = packed_json_object(fill);
  text[0] = ',';
  text.resize(text.rfind('}'));
  return text;
}

std::string quote(const std::string& text) { return json_string(valid_utf8(text)); }

}  // namespace

fs::path BatchJob::plan_path() const { return fs::path(setting_.output.value_or("")) / input_.plan_name; }

BatchOutcome BatchJob::solve_input() {
  Notes notes;
  const ProblemFile file = input_.text ? parse_problem_json(*input_.text, input_.name, setting_.architecture)
                                       : read_problem(input_.name, notes, setting_.architecture);
  input_.text.reset();
  const Options options = file.options.under(setting_.options);
  const Result result = solve(file.problem, options);
  cancelled_ = result.stop == Stop::kCancelled;
  if (result.has_plan() && setting_.output) {
    save_unsynced(plan_path(), [&](Sink& sink) { write_plan(file, {result.offsets, result.pools}, sink); });
  }
  const auto write_members = [&](JsonWriter& json) {
    SolveSummary{file.problem, result, std::nullopt, options.capacity, result.seconds}.write_fields(json);
    if (!notes.empty()) json.key("notes").list(notes, [&](const std::string& note) { json.value(valid_utf8(note)); });
    if (!result.has_plan() || setting_.output) return;
    json.key("offsets").values(result.offsets);
    if (!result.pools.empty()) json.key("buffer_pools").values(result.pools);
  };
  return {exit_status_of(result), members_of(write_members)};
}

BatchOutcome BatchJob::solve_or_resume() {
  // A pipe cannot be read twice.
  if (!setting_.output || !fs::is_regular_file(input_.name)) return solve_input();
  const BatchRecord record(*setting_.output, input_.plan_name, input_.name, setting_.options, setting_.architecture);
  if (const std::optional<BatchOutcome> earlier = record.read()) {
    return {earlier->status, earlier->members + R"(,"resumed":true)"};
  }
  BatchOutcome outcome = solve_input();
  if (!cancelled_) record.write(outcome);
  return outcome;
}

void BatchJob::run() {
  if (*setting_.options.cancel) return;
  BatchOutcome outcome;
  try {
    outcome = solve_or_resume();
  } catch (const std::exception& failure) {
    outcome = {ExitStatus::kError, R"(,"status":"error","error":)" + quote(cause_of(failure))};
  }
  status = outcome.status;
  if (setting_.output && status == ExitStatus::kSuccess) outcome.members += R"(,"plan":)" + quote(plan_path());
  line = R"({"input":)" + quote(input_.name) + outcome.members + "}\n";
}

}  // namespace snugfit::cli

#include "tools/cli/batch_job.h"

#include <algorithm>

#include "core/checker.h"
#include "io/file_error.h"
#include "io/json/json_writer.h"
#include "io/problem_file.h"
#include "tools/cli/console.h"
#include "tools/cli/summary.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

// What `fill` writes, without the braces around it.
std::string members_of(const auto& fill) {
  const std::string object = packed_json_object(fill);
  return object.substr(1, object.rfind('}') - 1);
}

bool is_valid_and_no_worse(const std::string& plan_path, const ProblemFile& file, const Options& options,
                           const Result& result) {
  MatchedPlan plan;
  try {
    Notes unused;
    plan = read_plan(plan_path, file, unused);
  } catch (const FileError&) {
    return false;
  }
  if (plan.mismatch || (!options.reorder && !std::ranges::is_sorted(plan.order))) return false;
  const CheckResult checked = check(file.problem, plan.offsets, options.capacity, plan.pools, plan.order);
  if (checked.fault) return false;
  for (const TermResult& term : result.objective) {
    if (checked.values[term.term] != term.value) return checked.values[term.term] < term.value;
  }
  return true;
}

}  // namespace

fs::path BatchJob::plan_path() const { return fs::path(setting_.output.value_or("")) / input_.plan_name; }

BatchOutcome BatchJob::solve_input(const BatchRecord* record) {
  Notes notes;
  const ProblemFile file = input_.text
                               ? parse_problem_json(*input_.text, input_.name, setting_.architecture, setting_.reading)
                               : read_problem(input_.name, notes, setting_.architecture, setting_.reading);
  input_.text.reset();
  const Options options = setting_.search.for_file(file);
  const Result result = solve(file.problem, options);
  const bool cut_short = result.stop == Stop::kCancelled || result.stop == Stop::kOutOfMemory;
  kept_earlier_plan_ = record != nullptr && (cut_short || !result.has_plan()) && record->owns_plan() &&
                       is_valid_and_no_worse(plan_path(), file, options, result);
  const auto write_members = [&](JsonWriter& json) {
    SolveSummary{file.problem, result, std::nullopt, options.capacity, result.seconds, /*stats=*/false, options.reorder}
        .write_fields(json);
    if (!notes.empty()) json.key("notes").list(notes, [&](const std::string& note) { json.value(valid_utf8(note)); });
    if (kept_earlier_plan_) json.field("kept", true);
    if (!result.has_plan() || record != nullptr) return;
    json.key("offsets").values(result.offsets);
    if (!result.pools.empty()) json.key("buffer_pools").values(result.pools);
  };
  BatchOutcome outcome{exit_status_of(result), members_of(write_members)};
  if (record != nullptr && !kept_earlier_plan_) {
    StringSink plan;
    if (result.has_plan()) write_plan(file, plan_of(result), plan);
    record->replace_plan(plan.text, outcome, cut_short);
  }
  return outcome;
}

BatchOutcome BatchJob::solve_or_resume() {
  if (!setting_.output) return solve_input(nullptr);
  const BatchRecord record(setting_, input_.plan_name, input_.name);
  if (std::optional<BatchOutcome> earlier = record.standing_outcome()) return std::move(*earlier);
  try {
    return solve_input(&record);
  } catch (const std::exception&) {
    record.remove_plan_of_changed_problem();
    throw;
  }
}

void BatchJob::run() {
  if (*setting_.search.options.cancel) return;
  BatchOutcome outcome;
  try {
    outcome = solve_or_resume();
  } catch (const std::exception& failure) {
    outcome.status = ExitStatus::kError;
    outcome.members = members_of([&](JsonWriter& json) {
      json.field("status", "error");
      json.field("error", valid_utf8(cause_of(failure)));
    });
  }
  status = outcome.status;
  line = packed_json_object([&](JsonWriter& json) {
    json.field("input", valid_utf8(input_.name));
    json.spelled(outcome.members);
    if (outcome.resumed) json.field("resumed", true);
    if (setting_.output && (status == ExitStatus::kSuccess || kept_earlier_plan_)) {
      json.field("plan", valid_utf8(plan_path().string()));
    }
  });
}

}  // namespace snugfit::cli

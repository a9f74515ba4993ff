#include "tools/compare/runs.h"

#include <fmt/core.h>

#include "io/file_error.h"
#include "io/input_file.h"
#include "io/json/json.h"
#include "io/json/json_writer.h"
#include "io/text/text.h"
#include "tools/metrics/layout.h"

namespace snugfit {
namespace {

Run run_of(const JsonValue& line) {
  const auto count = [&](std::string_view key) {
    const std::optional<JsonValue> value = line.given(key);
    return value ? std::optional(value->integer(0)) : std::nullopt;
  };
  const auto seconds = [&](std::string_view key) {
    const std::optional<JsonValue> value = line.given(key);
    if (value) value->require(value->number() >= 0 && value->number() <= 1e9, "expected from 0 to 1e9 seconds");
    return value ? std::optional(value->number()) : std::nullopt;
  };
  const auto text = [&](std::string_view key) { return line.given(key) ? line[key].text() : std::string(); };
  Run run{.problem = line["problem"].text(),
          .fingerprint = text("fingerprint"),
          .buffers = count("buffers").value_or(0),
          .load = line["load"].integer(0),
          .capacity = count("capacity"),
          .algorithm = line["algorithm"].text(),
          .time_limit = seconds("time_limit"),
          .work_limit = count("work_limit"),
          .seed = line.given("seed") ? line["seed"].natural() : 0,
          .repetition = count("repetition").value_or(0),
          .outcome = static_cast<RunOutcome>(line["status"].choice(kOutcomeNames)),
          .reason = text("reason"),
          .peak = count("peak"),
          .reuse_cost = count("reuse_cost"),
          .seconds = seconds("seconds")};
  line.require(run.peak || !run.fits(), "a run with a plan needs a peak");
  return run;
}

}  // namespace

std::string json_line(const Run& run) {
  return packed_json_object([&run](JsonWriter& json) {
    json.field("problem", valid_utf8(run.problem));
    json.field("fingerprint", run.fingerprint);
    json.field("buffers", run.buffers);
    json.field("load", run.load);
    json.field("capacity", run.capacity);
    json.field("algorithm", valid_utf8(run.algorithm));
    json.decimal_field("time_limit", run.time_limit);
    json.field("work_limit", run.work_limit);
    json.field("seed", run.seed);
    json.field("repetition", run.repetition);
    json.field("status", name_of(run.outcome));
    json.field("reason", run.reason.empty() ? std::nullopt : std::optional(valid_utf8(run.reason)));
    json.field("peak", run.peak);
    json.decimal_field("waste", run.peak ? waste_of(*run.peak, run.load) : std::nullopt);
    json.field("reuse_cost", run.reuse_cost);
    json.decimal_field("seconds", run.seconds);
  });
}

std::vector<Run> read_runs(const std::string& path) {
  InputFile file(path);
  const std::string contents = file.read_all(kMaxJsonBytes);
  std::vector<Run> runs;
  std::string_view rest = contents;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  for (std::size_t row = 1; !rest.empty(); ++row) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    JsonDocument document(line, fmt::format("{}, row {}", file.name(), row));
    document.allow_whole_floats();
    runs.push_back(run_of(document.root()));
  }
  if (runs.empty()) throw FileError(file.name(), "there are no results in it");
  return runs;
}

}  // namespace snugfit

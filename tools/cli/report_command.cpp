// snugfit report

#include <filesystem>
#include <memory>
#include <utility>

#include "api/explanation_text.h"
#include "io/input_guard.h"
#include "io/problem_file.h"
#include "io/text/text.h"
#include "tools/cli/console.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"
#include "tools/report/report.h"

namespace snugfit::cli {
namespace {

struct ReportRequest {
  std::string input;
  std::optional<std::string> plan;
  std::optional<std::string> output;
  std::optional<std::string> architecture;
  ReadOptions reading;
  std::optional<std::string> title;
  bool json = false;
  SearchFlags search;
};

// What there is to draw, and how the command will end.
struct Subject {
  std::vector<Bytes> offsets;
  std::vector<PoolIndex> pools;
  std::string verdict{};
  std::vector<Finding> findings{};
  ExitStatus without_plan = ExitStatus::kRefuted;
};

Subject given_plan(MatchedPlan plan) {
  if (plan.mismatch) return {{}, {}, "invalid", {{"The plan is not for this problem: " + *plan.mismatch}}};
  return {std::move(plan.offsets), std::move(plan.pools)};
}

Subject solved(const Problem& problem, Options options) {
  options.cancel = &cancel_on_interrupt();
  Result result = solve(problem, options);
  Subject subject{std::move(result.offsets), std::move(result.pools), name_of(result.status)};
  if (result.has_plan()) return subject;
  if (result.status == Status::kUnknown) subject.without_plan = ExitStatus::kUnknown;
  Explanation why = explain(problem, options, result, OverCapacityPlan::kYes);
  // The report marks such a placement itself, so it is not described.
  if (std::optional<Result> over = std::exchange(why.over_capacity, std::nullopt)) {
    subject.offsets = std::move(over->offsets);
    subject.pools = std::move(over->pools);
  }
  if (why.contradiction) subject.findings.push_back({why.contradiction.text, why.contradiction.buffers});
  for (ExplanationLine& line : describe(problem, why)) {
    subject.findings.push_back({std::string(line.label) + ": " + line.sentence, std::move(line.buffers)});
  }
  return subject;
}

// Any other ending is refused, since it is more likely a plan or a problem given by mistake.
bool names_picture(const std::string& path) {
  const std::string ending = lower_case(std::filesystem::path(path).extension().string());
  if (ending != ".svg" && ending != ".html" && ending != ".htm" && !ending.empty()) {
    throw std::invalid_argument("the output's name must end in .html or .svg");
  }
  return ending == ".svg";
}

ExitStatus run_report(const ReportRequest& request) {
  require_one_standard_input({request.input, request.plan, request.architecture});
  if (!request.output && !request.json) throw std::invalid_argument("--output or --json is required (see --help)");
  const bool picture = request.output && names_picture(*request.output);
  InputGuard{request.input, request.plan, request.architecture}.require_distinct(request.output);
  std::optional<OutputFile> output;
  if (request.output) output.emplace(*request.output);

  Notes notes;
  const ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  if (output && !picture) Report::require_page_size(file.problem);
  const Options options = request.search.over(file.options);
  Subject subject = request.plan ? given_plan(read_plan(*request.plan, file, notes)) : solved(file.problem, options);
  print_notes(notes);

  ReportOptions shown{.pools = subject.pools,
                      .capacity = options.capacity,
                      .verdict = subject.verdict,
                      .findings = std::move(subject.findings)};
  if (request.input != "-") shown.title = std::filesystem::path(request.input).filename();
  if (request.title) shown.title = *request.title;
  const Report report(file.problem, subject.offsets, std::move(shown));
  if (output) {
    output->write(picture ? report.svg() : report.html());
    output->commit();
  }
  if (request.json) print(output && output->is_standard_output() ? stderr : stdout, report.json());
  if (report.valid) return ExitStatus::kSuccess;
  if (!request.json)
    print_message(report.verdict, report.findings.empty() ? "there is no plan" : report.findings[0].text);
  return subject.without_plan;
}

}  // namespace

Command declare_report(Flags& flags) {
  const auto request = std::make_shared<ReportRequest>();
  flags.input(request->input);
  flags.positional("PLAN", request->plan, "The plan to show; without one, the problem is solved first");
  flags.path("-o,--output", request->output, "A page (.html) or a picture (.svg); - for a page on standard output");
  flags.flag("--json", request->json, "Print the fragmentation figures as a JSON object");
  flags.option(
      "--title", "TEXT", [&title = request->title](const std::string& text) { title = text; },
      "The input's name by default");
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.solver_options(request->search);
  return [request] { return run_report(*request); };
}

}  // namespace snugfit::cli

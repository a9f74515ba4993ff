// snugfit report

#include <filesystem>
#include <memory>
#include <sstream>
#include <utility>

#include "io/input_guard.h"
#include "io/problem_file.h"
#include "io/text/text.h"
#include "tools/cli/console.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"
#include "tools/report/solved.h"

namespace snugfit::cli {
namespace {

struct ReportRequest {
  std::string input;
  std::optional<std::string> plan;
  std::optional<std::string> output;
  std::optional<std::string> architecture;
  ReadOptions reading;
  std::optional<std::string> title;
  std::string note;
  bool json = false;
  SearchFlags search;
};

Report report_of_plan(const Problem& problem, const MatchedPlan& plan, const Options& options, std::string title) {
  ReportOptions shown{.capacity = options.capacity, .title = std::move(title)};
  if (plan.mismatch) {
    shown.verdict = "invalid";
    shown.findings = {{"The plan is not for this problem: " + *plan.mismatch}};
    return {problem, {}, std::move(shown)};
  }
  shown.pools = plan.pools;
  shown.order = plan.order;
  return {problem, plan.offsets, std::move(shown)};
}

Report report_of_solve(const Problem& problem, Options options, std::string title) {
  options.cancel = &cancel_on_interrupt();
  const Result result = solve(problem, options);
  return report_of(problem, result, explain(problem, options, result, OverCapacityPlan::kYes), options.capacity,
                   std::move(title));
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
  const Options options = request.search.for_file(file);
  std::string title = request.title.value_or(
      request.input == "-" ? ReportOptions().title : std::filesystem::path(request.input).filename().string());
  Report report = request.plan
                      ? report_of_plan(file.problem, read_plan(*request.plan, file, notes), options, std::move(title))
                      : report_of_solve(file.problem, options, std::move(title));
  print_notes(notes);
  std::istringstream lines(request.note);
  for (std::string line; std::getline(lines, line);) report.notes.push_back(line);
  if (output) {
    output->write(picture ? report.svg() : report.html());
    output->commit();
  }
  if (request.json) print(output && output->is_standard_output() ? stderr : stdout, report.json());
  if (report.valid) return ExitStatus::kSuccess;
  if (!request.json)
    print_message(report.verdict, report.findings.empty() ? "there is no plan" : report.findings[0].line());
  return report.verdict == name_of(Status::kUnknown) ? ExitStatus::kUnknown : ExitStatus::kRefuted;
}

}  // namespace

Command declare_report(Flags& flags) {
  const auto request = std::make_shared<ReportRequest>();
  flags.input(request->input);
  flags.positional("PLAN", request->plan, "The plan to show; without one, the problem is solved first");
  flags.path("-o,--output", request->output, "A page (.html) or a picture (.svg); - for a page on standard output");
  flags.flag("--json", request->json, "Print the figures as a JSON object");
  flags.option(
      "--title", "TEXT", [&title = request->title](const std::string& text) { title = text; },
      "The input's name by default");
  flags.option(
      "--note", "TEXT", [&note = request->note](const std::string& text) { note = text; },
      "Lines to show above the plan");
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.solver_options(request->search);
  return [request] { return run_report(*request); };
}

}  // namespace snugfit::cli

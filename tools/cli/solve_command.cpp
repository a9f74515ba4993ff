// snugfit solve

#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "io/input_guard.h"
#include "io/output_file.h"
#include "io/problem_file.h"
#include "tools/cli/console.h"
#include "tools/cli/progress_line.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"
#include "tools/cli/summary.h"

namespace snugfit::cli {
namespace {

struct SolveRequest {
  std::string input;
  std::optional<std::string> output;
  std::optional<std::string> hints;
  std::optional<std::string> architecture;
  ReadOptions reading;
  std::optional<std::string> over_capacity;
  bool json = false;
  bool stats = false;
  bool no_explain = false;
  SearchFlags search;
};

Result solve_interactively(const Problem& problem, Options options) {
  ProgressLine progress_line;
  if (progress_line.enabled()) options.on_progress = [&](const Progress& progress) { progress_line.update(progress); };
  return solve(problem, options);
}

ExitStatus run_solve(const SolveRequest& request) {
  require_one_standard_input({request.input, request.hints, request.architecture});
  // A plan may replace the one that it started from, but one that does not fit may not.
  InputGuard{request.input, request.architecture}.require_distinct(request.output);
  InputGuard{request.input, request.architecture, request.hints}.require_distinct(request.over_capacity);
  std::optional<OutputFile> output;
  if (request.output) output.emplace(*request.output);
  std::optional<OutputFile> over_capacity;
  if (request.over_capacity) over_capacity.emplace(*request.over_capacity);

  Notes notes;
  ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  Problem& problem = file.problem;
  Options options = request.search.over(file.options);
  // --hints steers this run only: the plan keeps the input's own columns.
  Hints hints = request.hints ? read_hints(InputFile(*request.hints), file, notes) : Hints();
  const auto swap_hints = [&] {
    problem.hint.swap(hints.offsets);
    problem.hint_pool.swap(hints.pools);
  };
  if (request.hints) swap_hints();
  print_notes(notes);

  options.cancel = &cancel_on_interrupt();
  const auto start = std::chrono::steady_clock::now();
  const Result result = solve_interactively(problem, options);
  std::optional<Explanation> explanation;
  if (!result.has_plan() && (over_capacity || (result.status == Status::kInfeasible && !request.no_explain))) {
    explanation = explain(problem, options, result, over_capacity ? OverCapacityPlan::kYes : OverCapacityPlan::kNo);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (request.hints) swap_hints();
  if (output && result.has_plan()) {
    write_plan(file, {result.offsets, result.pools}, *output);
    output->commit();
  }
  if (over_capacity && explanation && explanation->over_capacity) {
    const Result& plan = *explanation->over_capacity;
    write_plan(file, {plan.offsets, plan.pools, problem.capacity_of(0, options.capacity).value_or(0)}, *over_capacity);
    over_capacity->commit();
  }
  const auto takes_stdout = [](const std::optional<OutputFile>& to) { return to && to->is_standard_output(); };
  const SolveSummary summary{problem, result, explanation, options.capacity, elapsed.count(), request.stats};
  print(takes_stdout(output) || takes_stdout(over_capacity) ? stderr : stdout,
        request.json ? summary.json() : summary.text());
  return exit_status_of(result);
}

}  // namespace

Command declare_solve(Flags& flags) {
  const auto request = std::make_shared<SolveRequest>();
  flags.input(request->input);
  flags.path("-o,--output", request->output, "Where to write the plan; - for standard output");
  flags.json(request->json);
  flags.flag("--stats", request->stats, "Also say where the search spent its work, and what that gained");
  flags.path("--hints", request->hints, "Start from an earlier plan");
  flags.path("--over-capacity", request->over_capacity, "If nothing fits, write the best plan there, marked as such");
  flags.flag("--no-explain", request->no_explain, "Do not work out why an infeasible problem does not fit");
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.solver_options(request->search);
  return [request] { return run_solve(*request); };
}

}  // namespace snugfit::cli

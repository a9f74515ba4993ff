// snugfit solve

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "core/check/checker_order.h"
#include "core/util/gather.h"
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
  std::optional<std::string> summary;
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

Graph listed_in_order(const Graph& graph, const std::vector<std::size_t>& order) {
  std::vector<std::size_t> place_of(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) place_of[order[place]] = place;
  Graph listed{gather_column(graph.operators, order), graph.outputs};
  for (Operator& step : listed.operators) step.after = gather_column(place_of, step.after);
  return listed;
}

// Plans name their operators, so listing those anew changes nothing that is written.
void start_from_order(Problem& problem, const std::vector<std::size_t>& order, const Options& options, Notes& notes) {
  // Gaps count time in the listed order.
  if (std::ranges::is_sorted(order) || !problem.gaps.empty()) return;
  if (!options.reorder) {
    notes.emplace_back("the hints are for another order, which only --reorder may use");
  } else if (const auto fault = checking::order_fault(problem, order)) {
    notes.push_back("ignored the order of the hints, in which " + *fault);
  } else {
    problem.graph = listed_in_order(problem.graph, order);
  }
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
  InputGuard{request.input, request.architecture, request.hints}.require_distinct(request.summary);
  std::optional<OutputFile> summary_file;
  if (request.summary) summary_file.emplace(*request.summary);

  Notes notes;
  ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  Problem& problem = file.problem;
  Options options = request.search.for_file(file);
  // --hints steers this run only: the plan keeps the input's own columns.
  Hints hints = request.hints ? read_hints(InputFile(*request.hints), file, notes) : Hints();
  const auto swap_hints = [&] {
    problem.hint.swap(hints.offsets);
    problem.hint_pool.swap(hints.pools);
  };
  if (request.hints) swap_hints();
  start_from_order(problem, hints.order, options, notes);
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
    write_plan(file, plan_of(result), *output);
    output->commit();
  }
  if (over_capacity && explanation && explanation->over_capacity) {
    const Bytes capacity = problem.capacity_of(0, options.capacity).value_or(0);
    write_plan(file, plan_of(*explanation->over_capacity, capacity), *over_capacity);
    over_capacity->commit();
  }
  const auto takes_stdout = [](const std::optional<OutputFile>& to) { return to && to->is_standard_output(); };
  const SolveSummary summary{problem,         result,        explanation,    options.capacity,
                             elapsed.count(), request.stats, options.reorder};
  if (summary_file) {
    summary_file->write(summary.json());
    summary_file->commit();
  }
  print(takes_stdout(output) || takes_stdout(over_capacity) || takes_stdout(summary_file) ? stderr : stdout,
        request.json ? summary.json() : summary.text());
  return exit_status_of(result);
}

}  // namespace

Command declare_solve(Flags& flags) {
  const auto request = std::make_shared<SolveRequest>();
  flags.input(request->input);
  flags.path("-o,--output", request->output, "Where to write the plan; - for standard output");
  flags.json(request->json);
  flags.path("--summary", request->summary, "Also write the summary there, as JSON");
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

// snugfit check

#include <memory>

#include "core/checker.h"
#include "io/problem_file.h"
#include "tools/cli/console.h"
#include "tools/cli/subcommands.h"
#include "tools/cli/summary.h"

namespace snugfit::cli {
namespace {

struct CheckRequest {
  std::string input;
  std::string plan;
  std::optional<Bytes> capacity;
  std::optional<std::string> architecture;
  ReadOptions reading;
  bool json = false;
};

ExitStatus run_check(const CheckRequest& request) {
  require_one_standard_input({request.input, request.plan, request.architecture});
  Notes notes;
  const ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  const MatchedPlan plan = read_plan(request.plan, file, notes);
  print_notes(notes);

  const std::optional<Bytes> capacity = request.capacity ? request.capacity : file.options.capacity;
  CheckResult result = check(file.problem, plan.offsets, capacity, plan.pools, plan.order);
  if (plan.mismatch) result.fault = plan.mismatch;  // it explains whatever else is wrong
  const CheckSummary summary{file.problem, result, capacity};
  print(stdout, request.json ? summary.json() : summary.text());
  return result.fault ? ExitStatus::kRefuted : ExitStatus::kSuccess;
}

}  // namespace

Command declare_check(Flags& flags) {
  const auto request = std::make_shared<CheckRequest>();
  flags.input(request->input);
  flags.positional("PLAN", request->plan, "The plan; - for standard input");
  flags.capacity(request->capacity);
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.json(request->json);
  return [request] { return run_check(*request); };
}

}  // namespace snugfit::cli

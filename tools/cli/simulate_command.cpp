// snugfit simulate

#include <memory>

#include "io/problem_file.h"
#include "io/text/numbers.h"
#include "tools/cli/console.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"
#include "tools/compare/simulation.h"
#include "tools/simulate/projection.h"

namespace snugfit::cli {
namespace {

struct SimulateRequest {
  std::string input;
  std::optional<std::string> architecture;
  ReadOptions reading;
  Bytes granule = 1;
  bool json = false;
  SearchFlags search;
};

Bytes parse_granule(std::string_view text) {
  const Bytes granule = parse_bytes(text);
  if (granule < 1 || granule > Bytes{1} << 30) throw BadValue(text, "is not from 1 byte to 1GiB");
  return granule;
}

ExitStatus run_simulate(const SimulateRequest& request) {
  require_one_standard_input({request.input, request.architecture});
  Notes notes;
  const ProblemFile file = read_problem(request.input, notes, request.architecture, request.reading);
  if (const Features ignored = features_of(file.problem) & kUnprojected; ignored != 0) {
    notes.push_back("the run-time allocators ignore what only the static plan honours: " + list_features(ignored));
  }
  print_notes(notes);
  Options options = request.search.for_file(file);
  options.cancel = &cancel_on_interrupt();
  const Simulation simulation(file.problem, options, request.granule);
  print(stdout, request.json ? simulation.json() : simulation.text());
  return ExitStatus::kSuccess;
}

}  // namespace

Command declare_simulate(Flags& flags) {
  const auto request = std::make_shared<SimulateRequest>();
  flags.input(request->input);
  flags.json(request->json);
  flags.parsed("--granule", "BYTES", request->granule, parse_granule,
               "The run-time allocators round sizes up to this; 1 by default");
  flags.architecture(request->architecture);
  flags.read_options(request->reading);
  flags.solver_options(request->search);
  return [request] { return run_simulate(*request); };
}

}  // namespace snugfit::cli

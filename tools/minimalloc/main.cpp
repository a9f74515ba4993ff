// Stands in for MiniMalloc's command.
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>

#include "io/csv/csv_format.h"
#include "io/input_guard.h"
#include "io/output_file.h"
#include "tools/cli/console.h"
#include "tools/cli/program.h"
#include "tools/minimalloc/flags.h"
#include "tools/minimalloc/tikz.h"

namespace snugfit::minimalloc {
namespace {

std::string why_no_plan(const Result& result, const Options& options) {
  if (result.contradiction) return "no plan fits at any capacity: " + result.contradiction.text;
  if (result.status == Status::kInfeasible && options.capacity) {
    return fmt::format("no plan fits in a capacity of {}; it takes at least {}", *options.capacity, result.lower_bound);
  }
  return result.stop == Stop::kTimeLimit ? "the timeout came before a plan was found" : "no plan was found";
}

int run(const Request& request) {
  if (request.help) {
    cli::print(stdout, help_text());
    return EXIT_FAILURE;
  }
  std::optional<OutputFile> output;
  if (!request.output.empty()) {
    InputGuard{request.input}.require_distinct(request.output);
    output.emplace(request.output);
  }
  Notes notes;
  const Problem problem = read_minimalloc_csv(InputFile(request.input), notes);
  cli::print_notes(notes);

  const Result result = solve(problem, request.options);
  // Scripts read these two lines, so they have MiniMalloc's words.
  std::fputs(fmt::format("Elapsed time {:.3f}s\n", result.seconds).c_str(), stderr);
  if (!result.has_plan()) throw std::runtime_error(why_no_plan(result, request.options));
  if (request.validate) std::fputs(fmt::format("Validation PASS, height {}\n", result.peak).c_str(), stderr);
  if (request.print_solution) cli::print(stdout, tikz_document(problem, result.offsets, request.options.capacity));
  if (output) {
    write_minimalloc_plan(problem, result.offsets, *output);
    output->commit();
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace snugfit::minimalloc

int main(int argc, char** argv) {
  using namespace snugfit;
  return cli::run_program("minimalloc", EXIT_FAILURE,
                          [&] { return minimalloc::run(minimalloc::parse_flags(argc, argv)); });
}

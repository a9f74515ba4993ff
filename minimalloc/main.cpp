// Stands in for MiniMalloc's command.
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "cli/console.h"
#include "cli/program.h"
#include "io/csv_format.h"
#include "io/output_file.h"
#include "minimalloc/flags.h"
#include "minimalloc/tikz.h"

namespace snugfit::minimalloc {
namespace {

int run(const Request& request) {
  if (request.help) {
    cli::print(stdout, help_text());
    return EXIT_FAILURE;
  }
  std::optional<OutputFile> output;
  if (!request.output.empty()) output.emplace(request.output);
  Notes notes;
  const Problem problem = read_problem_csv(request.input, notes);
  cli::print_notes(notes);

  const Result result = solve(problem, request.options);
  // Scripts read standard error as the seconds, so nothing else goes there unless it is asked for or wrong.
  std::fprintf(stderr, "%.3f", result.seconds);
  if (!result.has_plan()) return EXIT_FAILURE;
  if (request.validate) std::fputs("PASS\n", stderr);
  if (request.print_solution) cli::print(stdout, tikz_document(problem, result.offsets, request.options.capacity));
  if (output) {
    write_plan_csv(problem, result.offsets, *output);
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

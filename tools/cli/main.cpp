#include "tools/cli/arguments.h"
#include "tools/cli/model_handover.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  namespace cli = snugfit::cli;
  return cli::run_program("snugfit", static_cast<int>(cli::ExitStatus::kError), [&] {
    cli::hand_over_if_model({argv, argv + argc});
    return static_cast<int>(cli::parse_arguments(argc, argv)());
  });
}

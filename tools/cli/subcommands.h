// The list of subcommands. Each lives in a file of its own, declares its flags, and returns what to run once they are
// read.
#pragma once

#include <array>

#include "tools/cli/arguments.h"

namespace snugfit::cli {

Command declare_solve(Flags& flags);
Command declare_check(Flags& flags);
Command declare_convert(Flags& flags);
Command declare_batch(Flags& flags);
Command declare_report(Flags& flags);
Command declare_simulate(Flags& flags);
Command declare_bench(Flags& flags);
Command declare_generate(Flags& flags);

struct Subcommand {
  const char* name;
  Command (*declare)(Flags&);
  const char* description;
};

inline constexpr std::array kSubcommands{
    Subcommand{"solve", declare_solve, "Give every buffer an offset"},
    Subcommand{"check", declare_check, "Say whether a plan is valid for a problem"},
    Subcommand{"convert", declare_convert, "Write a problem in another format"},
    Subcommand{"batch", declare_batch, "Solve many problems at once"},
    Subcommand{"report", declare_report, "Draw a plan and measure its fragmentation"},
    Subcommand{"simulate", declare_simulate, "Compare a plan with run-time allocators"},
    Subcommand{"bench", declare_bench, "Compare planning algorithms over many problems"},
    Subcommand{"generate", declare_generate, "Write a seeded problem"},
};

}  // namespace snugfit::cli

// How the command answers signals.
#pragma once

#include <atomic>

namespace snugfit::cli {

// A closed pipe or a file-size limit then fails the write, with a message, instead of killing the process.
void report_write_failures_as_errors();

// From now on the first SIGINT or SIGTERM sets the returned flag, and a second one kills the process.
[[nodiscard]] std::atomic<bool>& cancel_on_interrupt();

// Ctrl-C is a person's choice of limit. SIGTERM is an abort, which a build must not take for success.
void die_if_terminated();

}  // namespace snugfit::cli

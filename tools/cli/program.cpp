#include "tools/cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <mutex>

#include "tools/cli/console.h"
#include "tools/cli/signals.h"

namespace snugfit::cli {
namespace {

int status_on_terminate = EXIT_FAILURE;

// A file opened later would take a closed stream's number, and what was meant for the stream would go into the file.
// Opened the wrong way round, the stand-ins still fail when they are used.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// oneTBB's workers end here when there is no memory to start another.
[[noreturn]] void on_terminate() {
  static std::mutex first_thread_only;
  first_thread_only.lock();
  if (!std::current_exception()) {
    print_message("error", "out of memory, or an internal fault");
  } else {
    try {
      throw;
    } catch (const std::exception& error) {
      print_message("error", cause_of(error));
    }
  }
  std::_Exit(status_on_terminate);
}

}  // namespace

int run_program(const char* name, int error_status, const std::function<int()>& work) {
  set_program_name(name);
  status_on_terminate = error_status;
  std::set_terminate(on_terminate);
  occupy_closed_streams();
  report_write_failures_as_errors();
  int status = error_status;
  try {
    status = work();
  } catch (const std::exception& error) {
    print_message("error", cause_of(error));
  }
  die_if_terminated();
  return status;
}

}  // namespace snugfit::cli

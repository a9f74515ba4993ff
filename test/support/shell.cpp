#include "test/support/shell.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

namespace snugfit {
namespace {

// The shell catches signals too, until its exec.
bool snugfit_catches(pid_t process, int signal) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  std::string line;
  if (!std::getline(status, line) || line != "Name:\tsnugfit") return false;
  while (std::getline(status, line)) {
    if (line.starts_with("SigCgt:")) return (std::stoull(line.substr(7), nullptr, 16) >> (signal - 1) & 1) != 0;
  }
  return false;
}

}  // namespace

Shell::Shell(const ScratchFolder& folder, const std::string& script) {
  std::array<std::string, 7> words{"sh",
                                   "-c",
                                   R"(PATH="$1:$PATH"; cd "$2"; exec </dev/null >"$3/out" 2>"$3/err"; )" + script,
                                   "sh",
                                   SNUGFIT_BIN_DIR,
                                   folder.path("."),
                                   streams_.path(".")};
  std::array<char*, 8> arguments{};
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  const int error = ::posix_spawnp(&process_, "sh", nullptr, nullptr, arguments.data(), environ);
  if (error != 0) throw std::system_error(error, std::generic_category(), "sh");
}

Shell::~Shell() {
  if (process_ == 0) return;
  send(SIGKILL);
  ::waitpid(process_, nullptr, 0);
}

void Shell::wait_until_it_catches(int signal) const {
  while (!has_ended() && !snugfit_catches(process_, signal)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void Shell::send(int signal) const { ::kill(process_, signal); }

bool Shell::has_ended() const {
  siginfo_t ending{};
  ::waitid(P_PID, static_cast<id_t>(process_), &ending, WEXITED | WNOHANG | WNOWAIT);
  return ending.si_pid != 0;
}

ShellResult Shell::wait() {
  int status = 0;
  ::waitpid(std::exchange(process_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), streams_.read("out"), streams_.read("err")};
}

}  // namespace snugfit

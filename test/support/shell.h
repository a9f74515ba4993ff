// Runs a shell script in a scratch folder, with the built snugfit on its PATH.
#pragma once

#include <sys/types.h>

#include <string>

#include "test/support/scratch_folder.h"

namespace snugfit {

struct ShellResult {
  int status = 0;  // the exit status, or minus the signal that killed it
  std::string out;
  std::string err;
};

class Shell {
 public:
  Shell(const ScratchFolder& folder, const std::string& script);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  // For a script that starts with exec. Returns early if the process ends.
  void wait_until_it_catches(int signal) const;
  [[nodiscard]] pid_t process() const { return process_; }
  void send(int signal) const;
  [[nodiscard]] bool has_ended() const;
  ShellResult wait();

 private:
  ScratchFolder streams_;
  pid_t process_ = 0;
};

}  // namespace snugfit

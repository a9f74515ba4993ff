// One line on standard error that follows a long solve.
#pragma once

#include <string>

#include "api/solve.h"

namespace snugfit::cli {

// Shows nothing unless standard error is a terminal and the solve lasts. The destructor erases the line.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  [[nodiscard]] bool enabled() const { return enabled_; }
  void update(const Progress& progress);
  // `seconds` is how long the work has lasted.
  void show(double seconds, const std::string& line);
  void erase();

 private:
  bool enabled_;
  bool shown_ = false;
  double next_update_seconds_ = 0.5;  // a short solve shows no line
};

}  // namespace snugfit::cli

// One problem of `snugfit batch`, from reading it to the line that reports it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "api/solve.h"
#include "cli/batch_record.h"
#include "cli/exit_status.h"
#include "cpu/job_queue.h"

namespace snugfit::cli {

struct BatchSetting {
  Options options;
  std::optional<std::string> architecture;
  std::optional<std::string> output;  // the folder for plans; without one, they go in the lines
};

class BatchJob final : public QueuedJob {
 public:
  struct Input {
    std::string name;
    std::optional<std::string> text{};  // without it, the name is a path
    std::filesystem::path plan_name{};
  };

  BatchJob(const BatchSetting& setting, Input input) : setting_(setting), input_(std::move(input)) {}

  void run() override;

  std::string line;  // empty if an interrupt came before it began
  ExitStatus status = ExitStatus::kUnknown;

 private:
  [[nodiscard]] BatchOutcome solve_input();
  [[nodiscard]] BatchOutcome solve_or_resume();
  [[nodiscard]] std::filesystem::path plan_path() const;

  const BatchSetting& setting_;
  Input input_;
  bool cancelled_ = false;
};

}  // namespace snugfit::cli

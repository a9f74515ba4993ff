// One problem of `snugfit batch`, from reading it to the line that reports it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "api/solve.h"
#include "cpu/threads/job_queue.h"
#include "tools/cli/batch_record.h"
#include "tools/cli/batch_setting.h"
#include "tools/cli/exit_status.h"

namespace snugfit::cli {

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
  // `record` is null if there is no output folder.
  [[nodiscard]] BatchOutcome solve_input(const BatchRecord* record);
  [[nodiscard]] BatchOutcome solve_or_resume();
  [[nodiscard]] std::filesystem::path plan_path() const;

  const BatchSetting& setting_;
  Input input_;
  bool kept_earlier_plan_ = false;
};

}  // namespace snugfit::cli

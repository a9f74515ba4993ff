// What lets `snugfit batch` skip a problem that an earlier run finished, and tell its own plans from other files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/batch_setting.h"
#include "tools/cli/exit_status.h"

namespace snugfit::cli {

struct BatchOutcome {
  ExitStatus status = ExitStatus::kUnknown;
  std::string members;   // of its line's JSON object
  bool resumed = false;  // an earlier run's, from the record
};

[[nodiscard]] std::filesystem::path record_path(const std::filesystem::path& folder,
                                                const std::filesystem::path& plan_name);

// One problem's record and plan in the setting's output folder.
class BatchRecord {
 public:
  BatchRecord(const BatchSetting& setting, const std::filesystem::path& plan_name, const std::string& problem);

  // An earlier run's, while the version, the problem, the setting and the plan are unchanged.
  [[nodiscard]] std::optional<BatchOutcome> standing_outcome() const;
  // There is a plan, and it is as a batch wrote it.
  [[nodiscard]] bool owns_plan() const;

  // With no text, removes the plan. Throws FileError if that would lose anything that no batch wrote.
  void replace_plan(std::string_view text, const BatchOutcome& outcome, bool cut_short) const;
  void remove_plan_of_changed_problem() const;

 private:
  // A hash of 0 stands for none.
  struct Line {
    std::string version;
    std::uint64_t problem = 0;
    std::uint64_t setting = 0;  // none after a search that was cut short
    std::uint64_t plan = 0;
    std::uint64_t replaced_plan = 0;  // the record is written first, so a kill may leave this one
    BatchOutcome outcome;
  };

  [[nodiscard]] static std::optional<Line> read(const std::filesystem::path& path);

  std::filesystem::path path_;
  std::filesystem::path plan_;
  std::uint64_t problem_hash_;
  std::uint64_t setting_hash_;
  std::optional<Line> earlier_;
};

}  // namespace snugfit::cli

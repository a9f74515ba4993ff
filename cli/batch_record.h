// What lets `snugfit batch` skip a problem that an earlier run finished.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/exit_status.h"
#include "io/output_file.h"

namespace snugfit::cli {

struct BatchOutcome {
  ExitStatus status = ExitStatus::kUnknown;
  std::string members;  // of its line, as JSON with a comma before each
};

// It stands while the problem, the options, the architecture and the plan are unchanged.
class BatchRecord {
 public:
  BatchRecord(const std::filesystem::path& folder, const std::filesystem::path& plan_name, const std::string& problem,
              const Options& options, const std::optional<std::string>& architecture);

  [[nodiscard]] std::optional<BatchOutcome> read() const;
  // After the plan has been written.
  void write(const BatchOutcome& outcome) const;

 private:
  [[nodiscard]] std::uint64_t key() const;

  std::filesystem::path path_;
  std::filesystem::path plan_;
  std::uint64_t inputs_hash_;
};

// Waiting for the disk would take longer than most problems do, and the record exposes a plan that a power cut damaged.
template <class Write>
void save_unsynced(const std::filesystem::path& path, const Write& write) {
  create_folders(path.parent_path());
  OutputFile output(path);
  write(output);
  output.commit(OutputFile::Durability::kUnsynced);
}

}  // namespace snugfit::cli

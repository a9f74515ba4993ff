#include "cli/batch_record.h"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <functional>

#include "core/integer_math.h"
#include "io/input_file.h"
#include "io/native_format.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecordFolder = ".snugfit-done";

std::uint64_t hash_of_file(const std::string& path) {
  InputFile file(path);
  std::array<char, std::size_t{64} << 10> block;
  std::uint64_t hash = 0;
  while (const std::size_t count = file.read(block)) {
    hash = mix(hash, std::hash<std::string_view>()({block.data(), count}));
  }
  return hash;
}

}  // namespace

BatchRecord::BatchRecord(const fs::path& folder, const fs::path& plan_name, const std::string& problem,
                         const Options& options, const std::optional<std::string>& architecture)
    : path_(folder / kRecordFolder / plan_name),
      plan_(folder / plan_name),
      inputs_hash_(
          mix(hash_of_file(problem), std::hash<std::string>()(native_problem_text({}, StoredOptions::of(options))))) {
  if (architecture) inputs_hash_ = mix(inputs_hash_, hash_of_file(*architecture));
}

std::uint64_t BatchRecord::key() const {
  return fs::is_regular_file(plan_) ? mix(inputs_hash_, hash_of_file(plan_)) : inputs_hash_;
}

std::optional<BatchOutcome> BatchRecord::read() const {
  std::ifstream file(path_);
  std::uint64_t recorded_key = 0;
  int status = 0;
  std::string members;
  // A line that the end of the file cuts short sets eof.
  if (!std::getline(file >> recorded_key >> status, members).good() || recorded_key != key()) return std::nullopt;
  return BatchOutcome{static_cast<ExitStatus>(status), std::move(members)};
}

void BatchRecord::write(const BatchOutcome& outcome) const {
  const std::string line = fmt::format("{} {}{}\n", key(), static_cast<int>(outcome.status), outcome.members);
  save_unsynced(path_, [&](Sink& sink) { sink.write(line); });
}

}  // namespace snugfit::cli

#include "tools/cli/batch_record.h"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <functional>

#include "core/util/integer_math.h"
#include "io/file_error.h"
#include "io/input_file.h"
#include "io/json/native_format.h"
#include "io/output_file.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

// A sync would take longer than most solves. If a power cut damages a plan, the hash in its record shows it.
constexpr auto kUnsynced = OutputFile::Durability::kUnsynced;

std::uint64_t hash_of(InputFile file) {
  std::array<char, std::size_t{64} << 10> block;
  std::uint64_t hash = 0;
  while (const std::size_t count = file.read(block)) {
    hash = mix(hash, std::hash<std::string_view>()({block.data(), count}));
  }
  return hash;
}

std::uint64_t hash_of_text(std::string_view text) { return hash_of(InputFile("", text)); }

// 0 for a pipe, since it cannot be read twice.
std::uint64_t hash_of_file(const std::string& path) { return fs::is_regular_file(path) ? hash_of(InputFile(path)) : 0; }

std::uint64_t hash_of_setting(const BatchSetting& setting) {
  const SearchFlags& search = setting.search;
  return hash_of_text(fmt::format("{} {} {} {} {} {} {}", native_problem_text({}, search.over({})),
                                  search.seed.has_value(), search.minimize.has_value(), search.reorder.has_value(),
                                  static_cast<int>(setting.reading.upper), setting.reading.free_pins,
                                  setting.architecture ? hash_of_file(*setting.architecture) : 0));
}

bool starts_like_plan(const std::string& path) {
  InputFile file(path);
  const std::string_view start = file.peek();
  return start.find(",offset\n") != std::string_view::npos || start.find(R"("placements")") != std::string_view::npos;
}

// A power cut leaves the start of a file, or zeros.
bool is_remnant_of(const std::string& path, std::string_view text) {
  if (fs::file_size(path) > text.size()) return false;
  std::string contents = InputFile(path).read_all(text.size());
  contents.resize(contents.find_last_not_of('\0') + 1);
  return text.starts_with(contents);
}

}  // namespace

fs::path record_path(const fs::path& folder, const fs::path& plan_name) { return folder / ".snugfit-done" / plan_name; }

BatchRecord::BatchRecord(const BatchSetting& setting, const fs::path& plan_name, const std::string& problem)
    : path_(record_path(*setting.output, plan_name)),
      plan_(*setting.output / plan_name),
      problem_hash_(hash_of_file(problem)),
      setting_hash_(hash_of_setting(setting)),
      earlier_(read(path_)) {}

std::optional<BatchRecord::Line> BatchRecord::read(const fs::path& path) {
  std::ifstream file(path);
  Line line;
  int status = 0;
  file >> line.version >> line.problem >> line.setting >> line.plan >> line.replaced_plan >> status;
  line.outcome.status = static_cast<ExitStatus>(status);
  line.outcome.resumed = true;
  // A comma comes next. A line that the end of the file cuts short sets eof.
  return std::getline(file.ignore(), line.outcome.members).good() ? std::optional(line) : std::nullopt;
}

std::optional<BatchOutcome> BatchRecord::standing_outcome() const {
  const bool stands = earlier_ && earlier_->version == SNUGFIT_VERSION && problem_hash_ != 0 &&
                      earlier_->problem == problem_hash_ && earlier_->setting == setting_hash_ &&
                      earlier_->plan == hash_of_file(plan_);
  return stands ? std::optional(earlier_->outcome) : std::nullopt;
}

bool BatchRecord::owns_plan() const {
  const std::uint64_t hash = hash_of_file(plan_);
  if (hash == 0) return false;
  // A record that cannot be read still shows that a batch wrote a plan here.
  if (!earlier_) return fs::exists(path_) && starts_like_plan(plan_);
  return hash == earlier_->plan || hash == earlier_->replaced_plan;
}

void BatchRecord::replace_plan(std::string_view text, const BatchOutcome& outcome, bool cut_short) const {
  const std::uint64_t replaced = hash_of_file(plan_);
  if (replaced != 0 && !owns_plan() && !is_remnant_of(plan_, text)) {
    throw FileError(plan_, "this is not as a batch wrote it, so it is not replaced; move or delete it");
  }
  std::optional<OutputFile> plan;
  if (!text.empty()) {
    create_folders(plan_.parent_path());
    plan.emplace(plan_).write(text);
  }
  create_folders(path_.parent_path());
  OutputFile record(path_);
  record.write(fmt::format("{} {} {} {} {} {},{}\n", SNUGFIT_VERSION, problem_hash_, cut_short ? 0 : setting_hash_,
                           hash_of_text(text), replaced, static_cast<int>(outcome.status), outcome.members));
  record.commit(kUnsynced);
  if (plan) {
    plan->commit(kUnsynced);
  } else if (replaced != 0) {
    fs::remove(plan_);
  }
}

void BatchRecord::remove_plan_of_changed_problem() const {
  if (earlier_ && problem_hash_ != 0 && earlier_->problem != problem_hash_ && owns_plan()) fs::remove(plan_);
}

}  // namespace snugfit::cli

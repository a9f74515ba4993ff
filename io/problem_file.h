// Problems and plans in any of the formats. Every function throws FileError, and "-" is standard input.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.h"
#include "io/input_file.h"
#include "io/notes.h"
#include "io/output_file.h"
#include "io/plan_reader.h"
#include "io/stored_options.h"

namespace snugfit {

enum class Format : std::uint8_t {
  kCsv,     // MiniMalloc's
  kNative,  // Snugfit's JSON, which can say everything
  kDsa,     // dsa-solver's schema v1
};

struct DsaSource;

struct ProblemFile {
  Format format = Format::kNative;
  Problem problem{};  // has passed validate()
  StoredOptions options{};
  std::shared_ptr<const DsaSource> dsa{};  // if that is the format
};

// Tells the format by the content. `architecture` is the path of a chip to bind the problem to.
[[nodiscard]] ProblemFile read_problem(const std::string& path, Notes& notes,
                                       const std::optional<std::string>& architecture = std::nullopt);
[[nodiscard]] ProblemFile read_problem(InputFile file, Notes& notes, std::optional<InputFile> architecture = {});
// The same, for either JSON format held in memory. `name` stands for the file in messages.
[[nodiscard]] ProblemFile parse_problem_json(std::string_view text, const std::string& name,
                                             const std::optional<std::string>& architecture = std::nullopt);

struct PlanToWrite {
  std::span<const Bytes> offsets;
  std::span<const PoolIndex> pools{};      // may be empty if the problem has one
  std::optional<Bytes> passed_capacity{};  // marks the plan as one that does not fit; a CSV plan shows by how much
};

// In the problem's own format.
void write_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink);

// The plan may be in any format that can name the problem's buffers.
[[nodiscard]] MatchedPlan read_plan(InputFile plan, const ProblemFile& file, Notes& notes);
[[nodiscard]] inline MatchedPlan read_plan(const std::string& path, const ProblemFile& file, Notes& notes) {
  return read_plan(InputFile(path), file, notes);
}
// The problem's hint column, with the plan's offsets laid over it. Ids may be missing or extra.
[[nodiscard]] std::vector<Bytes> read_hints(InputFile plan, const ProblemFile& file, Notes& notes);

}  // namespace snugfit

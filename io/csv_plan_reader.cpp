#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "io/buffer_matcher.h"
#include "io/csv_format.h"
#include "io/csv_table.h"
#include "io/file_error.h"
#include "io/hint_collector.h"
#include "io/text.h"

namespace snugfit {
namespace {

// Takes the row's offset, or says why the row does not belong to the problem.
std::optional<std::string> match_row(const CsvTable& table, const Problem& problem, BufferMatcher& matcher,
                                     std::vector<Bytes>& offsets) {
  const auto stated = [&table](Column column) -> std::optional<std::int64_t> {
    if (!table.has(column)) return std::nullopt;
    return column == Column::kUpper ? table.upper() : table.integer(column);
  };
  const auto lower = stated(Column::kLower);
  const auto upper = stated(Column::kUpper);
  const auto size = stated(Column::kSize);
  const Bytes offset = table.integer_or(Column::kOffset, kNoOffset);

  const std::optional<std::size_t> buffer = matcher.find(table.id());
  if (!buffer) return "is not in the problem";
  if (offset == kNoOffset) return "has no offset";
  if (std::exchange(offsets[*buffer], offset) != kNoOffset) return "is placed twice";

  constexpr std::string_view kDiffers = "has {} {}, but the problem says {}";
  if (lower && lower != problem.lower[*buffer]) return fmt::format(kDiffers, "lower", *lower, problem.lower[*buffer]);
  if (upper && upper != problem.upper[*buffer]) return fmt::format(kDiffers, "upper", *upper, problem.upper[*buffer]);
  if (size && size != problem.size[*buffer]) return fmt::format(kDiffers, "size", *size, problem.size[*buffer]);
  return std::nullopt;
}

}  // namespace

MatchedPlan read_plan_csv(InputFile file, const Problem& problem, Notes& notes) {
  CsvTable table(std::move(file), {Column::kId, Column::kOffset}, notes);
  BufferMatcher matcher(problem);
  MatchedPlan plan;
  plan.offsets.assign(problem.buffers(), kNoOffset);
  // Reading goes on after a mismatch, so that a malformed file is always reported as one.
  while (table.next_row()) {
    const auto mismatch = match_row(table, problem, matcher, plan.offsets);
    if (mismatch && !plan.mismatch) {
      plan.mismatch = at_row(table.name(), table.row(), fmt::format("buffer {} {}", excerpt(table.id()), *mismatch));
    }
  }
  if (const auto missing = std::ranges::find(plan.offsets, kNoOffset);
      missing != plan.offsets.end() && !plan.mismatch) {
    const std::string name = problem.name_of(missing - plan.offsets.begin());
    plan.mismatch = fmt::format("{}: buffer {} is missing", table.name(), excerpt(name));
  }
  return plan;
}

std::vector<Bytes> read_hints_csv(InputFile file, const Problem& problem, Notes& notes) {
  CsvTable table(std::move(file), {Column::kId, Column::kOffset}, notes);
  BufferMatcher matcher(problem);
  HintCollector hints(problem);
  while (table.next_row()) {
    const Bytes offset = table.integer_or(Column::kOffset, kNoOffset);
    if (const char* const fault = hints.add(matcher.find(table.id()), offset)) table.fail(fault);
  }
  return hints.finish(table.name(), "row", notes);
}

}  // namespace snugfit

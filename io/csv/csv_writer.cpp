#include <algorithm>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "io/csv/csv_cell.h"
#include "io/csv/csv_format.h"
#include "io/problem_columns.h"
#include "io/text/text.h"
#include "io/text/text_writer.h"

namespace snugfit {
namespace {

struct CsvLayout {
  std::optional<std::span<const Bytes>> offsets{};
  std::optional<Bytes> passed_capacity{};
  bool upper_is_inclusive = false;
  bool names_are_cells = false;

  [[nodiscard]] Time written(Time upper) const { return upper_is_inclusive ? upper - 1 : upper; }
};

void write_id(TextWriter& out, std::string_view id) {
  if (id.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("CSV cannot hold the NUL byte in the id " + excerpt(id));
  }
  is_plain_cell(id) ? out << id : out << csv_cell(id);
}

void write_times(TextWriter& out, const Problem& problem, std::size_t buffer, const CsvLayout& layout) {
  if (!problem.has_clocks()) {
    out << ',' << problem.lower[buffer] << ',' << layout.written(problem.upper[buffer]);
    return;
  }
  for (const std::span<const Time> clock : {problem.clocks.lower_of(buffer), problem.clocks.upper_of(buffer)}) {
    for (char mark = ','; const Time time : clock) out << std::exchange(mark, ':') << time;
  }
}

// Writes the leading gaps, which belong to `buffer`, and drops them from `gaps`.
void write_gaps(TextWriter& out, std::size_t buffer, const CsvLayout& layout, std::span<const Gap>& gaps) {
  for (const char* space = ""; !gaps.empty() && gaps[0].buffer == buffer; gaps = gaps.subspan(1), space = " ") {
    const Gap& gap = gaps[0];
    out << space << gap.lower << '-' << layout.written(gap.upper);
    if (gap.low != gap.high) out << '@' << gap.low << ':' << gap.high;
  }
}

void write_rows(const Problem& problem, const CsvLayout& layout, Sink& sink) {
  const auto& offsets = layout.offsets;
  const auto& passed_capacity = layout.passed_capacity;
  const bool has_alignment = std::ranges::any_of(problem.alignment, [](Bytes alignment) { return alignment != 1; });
  const bool has_hint = std::ranges::any_of(problem.hint, [](Bytes hint) { return hint != kNoOffset; });
  const bool has_gaps = !problem.gaps.empty();

  TextWriter out(sink);
  out << (layout.upper_is_inclusive ? "id,lower,end,size" : "id,lower,upper,size")
      << (has_alignment ? ",alignment" : "") << (has_hint ? ",hint" : "") << (has_gaps ? ",gaps" : "")
      << (offsets ? ",offset" : "") << (passed_capacity ? ",overflow" : "") << '\n';
  std::span<const Gap> gaps = problem.gaps;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.names.size() == 0) {
      out << buffer;
    } else if (layout.names_are_cells) {
      out << problem.names[buffer];
    } else {
      write_id(out, problem.names[buffer]);
    }
    write_times(out, problem, buffer, layout);
    out << ',' << problem.size[buffer];
    if (has_alignment) out << ',' << problem.alignment[buffer];
    if (has_hint) out << ',' << problem.hint[buffer];
    if (has_gaps) write_gaps(out << ',', buffer, layout, gaps);
    if (offsets) out << ',' << (*offsets)[buffer];
    if (offsets && passed_capacity) {
      out << ',' << std::max<Bytes>((*offsets)[buffer] + problem.size[buffer] - *passed_capacity, 0);
    }
    out << '\n';
  }
  out.flush();
}

}  // namespace

void write_plan_csv(const Problem& problem, std::span<const Bytes> offsets, Sink& sink,
                    std::optional<Bytes> passed_capacity) {
  write_rows(problem, {offsets, passed_capacity}, sink);
}

void write_problem_csv(const Problem& problem, Sink& sink) {
  CsvLayout layout;
  if (std::ranges::any_of(problem.pin, [](Bytes pin) { return pin != kNoOffset; })) layout.offsets = problem.pin;
  layout.upper_is_inclusive =
      first_never_live(problem) && std::ranges::min(problem.lower) > std::numeric_limits<Time>::min();
  write_rows(problem, layout, sink);
}

void write_minimalloc_plan(const Problem& problem, std::span<const Bytes> offsets, Sink& sink) {
  write_rows(problem, {.offsets = offsets, .names_are_cells = true}, sink);
}

}  // namespace snugfit

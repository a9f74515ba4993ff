#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "io/csv_format.h"
#include "io/text.h"
#include "io/text_writer.h"

namespace snugfit {
namespace {

void write_id(TextWriter& out, std::string_view id) {
  const auto is_special = [](char letter) {
    return letter == ',' || letter == '"' || letter == '\n' || letter == '\r' || letter == '\0';
  };
  if (trim(id).size() == id.size() && std::ranges::none_of(id, is_special)) {
    out << id;
    return;
  }
  out << '"';
  for (const char letter : id) {
    if (letter == '\0') throw std::invalid_argument("CSV cannot hold the NUL byte in the id " + excerpt(id));
    if (letter == '"') out << '"';
    out << letter;
  }
  out << '"';
}

// Writes the leading gaps, which belong to `buffer`, and drops them from `gaps`.
void write_gaps(TextWriter& out, std::size_t buffer, std::span<const Gap>& gaps) {
  for (const char* space = ""; !gaps.empty() && gaps[0].buffer == buffer; gaps = gaps.subspan(1), space = " ") {
    const Gap& gap = gaps[0];
    out << space << gap.lower << '-' << gap.upper;
    if (gap.low != gap.high) out << '@' << gap.low << ':' << gap.high;
  }
}

void write_rows(const Problem& problem, std::optional<std::span<const Bytes>> offsets,
                std::optional<Bytes> passed_capacity, Sink& sink) {
  const bool has_alignment = std::ranges::any_of(problem.alignment, [](Bytes alignment) { return alignment != 1; });
  const bool has_hint = std::ranges::any_of(problem.hint, [](Bytes hint) { return hint != kNoOffset; });
  const bool has_gaps = !problem.gaps.empty();

  TextWriter out(sink);
  out << "id,lower,upper,size" << (has_alignment ? ",alignment" : "") << (has_hint ? ",hint" : "")
      << (has_gaps ? ",gaps" : "") << (offsets ? ",offset" : "") << (passed_capacity ? ",overflow" : "") << '\n';
  std::span<const Gap> gaps = problem.gaps;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.names.size() == 0) {
      out << buffer;
    } else {
      write_id(out, problem.names[buffer]);
    }
    out << ',' << problem.lower[buffer] << ',' << problem.upper[buffer] << ',' << problem.size[buffer];
    if (has_alignment) out << ',' << problem.alignment[buffer];
    if (has_hint) out << ',' << problem.hint[buffer];
    if (has_gaps) write_gaps(out << ',', buffer, gaps);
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
  write_rows(problem, offsets, passed_capacity, sink);
}

void write_problem_csv(const Problem& problem, Sink& sink) {
  const bool has_pins = std::ranges::any_of(problem.pin, [](Bytes pin) { return pin != kNoOffset; });
  write_rows(problem, has_pins ? std::optional(std::span(problem.pin)) : std::nullopt, std::nullopt, sink);
}

}  // namespace snugfit

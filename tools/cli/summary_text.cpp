#include <fmt/core.h>

#include <span>
#include <string_view>

#include "api/explanation_text.h"
#include "core/util/digits.h"
#include "tools/cli/console.h"
#include "tools/cli/summary.h"
#include "tools/metrics/layout.h"

namespace snugfit::cli {
namespace {

const char* phrase_for(Stop stop) {
  switch (stop) {
    case Stop::kWorkLimit:
      return "the work limit came first; --time-limit searches for longer";
    case Stop::kTimeLimit:
      return "the time limit came first; another run may differ";
    case Stop::kCancelled:
      return "interrupted; another run may differ";
    case Stop::kExhausted:
      return "the search has nothing left to try; a higher limit would not help";
    case Stop::kOutOfMemory:
      return "memory ran out; this is the best plan found before that";
    case Stop::kFinished:
      break;
  }
  return "the first plan that fits; --minimize goes on";
}

bool only_peak_counts(std::span<const TermResult> objective) {
  return objective.size() == 1 && objective[0].term == Term::kTotalPeak;
}

std::string proof_of(const Problem& problem, const Result& result, std::optional<Bytes> limit) {
  if (result.status == Status::kOptimal) {
    return only_peak_counts(result.objective) ? "no plan has a lower peak" : "no plan is better";
  }
  const std::optional<Bytes> capacity = problem.capacity_of(0, limit);
  if (problem.pool_count() > 1 || !capacity) return "no plan fits the pools";
  return fmt::format("no plan fits in {} bytes", group_digits(*capacity));
}

std::string reason_for(const SolveSummary& summary) {
  const Result& result = summary.result;
  if (result.status != Status::kOptimal && result.status != Status::kInfeasible) return phrase_for(result.stop);
  if (result.contradiction) return "at any capacity: " + escape_controls(result.contradiction.text);
  const char* const scope = summary.reorder ? ", in any order" : ", in the listed order";
  return "proved: " + proof_of(summary.problem, result, summary.capacity) + (summary.problem.has_graph() ? scope : "");
}

std::string describe_bytes(Bytes bytes) {
  std::string unit;
  auto scaled = static_cast<double>(bytes);
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}) {
    if (scaled < 1024) break;
    scaled /= 1024;
    unit = larger;
  }
  return group_digits(bytes) + " bytes" + (unit.empty() ? "" : fmt::format(" ({:.2f} {})", scaled, unit));
}

std::string describe_waste(Bytes peak, Bytes load) {
  if (peak == load) return "0%";
  std::string above = fmt::format("{} bytes above the load", group_digits(peak - load));
  const std::optional<double> ratio = waste_of(peak, load);
  if (!ratio) return above;
  return fmt::format("{}% ({})", *ratio < 1e-4 ? "<0.01" : fmt::format("{:.2f}", *ratio * 100), above);
}

std::string describe_seconds(double seconds) {
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

std::string describe_order(const SolveSummary& summary) {
  const Result& result = summary.result;
  const std::int64_t moved = summary.moved();
  if (moved == 0) return summary.reorder ? "as listed" : "as listed; --reorder may find a better one";
  return fmt::format("{} of {} operators moved; the load was {} bytes, and is {}", group_digits(moved),
                     group_digits(std::ssize(result.order)), group_digits(result.given_load),
                     group_digits(result.load));
}

std::string line(std::string_view label, std::string_view value) { return fmt::format("{:<9}{}\n", label, value); }

std::string pool_line(const Problem& problem, PoolIndex pool, Bytes peak, std::optional<Bytes> limit) {
  const std::optional<Bytes> capacity = problem.capacity_of(pool, limit);
  return line("pool", fmt::format("'{}': {}{} bytes", escape_controls(problem.pool(pool).name), group_digits(peak),
                                  capacity ? " of " + group_digits(*capacity) : ""));
}

std::string term_line(Term term, Cost value, Cost bound) {
  return line("term", fmt::format("{} {}{}", name_of(term), group_digits(value),
                                  bound < value ? " (at least " + group_digits(bound) + ")" : ""));
}

std::string buffers_line(const Problem& problem) { return line("buffers", group_digits(std::ssize(problem.size))); }

std::string stats_table(const Result& result) {
  const auto row = [](const auto&... cells) { return fmt::format("{:<20}{:>15}{:>8}{:>12}{:>12}\n", cells...); };
  std::string text = "\n" + row("method", "work", "share", "calls", "gains");
  for (const MethodStats& method : result.stats.methods) {
    const double share =
        static_cast<double>(method.work()) / static_cast<double>(std::max<std::int64_t>(result.work, 1));
    text += row(method.name, group_digits(method.work()), fmt::format("{:.1f}%", 100 * share),
                group_digits(method.calls), group_digits(method.gains));
  }
  return text + fmt::format("parallelism {:.1f}\n", result.stats.parallelism());
}

}  // namespace

std::int64_t SolveSummary::moved() const {
  std::vector<std::size_t> lowest_ends;  // of the rising runs of each length
  for (const std::size_t step : result.order) {
    const auto end = std::ranges::lower_bound(lowest_ends, step);
    end == lowest_ends.end() ? lowest_ends.push_back(step) : void(*end = step);
  }
  return std::ssize(result.order) - std::ssize(lowest_ends);
}

std::string SolveSummary::text() const {
  std::string text = line("status", fmt::format("{} ({})", name_of(result.status), reason_for(*this)));
  if (result.has_plan()) text += line("peak", describe_bytes(result.peak));
  if (!result.contradiction) text += line("bound", describe_bytes(result.lower_bound));
  if (result.has_plan()) text += line("waste", describe_waste(result.peak, result.load));
  for (PoolIndex pool = 0; result.has_plan() && pool < std::ssize(problem.pools); ++pool) {
    text += pool_line(problem, pool, result.by_pool[pool].peak, capacity);
  }
  if (!only_peak_counts(result.objective)) {
    for (const auto [term, value, bound] : result.objective) text += term_line(term, value, bound);
  }
  if (explanation) {
    for (const auto& [label, sentence, listed] : describe(problem, *explanation))
      text += line(label, escape_controls(sentence));
  }
  if (result.has_plan() && problem.has_graph()) text += line("order", describe_order(*this));
  text += buffers_line(problem);
  if (pinned() > 0) text += line("pinned", group_digits(pinned()) + " of them; --free-pins lets them move");
  text += line("time", describe_seconds(seconds));
  return stats ? text + stats_table(result) : text;
}

std::string CheckSummary::text() const {
  if (result.fault) return line("status", fmt::format("invalid ({})", escape_controls(*result.fault)));
  std::string text = line("status", "valid") + line("peak", describe_bytes(result.peak));
  if (knows_load()) text += line("waste", describe_waste(result.peak, result.load));
  for (PoolIndex pool = 0; pool < std::ssize(problem.pools); ++pool) {
    text += pool_line(problem, pool, result.pool_peaks[pool], capacity);
  }
  if (const auto terms = objective_of(problem, capacity, false).terms; terms != std::vector{Term::kTotalPeak}) {
    for (const Term term : terms) text += term_line(term, result.values[term], result.values[term]);
  }
  return text + buffers_line(problem);
}

}  // namespace snugfit::cli

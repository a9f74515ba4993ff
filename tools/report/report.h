// A plan as a page or a picture. Both stand alone, and every name in them stays text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/problem.h"
#include "tools/metrics/fragmentation.h"

namespace snugfit {

// One step in explaining a verdict. The page can pick out the buffers that it speaks of.
struct Finding {
  std::string text;
  std::vector<std::size_t> buffers{};
};

struct ReportOptions {
  std::span<const PoolIndex> pools{};  // as for check()
  std::optional<Bytes> capacity{};
  std::string title = "Memory plan";
  std::string verdict{};  // by default, the checker's
  std::vector<Finding> findings{};
};

// Checks and measures a plan, once for all the forms that are asked for. A plan that is invalid or passes a capacity
// is drawn and marked as such. With no offsets, only the load is drawn.
struct Report {
  // The problem must have passed validate(), and must outlive the report.
  Report(const Problem& planned, std::span<const Bytes> offsets, ReportOptions options = {});

  // An interactive page. Throws as require_page_size() does.
  [[nodiscard]] std::string html() const;
  // A still picture, of bounded size.
  [[nodiscard]] std::string svg() const;
  // The figures, as one object and a line end.
  [[nodiscard]] std::string json() const;

  // The index in `times` of a time at which a buffer starts or ends. It is quickest if `near` is close.
  [[nodiscard]] std::size_t rank_of(Time time, std::size_t near = 0) const;

  // Throws std::length_error if the problem is too large for a browser.
  static void require_page_size(const Problem& problem);

  const Problem& problem;
  std::string title;
  std::string verdict;
  std::vector<Finding> findings;
  bool placed = false;  // there are offsets to draw
  bool valid = false;
  std::vector<Layout> layouts;  // by pool
  std::vector<Fragmentation> fragmentation;
  std::vector<Time> times;  // at which something starts or ends, rising; at least two
  bool even_steps = false;  // one long pause would crowd out the rest, so `times` are drawn equally far apart
};

}  // namespace snugfit

// A plan as a page or a picture. Both stand alone, and every name in them stays text.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/problem.h"
#include "tools/metrics/fragmentation.h"
#include "tools/metrics/overlaps.h"
#include "tools/report/groups.h"

namespace snugfit {

// One step in explaining a verdict. The page can pick out the buffers that it speaks of.
struct Finding {
  std::string text;
  std::vector<std::size_t> buffers{};
  std::string_view label{};  // one short word, or none

  [[nodiscard]] std::string line() const { return label.empty() ? text : std::string(label) + ": " + text; }
};

// The buffers in a pool that prefer another.
struct Spill {
  std::int64_t buffers = 0;
  Bytes bytes = 0;
  Cost cost = 0;
};

struct ReportOptions {
  std::span<const PoolIndex> pools{};  // as for check()
  std::optional<Bytes> capacity{};
  std::string title = "Memory plan";
  std::string verdict{};  // by default, the checker's
  std::vector<Finding> findings{};
  std::span<const std::size_t> order{};  // as for check()
  std::vector<Bytes> lower_bounds{};     // of each pool's peak, if a solve has proved them
  std::optional<Cost> spill_bound{};
};

// Checks and measures a plan, once for all the forms that are asked for. A plan that is invalid or passes a capacity
// is drawn and marked as such. With no offsets, only the load is drawn.
struct Report {
  static constexpr std::size_t kMostOverlaps = 1'000'000;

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

  // The name of the operator that runs then, in a graph.
  [[nodiscard]] std::optional<std::string> operator_at(Time time) const;
  // How far down its list of pools the buffer lies. Past 0, it is spilled.
  [[nodiscard]] std::int64_t steps_down(std::size_t buffer) const;
  [[nodiscard]] Spill spill_in(PoolIndex pool) const;
  // Whether a plan could have fewer bytes live in a pool than its buffers add up to.
  [[nodiscard]] bool load_may_shrink() const;
  // The groups with the most bytes live at the pool's peak, the largest first.
  [[nodiscard]] std::vector<Group> groups_at_peak(const Grouping& grouping, PoolIndex pool) const;

  // Throws std::length_error if the problem is too large for a browser.
  static void require_page_size(const Problem& problem);

  const Problem& stated;
  std::vector<std::size_t> order;           // a graph's operators, as they are drawn
  std::shared_ptr<const Problem> timeline;  // if the stated problem has no plain lifetimes
  const Problem& problem;                   // whichever of the two has them
  std::string title;
  std::string verdict;
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // the caller's own, to be shown first
  bool placed = false;             // there are offsets to draw
  bool valid = false;
  bool has_streams = false;
  std::vector<PoolIndex> pools;      // by buffer; empty if each is in the one that it prefers
  std::vector<std::size_t> writers;  // by buffer, in a graph
  std::vector<Grouping> groupings;
  std::optional<Cost> spill_bound;

  // By pool.
  std::vector<Layout> layouts;
  std::vector<Fragmentation> fragmentation;
  std::vector<std::vector<Overlap>> overlaps;
  std::vector<std::optional<Bytes>> lower_bounds;

  std::vector<Time> times;  // at which something starts or ends, rising; at least two
  bool even_steps = false;  // one long pause would crowd out the rest, so `times` are drawn equally far apart
};

}  // namespace snugfit

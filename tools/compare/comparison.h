// Runs gathered by algorithm and problem, as tables and as a plot.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/compare/runs.h"

namespace snugfit {

// The seeds and repetitions of one contender on one problem.
struct Cell {
  const Run* worst = nullptr;  // by outcome
  std::size_t runs = 0;
  std::optional<Bytes> best_peak{};
  std::optional<double> waste{};  // the mean, like the next
  std::optional<double> reuse_cost{};
  std::optional<double> seconds{};  // the median
};

// An algorithm under one limit.
struct Contender {
  std::string algorithm;
  std::string limit;                    // empty if there was none
  std::map<std::size_t, Cell> cells{};  // by the problem's index

  // Over the problems on which every run gave a plan that fits.
  std::size_t planned = 0;
  std::size_t optimal = 0;
  std::size_t lowest = 0;  // no other contender's plan has a lower peak
  std::optional<double> mean_waste{};
  std::optional<double> worst_waste{};
  std::optional<double> reuse_cost{};  // the sum
  std::optional<double> seconds{};     // the geometric mean

  [[nodiscard]] std::string label() const { return limit.empty() ? algorithm : algorithm + " (" + limit + ")"; }
};

struct Comparison {
  // The runs must outlive it. Throws std::invalid_argument if they use one name for different problems.
  explicit Comparison(std::span<const Run> runs);

  // One row for each problem and contender.
  [[nodiscard]] std::string csv() const;
  // One row for each contender, and the reasons for what was skipped or invalid.
  [[nodiscard]] std::string markdown() const;
  // One row for each problem, with each contender's waste.
  [[nodiscard]] std::string markdown_by_problem() const;
  // Mean waste against time, of the contenders that planned every problem that any did.
  [[nodiscard]] std::string plot_svg() const;

  std::vector<const Run*> problems;  // the first run on each
  std::size_t plannable = 0;         // those that some contender planned
  std::vector<Contender> contenders;
};

}  // namespace snugfit

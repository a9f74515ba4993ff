// A comparison as CSV and as Markdown.
#include "io/csv/csv_cell.h"
#include "io/text/text.h"
#include "tools/compare/cells.h"
#include "tools/compare/comparison.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

std::string percent_cell(std::optional<double> ratio) { return ratio ? markdown_cell(percent(*ratio)) : "-"; }

// With its columns padded, so that it reads well in a terminal too. The first row is the header.
std::string markdown_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows[0].size(), 3);
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("| {:<{}} |", row[0], widths[0]);
    for (std::size_t at = 1; at < row.size(); ++at) text += fmt::format(" {:>{}} |", row[at], widths[at]);
    if (&row == rows.data()) {
      text += fmt::format("\n| {:-<{}} |", "", widths[0]);
      for (std::size_t at = 1; at < row.size(); ++at) text += fmt::format(" {:->{}} |", ":", widths[at]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string Comparison::csv() const {
  std::string text = "problem,buffers,load,algorithm,limit,runs,status,best_peak,waste,reuse_cost,seconds,reason\n";
  for (std::size_t problem = 0; problem < problems.size(); ++problem) {
    for (const Contender& contender : contenders) {
      if (!contender.cells.contains(problem)) continue;
      const Cell& cell = contender.cells.at(problem);
      const Run& run = *cell.worst;
      text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", csv_cell(run.problem), run.buffers, run.load,
                          csv_cell(run.algorithm), csv_cell(contender.limit), cell.runs, name_of(run.outcome),
                          number_or(cell.best_peak, ""), number_or(cell.waste, ""), number_or(cell.reuse_cost, ""),
                          number_or(cell.seconds, ""), csv_cell(run.reason));
    }
  }
  return text;
}

std::string Comparison::markdown() const {
  const bool has_costs = std::ranges::any_of(contenders, [](const Contender& c) { return c.reuse_cost.has_value(); });
  std::vector<std::vector<std::string>> rows{
      {"Algorithm", "Planned", "Proved optimal", "Lowest peak", "Mean waste", "Worst waste", "Time"}};
  if (has_costs) rows[0].emplace_back("Reuse cost");
  std::string remarks;
  for (const Contender& contender : contenders) {
    rows.push_back({markdown_cell(contender.label()), fmt::format("{} of {}", contender.planned, problems.size()),
                    std::to_string(contender.optimal), std::to_string(contender.lowest),
                    percent_cell(contender.mean_waste), percent_cell(contender.worst_waste),
                    contender.seconds ? short_seconds(*contender.seconds) : "-"});
    if (has_costs) rows.back().push_back(contender.reuse_cost ? fmt::format("{:.0f}", *contender.reuse_cost) : "-");
    std::map<std::pair<RunOutcome, std::string>, std::vector<const Run*>> failures;
    for (const auto& [problem, cell] : contender.cells) {
      if (!cell.worst->fits()) failures[{cell.worst->outcome, cell.worst->reason}].push_back(cell.worst);
    }
    for (const auto& [why, runs] : failures) {
      remarks += fmt::format("- {}: {} on {}{}{}\n", rows.back()[0], name_of(why.first),
                             runs.size() == 1 ? markdown_cell(runs[0]->problem) : counted(runs.size(), "problem"),
                             why.second.empty() ? "" : ": ", markdown_cell(why.second));
    }
  }
  std::string text =
      markdown_table(rows) + "\nEach row covers the problems that it planned. Time is their geometric mean.\n";
  if (has_costs) text += "Baselines look only at the peak, while snugfit may give up peak for reuse cost.\n";
  return remarks.empty() ? text : text + "\n" + remarks;
}

std::string Comparison::markdown_by_problem() const {
  std::vector<std::vector<std::string>> rows{{"Problem", "Buffers"}};
  for (const Contender& contender : contenders) rows[0].push_back(markdown_cell(contender.label()));
  for (std::size_t problem = 0; problem < problems.size(); ++problem) {
    rows.push_back({markdown_cell(problems[problem]->problem), std::to_string(problems[problem]->buffers)});
    for (const Contender& contender : contenders) {
      const auto found = contender.cells.find(problem);
      if (found == contender.cells.end()) {
        rows.back().emplace_back("-");
        continue;
      }
      const Cell& cell = found->second;
      rows.back().push_back(cell.worst->fits() ? percent_cell(cell.waste) : std::string(name_of(cell.worst->outcome)));
    }
  }
  return markdown_table(rows);
}

}  // namespace snugfit

#include "tools/compare/comparison.h"

#include <cmath>
#include <numeric>

#include "io/text/text.h"
#include "tools/compare/cells.h"
#include "tools/metrics/layout.h"

namespace snugfit {
namespace {

class Sample {
 public:
  void add(std::optional<double> value) {
    if (value) values_.push_back(*value);
  }
  [[nodiscard]] std::optional<double> sum() const {
    return values_.empty() ? std::nullopt : std::optional(std::accumulate(values_.begin(), values_.end(), 0.0));
  }
  [[nodiscard]] std::optional<double> mean() const {
    return values_.empty() ? std::nullopt : std::optional(*sum() / static_cast<double>(values_.size()));
  }
  [[nodiscard]] std::optional<double> median() {
    if (values_.empty()) return std::nullopt;
    std::ranges::sort(values_);
    return (values_[values_.size() / 2] + values_[(values_.size() - 1) / 2]) / 2;
  }
  [[nodiscard]] std::optional<double> most() const {
    return values_.empty() ? std::nullopt : std::optional(std::ranges::max(values_));
  }

 private:
  std::vector<double> values_;
};

std::string limit_of(const Run& run) {
  const std::string time = run.time_limit ? short_seconds(*run.time_limit) : "";
  return run.work_limit ? fmt::format("{}{}work {}", time, time.empty() ? "" : ", ", *run.work_limit) : time;
}

Cell cell_of(std::span<const Run* const> runs) {
  Cell cell{*std::ranges::max_element(runs, {}, &Run::outcome), runs.size()};
  Sample wastes;
  Sample costs;
  Sample times;
  for (const Run* run : runs) {
    times.add(run->seconds);
    costs.add(run->reuse_cost);
    if (!run->peak) continue;
    wastes.add(waste_of(*run->peak, run->load));
    cell.best_peak = std::min(*run->peak, cell.best_peak.value_or(*run->peak));
  }
  cell.waste = wastes.mean();
  cell.reuse_cost = costs.mean();
  cell.seconds = times.median();
  return cell;
}

void add_up(Contender& contender, const std::map<std::size_t, Bytes>& lowest_peaks) {
  Sample wastes;
  Sample costs;
  Sample log_times;
  for (const auto& [problem, cell] : contender.cells) {
    if (!cell.worst->fits()) continue;
    ++contender.planned;
    contender.optimal += cell.worst->outcome == RunOutcome::kOptimal ? 1 : 0;
    contender.lowest += cell.best_peak == lowest_peaks.at(problem) ? 1 : 0;
    wastes.add(cell.waste);
    costs.add(cell.reuse_cost);
    if (cell.seconds) log_times.add(std::log(std::max(*cell.seconds, 1e-9)));
  }
  contender.mean_waste = wastes.mean();
  contender.worst_waste = wastes.most();
  contender.reuse_cost = costs.sum();
  if (log_times.mean()) contender.seconds = std::exp(*log_times.mean());
}

}  // namespace

Comparison::Comparison(std::span<const Run> runs) {
  std::map<std::string, std::size_t> problem_named;
  std::map<std::pair<std::string, std::string>, std::size_t> contender_named;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Run*>> gathered;
  for (const Run& run : runs) {
    const std::size_t problem = problem_named.try_emplace(run.problem, problems.size()).first->second;
    if (problem == problems.size()) problems.push_back(&run);
    const Run& first = *problems[problem];
    const bool both_known = !run.fingerprint.empty() && !first.fingerprint.empty();
    if (run.load != first.load || run.capacity != first.capacity ||
        (both_known && run.fingerprint != first.fingerprint)) {
      throw std::invalid_argument("the results for " + excerpt(run.problem) +
                                  " are of different problems or capacities");
    }
    const std::size_t contender =
        contender_named.try_emplace({run.algorithm, limit_of(run)}, contenders.size()).first->second;
    if (contender == contenders.size()) contenders.push_back({run.algorithm, limit_of(run)});
    gathered[{contender, problem}].push_back(&run);
  }
  std::map<std::size_t, Bytes> lowest_peaks;
  for (const auto& [place, own_runs] : gathered) {
    const Cell& cell = contenders[place.first].cells[place.second] = cell_of(own_runs);
    if (!cell.worst->fits()) continue;
    Bytes& lowest = lowest_peaks.try_emplace(place.second, *cell.best_peak).first->second;
    lowest = std::min(lowest, *cell.best_peak);
  }
  plannable = lowest_peaks.size();
  for (Contender& contender : contenders) add_up(contender, lowest_peaks);
}

}  // namespace snugfit

// Prints, as JSON, the median seconds of each feature from C++ and from C.
// Arguments: PROBLEM FILE_TO_DUMP CALLS WORK_LIMIT CAPACITY_TOO_SMALL BATCH
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "api/replay.h"
#include "api/snugfit.h"
#include "api/snugfit_c.h"
#include "bench/median_seconds.h"
#include "tools/compare/simulation.h"
#include "tools/report/report.h"

namespace snugfit {
namespace {

struct Job {
  std::string path, dump_path;
  int calls;
  std::int64_t work_limit;
  Bytes too_small;
  std::size_t batch;
};

using Feature = std::pair<const char*, std::function<void()>>;

void print_timings(const Job& job, const std::vector<Feature>& features) {
  const char* before = "{";
  for (const auto& [name, call] : features) {
    std::printf("%s\"%s\":%.9f", std::exchange(before, ","), name, median_seconds(job.calls, call));
  }
  std::printf("}");
}

void time_cpp(const Job& job) {
  const Problem problem = load(job.path).problem;
  Options options;
  options.work_limit = job.work_limit;
  Options cramped = options;
  cramped.capacity = job.too_small;
  const Result result = solve(problem, options);
  const std::vector<Problem> batch(job.batch, problem);
  const ReportOptions shown{.pools = result.pools, .order = result.order};
  std::vector<Feature> features{
      {"read", [&] { std::ignore = load(job.path); }},
      {"solve", [&] { std::ignore = solve(problem, options); }},
      {"check",
       [&] { validate(problem), std::ignore = check(problem, result.offsets, {}, result.pools, result.order); }},
      {"explain", [&] { std::ignore = explain(problem, cramped, solve(problem, cramped)); }},
      {"dump", [&] { dump(job.dump_path, problem); }},
      {"batch", [&] { std::ignore = solve_many(batch, options); }},
      {"svg", [&] { std::ignore = Report(problem, result.offsets, shown).svg(); }},
      {"html", [&] { std::ignore = Report(problem, result.offsets, shown).html(); }},
      {"simulate", [&] { std::ignore = Simulation(problem, options, 1).text(); }}};
  Options reordering = options;
  reordering.reorder = true;
  if (problem.has_graph()) features.emplace_back("reorder", [&] { std::ignore = solve(problem, reordering); });
  print_timings(job, features);
}

void time_c(const Job& job) {
  const std::unique_ptr<snugfit_solver, void (*)(snugfit_solver*)> owner(snugfit_create(), snugfit_destroy);
  snugfit_solver* const solver = owner.get();
  const auto require = [solver](snugfit_error error) {
    if (error != SNUGFIT_OK) throw std::runtime_error(snugfit_error_message(solver));
  };
  snugfit_result result{};
  snugfit_explanation why{};
  const auto solve_within = [&](Bytes capacity) {
    require(snugfit_set_option(solver, "work_limit", job.work_limit));
    require(snugfit_set_option(solver, "capacity", capacity));
    require(snugfit_solve(solver, &result));
  };
  std::vector<Feature> features{
      {"read", [&] { require(snugfit_load(solver, job.path.c_str())); }},
      {"dump", [&] { require(snugfit_dump(solver, job.dump_path.c_str())); }},
      {"solve", [&] { solve_within(SNUGFIT_NONE); }},
      {"check", [&] { require(snugfit_check(solver, result.offsets, result.pools, nullptr)); }},
      {"explain", [&] { solve_within(job.too_small), require(snugfit_explain(solver, &why)); }}};
  require(snugfit_load(solver, job.path.c_str()));
  if (snugfit_operator_count(solver) > 0) {
    features.emplace_back("reorder",
                          [&] { require(snugfit_set_option(solver, "reorder", 1)), solve_within(SNUGFIT_NONE); });
  }
  print_timings(job, features);
}

}  // namespace
}  // namespace snugfit

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const snugfit::Job job{words.at(0),
                         words.at(1),
                         std::stoi(words.at(2)),
                         std::stoll(words.at(3)),
                         std::stoll(words.at(4)),
                         std::stoul(words.at(5))};
  std::printf(R"({"C++":)");
  time_cpp(job);
  std::printf(R"(,"C":)");
  time_c(job);
  std::printf("}\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

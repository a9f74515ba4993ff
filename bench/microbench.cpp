// Times each stage on generated problems. The arguments are the number of buffers and how many are live at once.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "api/solve.h"
#include "core/checker.h"
#include "io/csv/csv_format.h"
#include "io/output_file.h"

namespace snugfit {
namespace {

struct Instance {
  Problem problem;
  std::vector<Bytes> offsets;
};

// Each buffer takes a random lane of addresses and ends the life of the buffer that had it, so the plan is valid.
Instance generate(const benchmark::State& state) {
  constexpr Bytes kUnit = 64;
  constexpr Bytes kLaneUnits = 64;
  const std::int64_t buffers = state.range(0);
  std::vector<std::int64_t> tenants(static_cast<std::size_t>(state.range(1)), -1);
  std::mt19937_64 random(1);
  Instance instance;
  Problem& problem = instance.problem;
  for (std::int64_t buffer = 0; buffer < buffers; ++buffer) {
    const std::size_t lane = random() % tenants.size();
    if (tenants[lane] >= 0) problem.upper[static_cast<std::size_t>(tenants[lane])] = buffer;
    tenants[lane] = buffer;
    const auto units = static_cast<Bytes>(1 + random() % kLaneUnits);
    problem.names.push_back(std::to_string(buffer));
    problem.lower.push_back(buffer);
    problem.upper.push_back(buffers);
    problem.size.push_back(units * kUnit);
    instance.offsets.push_back(((static_cast<Bytes>(lane) + 1) * kLaneUnits - units) * kUnit);
  }
  return instance;
}

void write_plan(const Instance& instance, const std::string& path) {
  OutputFile output(path);
  write_plan_csv(instance.problem, instance.offsets, output);
  output.commit();
}

template <typename Stage>
void measure(benchmark::State& state, Stage stage) {
  while (state.KeepRunning()) stage();
  state.SetItemsProcessed(static_cast<std::int64_t>(state.iterations()) * state.range(0));
}

void check_plan(benchmark::State& state) {
  const Instance instance = generate(state);
  measure(state, [&] {
    if (check(instance.problem, instance.offsets).fault) state.SkipWithError("the generated plan is invalid");
  });
}

void write_csv(benchmark::State& state) {
  const Instance instance = generate(state);
  measure(state, [&] { write_plan(instance, "/dev/null"); });
}

void read_csv(benchmark::State& state) {
  const std::string path = std::filesystem::temp_directory_path() / ("snugfit-bench-" + std::to_string(::getpid()));
  write_plan(generate(state), path);
  measure(state, [&] {
    Notes notes;
    benchmark::DoNotOptimize(read_problem_csv(path, notes));
  });
  std::filesystem::remove(path);
}

void solve_with_fixed_work(benchmark::State& state) {
  const Instance instance = generate(state);
  Options options;
  options.work_limit = 100'000;
  Result result;
  measure(state, [&] { result = solve(instance.problem, options); });
  state.counters["waste"] = static_cast<double>(result.peak - result.load) / static_cast<double>(result.load);
}

BENCHMARK(check_plan)
    ->Args({300, 30})
    ->Args({1'000'000, 5000})
    ->Args({1'000'000, 100'000})
    ->Args({10'000'000, 100'000})
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(write_csv)->Args({300, 30})->Args({1'000'000, 5000})->Unit(benchmark::kMicrosecond);
BENCHMARK(read_csv)->Args({300, 30})->Args({1'000'000, 5000})->Unit(benchmark::kMicrosecond);
BENCHMARK(solve_with_fixed_work)
    ->Args({20, 5})
    ->Args({300, 30})
    ->Args({100'000, 300})
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace snugfit

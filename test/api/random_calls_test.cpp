// Drives the public calls, in C++ and in C, with seeded problems and options that are odd, extreme or invalid.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "api/explain.h"
#include "api/explanation_text.h"
#include "api/snugfit_c.h"
#include "test/support/model_oracle.h"
#include "test/support/stress.h"

namespace snugfit::test {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

template <class Value>
Value one_of(std::initializer_list<Value> values, Random& random) {
  return values.begin()[random.below(values.size())];
}

std::int64_t extreme(Random& random) {
  const auto huge = static_cast<std::int64_t>(random.next() >> (1 + random.below(8)));
  return one_of<std::int64_t>({-kLargest - 1, -2, -1, 0, 1, 3, (1LL << 31) - 1, 1LL << 32, huge, huge / 64, huge >> 28,
                               kMaxTotalBytes / 2, kMaxTotalBytes - 99, kMaxTotalBytes, kLargest},
                              random);
}

// Every number of bytes in the problem, or also every time and cost.
std::vector<std::int64_t*> numbers_of(Problem& problem, bool bytes_only) {
  std::vector<std::int64_t*> numbers;
  const auto add = [&](auto&... number) { (numbers.push_back(&number), ...); };
  for (auto* column : {&problem.size, &problem.alignment, &problem.pin, &problem.hint})
    std::ranges::for_each(*column, add);
  for (Gap& gap : problem.gaps) add(gap.low, gap.high);
  for (Alias& alias : problem.aliases) add(alias.displacement);
  for (MayShare& pair : problem.may_share) add(pair.distance);
  for (Operator& step : problem.graph.operators) {
    for (MayShare& pair : step.in_place) add(pair.distance);
  }
  for (Pool& pool : problem.pools) {
    add(pool.base, pool.alignment);
    if (pool.capacity) add(*pool.capacity);
    for (ByteRange& range : pool.reserved) add(range.begin, range.end);
  }
  if (bytes_only) return numbers;
  for (auto* column :
       {&problem.lower, &problem.upper, &problem.clocks.lower, &problem.clocks.upper, &problem.spill_cost})
    std::ranges::for_each(*column, add);
  for (Gap& gap : problem.gaps) add(gap.lower, gap.upper);
  for (Penalty& penalty : problem.penalties) add(penalty.cost);
  for (Operator& step : problem.graph.operators) add(step.stream);
  return numbers;
}

// Up to the limit on the sum, or a little past it. A few bytes are then added here and there, to spoil the unit.
void inflate(Problem& problem, Random& random) {
  Bytes sum = 1;
  for (const std::int64_t* number : numbers_of(problem, true)) sum += std::max<Bytes>(*number, 0);
  const Bytes factor = std::max<Bytes>(kMaxTotalBytes / sum * 2 >> random.below(one_of({3, 40}, random)), 1);
  for (std::int64_t* number : numbers_of(problem, true))
    *number *= *number > 1 || random.below(2) == 0 ? (*number < 0 ? 1 : factor) : 1;
  for (Bytes& size : problem.size) size += random.below(3) == 0 ? random.below(5) : 0;
}

void damage(Problem& problem, Random& random) {
  const auto buffer = [&] {
    return one_of<std::size_t>({0, 1, problem.buffers(), static_cast<std::size_t>(-1)}, random);
  };
  const std::vector<std::int64_t*> numbers = numbers_of(problem, false);
  switch (random.below(24)) {
    case 0:
      return problem.aliases.push_back({buffer(), buffer(), random.below(2)});
    case 1:
      return problem.separations.push_back({buffer(), buffer()});
    case 2:
      return problem.exclusions.push_back({buffer(), buffer()});
    case 3:
      return problem.penalties.push_back({buffer(), buffer(), extreme(random)});
    case 4:
      return problem.exclusive.push_back(buffer());
    case 5:
      return problem.gaps.push_back({buffer(), 1, 2});
    case 6:
      return problem.objective.push_back(static_cast<Term>(random.below(kTermNames.size())));
    case 7:
      return problem.allowed_pools.assign(problem.buffers(), {random.below(4) - 1, random.below(3)});
    case 8:
      return problem.pin.push_back(0);
    case 9:
      return problem.may_share.push_back({buffer(), buffer(), extreme(random)});
    case 10:
      return problem.branches.push_back({{buffer()}, {buffer(), buffer()}});
    case 11:
      return problem.graph.operators.push_back(
          {.reads = {buffer()}, .writes = {buffer()}, .in_place = {{buffer(), buffer()}}, .after = {buffer()}});
    case 12:
      return problem.graph.outputs.push_back(buffer());
    default:
      *numbers[random.below(numbers.size())] = extreme(random);
  }
}

// Most buffers get a writer, which reads some of the buffers before its own.
void replace_lifetimes_by_operators(Problem& problem, Random& random) {
  problem.lower = problem.upper = {};
  problem.clocks = {};
  problem.gaps.clear();
  const std::int64_t streams = one_of({1, 1, 3}, random);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (random.below(8) == 0) problem.graph.outputs.push_back(buffer);
    if (buffer > 0 && random.below(8) == 0) continue;
    Operator step{.writes = {buffer}, .stream = random.below(streams)};
    for (int left = buffer == 0 ? 0 : random.below(3); left > 0; --left) step.reads.push_back(random.below(buffer));
    if (!step.reads.empty() && random.below(2) == 0) step.in_place = {{buffer, step.reads[0], random.below(3) - 1}};
    if (buffer > 0 && random.below(8) == 0) step.after = {random.below(problem.graph.operators.size())};
    problem.graph.operators.push_back(std::move(step));
  }
}

Problem draw_problem(Random& random) {
  const auto maybe = [&] { return random.below(2) == 0; };
  Problem problem = random_buffers(random);
  const auto seldom = [&] { return random.below(4) == 0; };
  constrain(problem, {maybe(), maybe(), true, maybe(), maybe(), seldom(), seldom(), seldom(), seldom()}, random);
  if (random.below(4) == 0) problem = generated_problem(1 + random.below(10 << random.below(7)), random);
  if (seldom()) replace_lifetimes_by_operators(problem, random);
  if (random.below(4) == 0) {
    for (const Bytes size : problem.size) problem.hint.push_back(maybe() ? kNoOffset : random.below(3 * size + 1));
  }
  if (random.below(3) == 0) inflate(problem, random);
  for (int left = maybe() ? 0 : 1 + random.below(3); left > 0; --left) damage(problem, random);
  return problem;
}

// Options that a C caller can give too, and under which every run is the same.
Options draw_options(const Problem& problem, Random& random) {
  Options options;
  if (const Bytes size = problem.size[0]; random.below(3) == 0 && size >= 0 && size <= kMaxTotalBytes) {
    options.capacity = random.below(8) == 0 ? std::max<Bytes>(extreme(random), 0) : size + random.below(2 * size + 9);
  }
  options.minimize = random.below(2) == 0;
  options.reorder = problem.has_graph() && random.below(2) == 0;
  options.work_limit = one_of({0, 1, 100, 3000, 10'000}, random);
  options.threads = one_of({0, 1, 1, 2, 1000}, random);
  options.seed = random.next();
  options.device = one_of({Device::kAuto, Device::kCpu}, random);
  for (const RuleSwitch& rule : kRuleSwitches) options.rules.*rule.enabled = random.below(8) > 0;
  return options;
}

using Handle = std::unique_ptr<snugfit_solver, decltype(&snugfit_destroy)>;

void state_graph(const Graph& graph, const auto& call) {
  for (std::size_t op = 0; op < graph.operators.size(); ++op) {
    const auto& [name, reads, writes, in_place, after, stream] = graph.operators[op];
    call(snugfit_add_operator, name.c_str(), reads.size(), reads.data(), writes.size(), writes.data(), stream);
    for (const auto [written, read, distance] : in_place) call(snugfit_add_in_place, op, written, read, distance);
    for (const std::size_t earlier : after) call(snugfit_add_after, op, earlier);
  }
  for (const std::size_t buffer : graph.outputs) call(snugfit_add_output, buffer);
}

void state_choices(const Problem& problem, const auto& call) {
  for (const auto [buffer, other, distance] : problem.may_share) call(snugfit_add_may_share, buffer, other, distance);
  for (const Branch& branch : problem.branches) {
    std::vector<std::size_t> counts;
    std::vector<std::size_t> buffers;
    for (const std::vector<std::size_t>& arm : branch) {
      counts.push_back(arm.size());
      buffers.insert(buffers.end(), arm.begin(), arm.end());
    }
    call(snugfit_add_branch, branch.size(), counts.data(), buffers.data());
  }
}

// Returns whether every call was accepted.
bool state_in_c(snugfit_solver* solver, const Problem& problem, const Options& options) {
  bool accepted = true;
  const auto call = [&](auto function, auto... arguments) {
    accepted = function(solver, arguments...) == SNUGFIT_OK && accepted;
  };
  const auto column = [](const std::vector<std::int64_t>& values) { return values.empty() ? nullptr : values.data(); };
  if (const Clocks& clocks = problem.clocks; problem.has_clocks()) {
    call(snugfit_set_clocked_buffers, problem.buffers(), clocks.streams, clocks.lower.data(), clocks.upper.data(),
         problem.size.data());
  } else if (problem.lower.empty()) {
    call(snugfit_set_graph_buffers, problem.buffers(), problem.size.data());
  } else {
    call(snugfit_set_buffers, problem.buffers(), problem.lower.data(), problem.upper.data(), problem.size.data());
  }
  state_graph(problem.graph, call);
  state_choices(problem, call);
  call(snugfit_set_spill_costs, column(problem.spill_cost));
  call(snugfit_set_alignments, column(problem.alignment));
  call(snugfit_set_pins, column(problem.pin));
  call(snugfit_set_hints, column(problem.hint));
  for (const auto [buffer, lower, upper, low, high] : problem.gaps)
    call(snugfit_add_gap, buffer, lower, upper, low, high);
  for (PoolIndex index = 0; index < std::ssize(problem.pools); ++index) {
    const Pool& pool = problem.pools[index];
    call(snugfit_add_pool, pool.name.c_str(), pool.capacity.value_or(SNUGFIT_NONE), pool.base, pool.alignment);
    for (const auto [begin, end] : pool.reserved) call(snugfit_reserve, index, begin, end);
  }
  for (std::size_t buffer = 0; buffer < problem.allowed_pools.size(); ++buffer) {
    call(snugfit_allow_pools, buffer, problem.allowed_pools[buffer].size(), problem.allowed_pools[buffer].data());
  }
  for (const auto [buffer, base, displacement] : problem.aliases) call(snugfit_add_alias, buffer, base, displacement);
  for (const auto [a, b] : problem.separations) call(snugfit_add_separation, a, b);
  for (const auto [a, b] : problem.exclusions) call(snugfit_add_exclusion, a, b);
  for (const std::size_t buffer : problem.exclusive) call(snugfit_add_exclusive, buffer);
  for (const auto [a, b, cost] : problem.penalties) call(snugfit_add_penalty, a, b, cost);
  for (const Term term : problem.objective) call(snugfit_add_objective, std::string(name_of(term)).c_str());
  call(snugfit_set_option, "capacity", options.capacity.value_or(SNUGFIT_NONE));
  call(snugfit_set_option, "minimize", options.minimize ? 1 : 0);
  call(snugfit_set_option, "reorder", options.reorder ? 1 : 0);
  call(snugfit_set_option, "work_limit", *options.work_limit);
  call(snugfit_set_option, "threads", options.threads);
  call(snugfit_set_option, "seed", static_cast<std::int64_t>(options.seed));
  for (const RuleSwitch& rule : kRuleSwitches) {
    call(snugfit_set_option, std::string(rule.name).c_str(), options.rules.*rule.enabled ? 1 : 0);
  }
  return accepted;
}

// One handle serves all the problems, valid or not, so whatever it kept of an earlier one would show.
void expect_same_in_c(snugfit_solver* solver, const Problem& problem, const Options& options,
                      const std::optional<Result>& expected) {
  // C cannot say these two, and sorts the gaps itself.
  const auto has_capacity_none = [](const Pool& pool) { return pool.capacity == SNUGFIT_NONE; };
  const bool is_sayable = (problem.pin.empty() || problem.pin.size() == problem.buffers()) &&
                          std::ranges::none_of(problem.pools, has_capacity_none) &&
                          std::ranges::is_sorted(problem.gaps, {}, [](const Gap& gap) {
                            return std::tuple(gap.buffer, gap.lower, gap.upper);
                          });
  if (!is_sayable) return;
  snugfit_result result;
  const snugfit_error error = state_in_c(solver, problem, options) ? snugfit_solve(solver, &result) : SNUGFIT_INVALID;
  ASSERT_EQ(error, expected ? SNUGFIT_OK : SNUGFIT_INVALID) << snugfit_error_message(solver);
  if (!expected) return;
  ASSERT_EQ(std::tuple(static_cast<Status>(result.status), result.lower_bound, result.work),
            std::tuple(expected->status, expected->lower_bound, expected->work));
  if (!expected->has_plan()) return;
  ASSERT_TRUE(std::ranges::equal(std::span(result.offsets, problem.buffers()), expected->offsets));
  const std::size_t* order = nullptr;
  ASSERT_EQ(snugfit_order(solver, &order, nullptr), SNUGFIT_OK);
  ASSERT_TRUE(std::ranges::equal(std::span(order, problem.graph.operators.size()), expected->order));
  ASSERT_EQ(snugfit_check_in_order(solver, result.offsets, result.pools, order, nullptr), SNUGFIT_OK);
}

// A limit that means nothing, a cancel before or during the solve, or a callback that throws.
void expect_compatible_when_stopped(const Problem& problem, Options options, const Result& whole, Random& random) {
  struct Thrown {};
  std::atomic<bool> cancel = random.below(8) == 0;
  int calls_left = random.below(6);
  const bool throws = random.below(4) == 0;
  options.cancel = &cancel;
  options.seed = random.next();
  options.threads = one_of({-1, 1, 3}, random);
  if (random.below(3) == 0)
    options.time_limit.emplace(one_of<double>({-HUGE_VAL, -1e300, -1, 0, 1e-4, 1e300, HUGE_VAL, NAN}, random));
  if (random.below(8) == 0) options.work_limit = -kLargest - 1;
  options.on_progress = [&](const Progress& now) {
    EXPECT_TRUE(!whole.has_plan() || now.lower_bound <= whole.peak);
    if (calls_left-- > 0) return;
    if (throws) throw Thrown();  // NOLINT(bugprone-std-exception-baseclass): callers can throw anything
    cancel = true;
  };
  try {
    const Result stopped = solve(problem, options);
    expect_coherent(problem, options, stopped);
    expect_compatible(stopped, whole);
  } catch (const Thrown&) {
    EXPECT_LT(calls_left, 0);
  }
}

void expect_compatible_when_hinted(Problem problem, const Options& options, const Result& cold) {
  problem.hint = cold.offsets;
  for (Bytes& hint : problem.hint) hint = std::min(hint, kMaxTotalBytes);
  const Result warm = solve(problem, options);
  expect_coherent(problem, options, warm);
  expect_compatible(warm, cold);
}

void expect_explained(const Problem& problem, const Options& options, const Result& result) {
  const Explanation why = explain(problem, options, result, OverCapacityPlan::kYes);
  EXPECT_TRUE(result.status != Status::kInfeasible || why.contradiction || !describe(problem, why).empty());
  for (const Shortfall& shortfall : why.shortfalls) EXPECT_LE(shortfall.needed, shortfall.enough.value_or(kLargest));
  if (!why.over_capacity) return;
  const CheckResult checked =
      check(problem, why.over_capacity->offsets, options.capacity, why.over_capacity->pools, why.over_capacity->order);
  EXPECT_TRUE(checked.only_overflows || (!checked.fault && result.status == Status::kUnknown));
}

std::optional<Result> solve_if_valid(const Problem& problem, const Options& options) {
  try {
    return solve(problem, options);
  } catch (const InvalidProblem&) {
    return std::nullopt;
  }
}

TEST(RandomCalls, GiveATrueResultOrRefuseTheProblem) {
  const Handle handle(snugfit_create(), snugfit_destroy);
  const int trials = stress_count(600);
  int refused = 0;
  int planned = 0;
  for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    Random random(stress_seed(trial));
    const Problem problem = draw_problem(random);
    const Options options = draw_options(problem, random);
    std::optional<Result> result;
    ASSERT_NO_THROW(result = solve_if_valid(problem, options));
    expect_same_in_c(handle.get(), problem, options, result);
    refused += static_cast<int>(!result);
    if (!result) continue;
    planned += static_cast<int>(result->has_plan());
    expect_coherent(problem, options, *result);
    ASSERT_NO_THROW(expect_compatible_when_stopped(problem, options, *result, random));
    ASSERT_NO_THROW((result->has_plan() ? expect_compatible_when_hinted(problem, options, *result)
                                        : expect_explained(problem, options, *result)));
  }
  EXPECT_GT(refused, trials / 10);
  EXPECT_GT(planned, trials / 10);
}

}  // namespace
}  // namespace snugfit::test

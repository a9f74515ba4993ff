// Many threads, many callers and cancels. scripts/test-stress also runs these under ThreadSanitizer.
#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <iostream>
#include <thread>

#include "api/batch.h"
#include "api/explain.h"
#include "test/support/model_oracle.h"
#include "test/support/stress.h"

namespace snugfit::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostThreads = 64;

class Threads : public testing::Test {
 private:
  tbb::global_control more_threads_than_cores_{tbb::global_control::max_allowed_parallelism, kMostThreads};
};

Options working_for(std::int64_t work, int threads) {
  Options options;
  options.work_limit = work;
  options.threads = threads;
  return options;
}

// The runs are made at once, so that each is the others' load.
TEST_F(Threads, AnyNumberGivesTheSameBytes) {
  for (int trial = 0; trial < stress_count(2); ++trial) {
    Random random(stress_seed(trial));
    const Problem problem = generated_problem(30 << random.below(8), random);
    const std::int64_t work = 10'000 << random.below(4);
    std::vector<std::future<Result>> runs;
    for (const int threads : {1, 2, 3 + random.below(kMostThreads - 3), kMostThreads, kMostThreads}) {
      runs.push_back(
          std::async(std::launch::async, [&, threads] { return solve(problem, working_for(work, threads)); }));
    }
    const auto expected = bytes_of(runs[0].get());
    for (auto& run : std::span(runs).subspan(1)) ASSERT_EQ(bytes_of(run.get()), expected) << "trial " << trial;
  }
}

// Callers share problems, and each has threads of its own. Every eighth runs a batch.
TEST_F(Threads, ManyCallersGetWhatOneWould) {
  constexpr std::int64_t kWork = 6'000;
  for (int trial = 0; trial < stress_count(1); ++trial) {
    Random random(stress_seed(trial));
    std::vector<Problem> problems;
    while (problems.size() < 8) problems.push_back(generated_problem(20 << random.below(6), random));
    const std::vector<Answer> expected = solve_many(problems, working_for(kWork, 1));
    const auto call = [&](int caller) {
      const std::size_t at = caller / 8;
      const Options options = working_for(kWork, caller % 5);
      const Result result =
          caller % 8 == 0 ? solve_many(std::span(problems).subspan(at / 2 * 2, 2), options)[at % 2].value_or_throw()
                          : solve(problems[at], options);
      return bytes_of(result) == bytes_of(expected[at].value_or_throw());
    };
    std::vector<std::future<bool>> callers;
    while (callers.size() < kMostThreads) callers.push_back(std::async(std::launch::async, call, callers.size()));
    for (std::future<bool>& same : callers) EXPECT_TRUE(same.get()) << "trial " << trial;
  }
}

TEST_F(Threads, ACancelAtAnyMomentLeavesATrueResult) {
  std::vector<Clock::duration> waits;
  for (int trial = 0; trial < stress_count(12); ++trial) {
    SCOPED_TRACE(trial);
    Random random(stress_seed(trial));
    const Problem problem = generated_problem(20 << random.below(9), random);
    Options options = working_for(1000, 1 + random.below(4));
    options.minimize = true;
    if (random.below(3) == 0) options.capacity = solve(problem, options).load;
    const Result hasty = solve(problem, options);

    std::atomic<bool> cancel = false;
    options.cancel = &cancel;
    options.work_limit = std::numeric_limits<std::int64_t>::max();
    auto run = std::async(std::launch::async, [&] {
      Result result = solve(problem, options);
      std::ignore = explain(problem, options, result);
      return result;
    });
    const bool running =
        run.wait_for(std::chrono::microseconds(random.below(100 << random.below(11)))) == std::future_status::timeout;
    const Clock::time_point cancelled = Clock::now();
    cancel = true;
    const Result result = run.get();
    if (running) waits.push_back(Clock::now() - cancelled);
    expect_coherent(problem, options, result);
    expect_compatible(result, hasty);
  }
  ASSERT_FALSE(waits.empty());
  std::ranges::sort(waits);
  const auto milliseconds = [&](std::size_t at) {
    return std::chrono::duration<double, std::milli>(waits[at]).count();
  };
  std::cout << waits.size() << " cancels took a median of " << milliseconds(waits.size() / 2) << " ms, and at most "
            << milliseconds(waits.size() - 1) << " ms\n";
}

TEST_F(Threads, ABatchCanBeAbandonedAtAnyMoment) {
  for (int trial = 0; trial < stress_count(6); ++trial) {
    Random random(stress_seed(trial));
    const Problem easy = generated_problem(5, random);
    Batch batch(1 + random.below(8));
    batch.add(easy, {});
    for (int left = random.below(20); left > 0; --left) {
      batch.add(generated_problem(500, random), working_for(std::numeric_limits<std::int64_t>::max(), 0));
    }
    EXPECT_EQ(bytes_of(batch.take().value_or_throw()), bytes_of(solve(easy)));
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(10'000)));
  }
}

// Too long for every run, and the sanitizers hold freed memory back.
TEST_F(Threads, DISABLED_MemoryStaysFlatOverManySolves) {
  constexpr int kSolves = 100'000;
  constexpr std::int64_t kSlack = 1 << 20;
  std::vector<std::int64_t> resident;
  for (int trial = 1; trial <= kSolves; ++trial) {
    Random random(stress_seed(trial));
    Problem problem = random_buffers(random);
    constrain(problem, {true, true, true, true, true}, random);
    // Only a longer solve starts threads.
    if (trial % 50 == 0) problem = generated_problem(300, random);
    std::ignore = solve(problem, working_for(8'000, trial / 50 % 5));
    if (trial % (kSolves / 10) != 0) continue;
    malloc_trim(0);
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    resident.push_back(pages * sysconf(_SC_PAGESIZE));
    std::cout << trial << " solves: " << mallinfo2().uordblks << " bytes allocated, " << resident.back()
              << " resident\n";
  }
  EXPECT_GT(resident[1], 0);
  EXPECT_LT(resident.back(), resident[1] + kSlack);
}

}  // namespace
}  // namespace snugfit::test

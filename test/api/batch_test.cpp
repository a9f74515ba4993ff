// Batches, and the threads under them.
#include "api/batch.h"

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include <latch>
#include <thread>

#include "cpu/threads/job_queue.h"
#include "cpu/threads/scheduler.h"
#include "test/support/planted.h"

namespace snugfit::test {
namespace {

class Batches : public testing::Test {
 protected:
  Batches() {
    for (int seed = 0; seed < 12; ++seed) problems_.push_back(Planted(20 + 40 * seed, seed).problem);
    options_.work_limit = 10'000;
  }

  void expect_as_alone(const Result& result, const Problem& problem) const {
    Options alone = options_;
    alone.threads = 1;
    const Result expected = solve(problem, alone);
    EXPECT_EQ(result.offsets, expected.offsets);
    EXPECT_EQ(result.work, expected.work);
  }

  tbb::global_control four_threads_{tbb::global_control::max_allowed_parallelism, 4};
  std::vector<Problem> problems_;
  Options options_;
};

TEST_F(Batches, GiveWhatSolveGivesAndKeepAnErrorToItsProblem) {
  problems_[3].size[0] = -1;
  for (const int threads : {1, 2, 4}) {
    options_.threads = threads;
    const std::vector<Answer> answers = solve_many(problems_, options_);
    ASSERT_EQ(answers.size(), problems_.size());
    EXPECT_THROW(std::ignore = answers[3].value_or_throw(), InvalidProblem);
    for (std::size_t at = 0; at < answers.size(); ++at) {
      if (at != 3) expect_as_alone(answers[at].value_or_throw(), problems_[at]);
    }
  }
}

TEST_F(Batches, StreamInOrderWithoutReadingFarAhead) {
  constexpr Bytes kProblems = 5000;
  Bytes made = 0;
  Bytes delivered = 0;
  const auto next = [&]() -> std::optional<Problem> {
    if (made == kProblems) throw std::runtime_error("the source failed");
    EXPECT_LE(made - delivered, 1024);
    Problem problem;
    problem.lower = {0};
    problem.upper = {1};
    problem.size = {++made};
    return problem;
  };
  const auto deliver = [&](const Answer& answer) { EXPECT_EQ(answer.result.peak, ++delivered); };
  EXPECT_THROW(solve_many(next, deliver), std::runtime_error);
  EXPECT_EQ(delivered, kProblems);
}

TEST_F(Batches, CancelWhatIsUnfinishedWhenDestroyed) {
  Problem endless = Planted(400, 1).problem;
  for (std::size_t buffer = 0; buffer < endless.buffers(); ++buffer) endless.alignment.push_back(11 + buffer % 97);
  Options unlimited;
  unlimited.time_limit = std::chrono::hours(1);
  Batch batch(2);
  batch.add(problems_[0], options_);
  for (int copy = 0; copy < 3; ++copy) batch.add(endless, unlimited);
  EXPECT_TRUE(batch.take().result.has_plan());
}

// Its slots can end only if three threads are in them at once.
class Meeting final : public QueuedJob {
 public:
  void run() override {
    std::latch all_here(3);
    Scheduler(0, {}).run_all(3, kMillisecond, [&](int) { all_here.arrive_and_wait(); });
  }
};

TEST_F(Batches, LendIdleThreadsToTheLastJob) {
  JobQueue queue(3);
  queue.push(std::make_unique<Meeting>(), 0);
  EXPECT_FALSE(queue.pop()->error);
}

TEST_F(Batches, SolveIsSafeFromManyThreads) {
  std::vector<std::jthread> threads;
  for (int at = 8; at < 12; ++at) {
    threads.emplace_back([this, at] { expect_as_alone(solve(problems_[at], options_), problems_[at]); });
  }
}

TEST_F(Batches, SlotsAllRunInsideACallersCancelledTask) {
  std::atomic<int> ran = 0;
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    Scheduler(0, {}).run_all(8, kMillisecond, [&](int) { ++ran; });
  });
  EXPECT_EQ(ran, 8);
}

}  // namespace
}  // namespace snugfit::test

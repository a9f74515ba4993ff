// The device code without a device: all but the launch on Thrust's host back end, and the real CUDA platform against a
// runtime that fails. The linker puts the functions below in the place of CUDA's.
#include <gtest/gtest.h>
#include <thrust/execution_policy.h>

#include <cstdlib>
#include <cstring>

#include "gpu/thrust_runner.h"
#include "test/support/chain_sample.h"
#include "test/support/planted.h"

namespace {

constexpr int kLaunchFailure = 719;
int calls_until_failure = 0;
int frees = 0;

// As after a real launch failure, every later call fails too.
int next_status() { return calls_until_failure-- > 0 ? 0 : kLaunchFailure; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)
extern "C" {
int __wrap_cudaMalloc(void** memory, std::size_t /*bytes*/) {
  *memory = &frees;  // never read or written through
  return next_status();
}
int __wrap_cudaMemcpy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, int /*kind*/) { return next_status(); }
int __wrap_cudaFree(void* /*memory*/) {
  ++frees;
  return next_status();
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, misc-use-internal-linkage)

namespace snugfit::test {
namespace {

// With room for a few slots only, so that rounds take several waves.
struct Host {
  static constexpr std::size_t kSlotBytes = 600'000;

  static void* allocate(std::size_t bytes) { return std::malloc(bytes); }
  static void release(void* memory) { std::free(memory); }
  static void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  static auto policy() { return thrust::host; }
  // Backwards, since a GPU keeps to no order.
  template <class Job>
  static void launch(int count, const Job& job) {
    ChainScratch scratch;
    for (int index = count; index-- > 0;) job(OneLane(), index, scratch);
  }
};

TEST(ThrustRunner, GivesTheBitsOfTheCpuOverRoundsAndWaves) {
  const Problem problem = Planted(2000, 1).align().pin().open_gaps().problem;
  for (const auto& [pieces_per_window, replicas] : {std::pair(100, 1), {400, 7}, {10'000, 5}}) {
    ChainSample sample(problem, pieces_per_window, 300 * kMicrosecond, replicas);
    ThrustRunner<Host> runner(sample.work.table);
    runner.upload(sample.work.plan.states);
    for (; sample.round.seed < 4; ++sample.round.seed) {
      const DeviceRunner::Outcome outcome = runner.run(sample.windows, sample.round);
      EXPECT_EQ(outcome.results, sample.run_on_threads());
      EXPECT_EQ(outcome.states, sample.work.plan.states);
      EXPECT_EQ(outcome.waiting, sample.work.plan.waiting);
    }
  }
}

TEST(CudaPlatform, ReportsALastingErrorAndStillFreesItsMemory) {
  const ChainSample sample(Planted(100, 1).problem, 1000, kMicrosecond, 1);
  for (int calls = 2; calls < 14; ++calls) {
    calls_until_failure = calls;
    frees = 0;
    const auto use_gpu = [&] {
      const std::unique_ptr<DeviceRunner> runner = open_gpu(sample.work.table);
      runner->upload(sample.work.plan.states);
      static_cast<void>(runner->run(sample.windows, sample.round));
    };
    EXPECT_THROW(use_gpu(), std::runtime_error);
    EXPECT_GT(frees, 0);
  }
}

}  // namespace
}  // namespace snugfit::test

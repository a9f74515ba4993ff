// Slots a second on all cores and on the GPU, transfers included. The argument is the most blocks in a window.
#include <benchmark/benchmark.h>

#include "gpu/accelerator.h"
#include "test/support/sample_batch.h"

namespace snugfit {
namespace {

void evaluate_on(benchmark::State& state, Device device) {
  constexpr int kWindows = 1024;
  constexpr int kSlotsAWindow = 32;
  Scheduler scheduler(0, {});
  Accelerator accelerator(device, scheduler);
  const test::SampleBatch batch(kWindows, static_cast<Index>(state.range(0)));
  try {
    benchmark::DoNotOptimize(accelerator.evaluate(batch.windows, 1));
  } catch (const DeviceUnavailable& error) {
    return state.SkipWithError(error.what());
  }
  while (state.KeepRunning()) benchmark::DoNotOptimize(accelerator.evaluate(batch.windows, kSlotsAWindow));
  state.SetItemsProcessed(static_cast<std::int64_t>(state.iterations()) * kWindows * kSlotsAWindow);
}

BENCHMARK_CAPTURE(evaluate_on, cpu, Device::kCpu)->Arg(64)->Arg(256)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(evaluate_on, gpu, Device::kGpu)->Arg(64)->Arg(256)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace snugfit

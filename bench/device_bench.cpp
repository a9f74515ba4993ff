// Moves of the ejection chains per second, on the CPU's cores and on the GPU, with transfers and checks included. The
// argument is the number of threads, or 0 for all.
#include <benchmark/benchmark.h>

#include "test/support/chain_sample.h"
#include "tools/generate/generate.h"

namespace snugfit {
namespace {

void moves_on(benchmark::State& state, Device device) {
  constexpr Index kPiecesPerWindow = 1'000;
  constexpr int kReplicas = 32;
  const Problem problem = generate({.shape = Shape::kPlanted, .buffers = 64'000}).problem;
  test::ChainSample sample(problem, kPiecesPerWindow, kMillisecond, kReplicas);
  // No chain finishes under this capacity, so that every move counts.
  sample.round.capacity = lower_bound_of(sample.lowered.instance);
  sample.work.table.eject_above(sample.round.capacity, sample.work.plan);
  Scheduler scheduler(static_cast<int>(state.range(0)), {});
  Accelerator accelerator(device, scheduler);
  std::int64_t moves = 0;
  try {
    if (device == Device::kGpu) require_gpu();
    for (; state.KeepRunning(); ++sample.round.seed) {
      for (const WindowResult& result : accelerator.run(sample.work, sample.windows, sample.round))
        moves += result.moves;
    }
  } catch (const DeviceUnavailable& error) {
    return state.SkipWithError(error.what());
  }
  state.SetItemsProcessed(moves);
}

BENCHMARK_CAPTURE(moves_on, cpu, Device::kCpu)->Arg(1)->Arg(4)->Arg(0)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(moves_on, gpu, Device::kGpu)->Arg(0)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace snugfit

// One warp takes one slot, and keeps its state in shared memory.
#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "gpu/open_gpu.h"
#include "gpu/slot_evaluation.h"
#include "gpu/thrust_evaluator.h"

namespace snugfit {
namespace {

constexpr int kWarpsABlock = 4;

struct Warp {
  static constexpr int kLanes = 32;
  static constexpr unsigned kAllLanes = 0xffffffff;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static void sync() { __syncwarp(); }
  // The hardware reduces 32 bits at a time.
  __device__ static std::uint64_t min(std::uint64_t value) {
    const auto own_high = static_cast<unsigned>(value >> 32);
    const unsigned high = __reduce_min_sync(kAllLanes, own_high);
    const unsigned low = __reduce_min_sync(kAllLanes, own_high == high ? static_cast<unsigned>(value) : 0xffffffff);
    return std::uint64_t{high} << 32 | low;
  }
};

__global__ void __launch_bounds__(Warp::kLanes* kWarpsABlock) evaluate_slots(LaunchView batch) {
  __shared__ SlotState states[kWarpsABlock];
  const auto slot = static_cast<int>(blockIdx.x * kWarpsABlock + threadIdx.y);
  if (slot < batch.slots) evaluate_slot(Warp(), batch, slot, states[threadIdx.y]);
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA says: ") + cudaGetErrorString(status));
}

void launch(const LaunchView& batch) {
  evaluate_slots<<<(batch.slots + kWarpsABlock - 1) / kWarpsABlock, dim3(Warp::kLanes, kWarpsABlock)>>>(batch);
  require(cudaGetLastError());
}

}  // namespace

std::unique_ptr<BatchEvaluator> open_gpu() {
  // This starts CUDA and loads the kernel, so it also fails on a GPU that is too old.
  require(cudaFuncSetAttribute(evaluate_slots, cudaFuncAttributePreferredSharedMemoryCarveout,
                               cudaSharedmemCarveoutMaxShared));
  return std::make_unique<ThrustEvaluator>(launch);
}

}  // namespace snugfit

// CUDA as a platform for gpu/thrust_runner.h. One warp is one team, and keeps its bins and queues in shared memory.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>

#include <stdexcept>
#include <string>

#include "gpu/thrust_runner.h"

namespace snugfit {
namespace {

struct Warp {
  static constexpr int kLanes = 32;
  static constexpr unsigned kAllLanes = 0xffffffff;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static void sync() { __syncwarp(); }
  // The hardware reduces 32 bits at a time.
  __device__ static std::uint64_t min(std::uint64_t own) {
    const auto own_high = static_cast<unsigned>(own >> 32);
    const unsigned high = __reduce_min_sync(kAllLanes, own_high);
    const unsigned low = __reduce_min_sync(kAllLanes, own_high == high ? static_cast<unsigned>(own) : 0xffffffff);
    return std::uint64_t{high} << 32 | low;
  }
  __device__ static LaneSum sum(std::uint64_t own) {
    std::uint64_t through = own;
    for (int step = 1; step < kLanes; step *= 2) {
      const std::uint64_t lower = __shfl_up_sync(kAllLanes, through, step);
      if (lane() >= step) through += lower;
    }
    return {through - own, __shfl_sync(kAllLanes, through, kLanes - 1)};
  }
  __device__ static void add(std::uint64_t& to, std::uint64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&to), value);
  }
  __device__ static void raise(Height& to, Height value) { atomicMax(reinterpret_cast<long long*>(&to), value); }
  __device__ static void lower(int& to, int value) { atomicMin(&to, value); }
  __device__ static int peek(int& value) { return static_cast<volatile int&>(value); }
};

template <class Job>
__global__ void __launch_bounds__(Warp::kLanes) on_warps(Job job) {
  __shared__ ChainScratch scratch;
  job(Warp(), static_cast<int>(blockIdx.x), scratch);
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA says: ") + cudaGetErrorString(status));
}

struct Cuda {
  static constexpr std::size_t kSlotBytes = std::size_t{2} << 30;

  static void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    require(cudaMalloc(&memory, bytes));
    return memory;
  }
  static void release(void* memory) { static_cast<void>(cudaFree(memory)); }
  static void copy(void* to, const void* from, std::size_t bytes) {
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }

  // Thrust's own allocator throws from a destructor after a lasting error.
  struct Temporary {
    using value_type = char;
    char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(Cuda::allocate(bytes)); }
    void deallocate(char* memory, std::size_t) { release(memory); }
  };
  static auto policy() {
    static Temporary allocator;
    return thrust::cuda::par(allocator);
  }

  template <class Job>
  static void launch(int count, const Job& job) {
    on_warps<<<count, Warp::kLanes>>>(job);
    require(cudaGetLastError());
  }
};

}  // namespace

// This loads the kernel too, so it also fails on a GPU that is too old.
void start_gpu() {
  require(cudaFuncSetAttribute(on_warps<RunSlot>, cudaFuncAttributePreferredSharedMemoryCarveout,
                               cudaSharedmemCarveoutDefault));
}

std::unique_ptr<DeviceRunner> open_gpu(const PieceTable& table) { return std::make_unique<ThrustRunner<Cuda>>(table); }

}  // namespace snugfit

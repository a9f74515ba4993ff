#include <stdexcept>

#include "gpu/open_gpu.h"

namespace snugfit {
namespace {

constexpr const char* kNoCuda = "this build has no CUDA support";

}  // namespace

void start_gpu() { throw std::runtime_error(kNoCuda); }

std::unique_ptr<DeviceRunner> open_gpu(const PieceTable& /*table*/) { throw std::runtime_error(kNoCuda); }

}  // namespace snugfit

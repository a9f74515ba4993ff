// Where candidate offsets are evaluated in bulk.
#pragma once

#include <stdexcept>

namespace snugfit {

enum class Device { kAuto, kCpu, kGpu };

// Device::kGpu was asked for and there is none to use.
class DeviceUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace snugfit

// The way in to the GPU. Nothing calls CUDA before these do. Each throws a std::exception that says what went wrong.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/piece_table.h"

namespace snugfit {

// A piece table and a partial plan that stay on a device from round to round.
class DeviceRunner {
 public:
  struct Outcome {
    std::vector<WindowResult> results;
    PieceStates states;  // from the first window's beginning to the last one's end
    std::vector<Index> waiting;
  };

  virtual ~DeviceRunner() = default;
  virtual void upload(const PieceStates& states) = 0;
  // As run_on_cpu(), to the bit.
  [[nodiscard]] virtual Outcome run(std::span<const Window> windows, const RoundSettings& round) = 0;
};

// May take seconds.
void start_gpu();
[[nodiscard]] std::unique_ptr<DeviceRunner> open_gpu(const PieceTable& table);

}  // namespace snugfit

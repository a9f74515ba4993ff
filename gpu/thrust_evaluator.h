// Everything about a batch on a device but the launch: the upload, and the choice of each window's best slot.
// It compiles for any of Thrust's back ends, so it is tested where there is no GPU.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

#include <vector>

#include "gpu/window_batch.h"

namespace snugfit {

struct WindowOfSlot {
  int slots_a_window;
  SNUGFIT_HOST_DEVICE int operator()(int slot) const { return slot / slots_a_window; }
};

// One array of every window, laid end to end on the device. Its memory is kept from one batch to the next.
template <class Value>
class DeviceColumn {
 public:
  void upload(std::span<const BatchWindow> windows, std::vector<Value> BatchWindow::*column,
              std::vector<WindowView>& views, const Value* WindowView::*pointer) {
    staged_.clear();
    for (const BatchWindow& window : windows)
      staged_.insert(staged_.end(), (window.*column).begin(), (window.*column).end());
    values_.assign(staged_.begin(), staged_.end());
    const Value* next = thrust::raw_pointer_cast(values_.data());
    for (std::size_t at = 0; at < windows.size(); ++at) {
      views[at].*pointer = next;
      next += (windows[at].*column).size();
    }
  }

 private:
  std::vector<Value> staged_;
  thrust::device_vector<Value> values_;
};

class ThrustEvaluator : public BatchEvaluator {
 public:
  using Launch = void (*)(const LaunchView&);

  explicit ThrustEvaluator(Launch launch) : launch_(launch) {}

  [[nodiscard]] std::vector<SlotResult> evaluate(std::span<const BatchWindow> windows, int slots_a_window) override {
    if (windows.empty()) return {};
    upload(windows);
    const int slots = static_cast<int>(windows.size()) * slots_a_window;
    results_.resize(slots);
    launch_(
        {thrust::raw_pointer_cast(views_.data()), thrust::raw_pointer_cast(results_.data()), slots, slots_a_window});

    best_.resize(windows.size());
    const auto window_of =
        thrust::make_transform_iterator(thrust::make_counting_iterator(0), WindowOfSlot{slots_a_window});
    thrust::reduce_by_key(window_of, window_of + slots, results_.begin(), thrust::make_discard_iterator(),
                          best_.begin(), thrust::equal_to<int>(), JoinResults());
    std::vector<SlotResult> best(windows.size());
    thrust::copy(best_.begin(), best_.end(), best.begin());
    return best;
  }

 private:
  void upload(std::span<const BatchWindow> windows) {
    std::vector<WindowView> views;
    for (const BatchWindow& window : windows) views.push_back(window.view());
    blocks_.upload(windows, &BatchWindow::blocks, views, &WindowView::blocks);
    loads_.upload(windows, &BatchWindow::loads, views, &WindowView::loads);
    barred_.upload(windows, &BatchWindow::barred, views, &WindowView::barred);
    views_.assign(views.begin(), views.end());
  }

  Launch launch_;
  DeviceColumn<BatchBlock> blocks_;
  DeviceColumn<Height> loads_;
  DeviceColumn<AddressRange> barred_;
  thrust::device_vector<WindowView> views_;
  thrust::device_vector<SlotResult> results_;
  thrust::device_vector<SlotResult> best_;
};

}  // namespace snugfit

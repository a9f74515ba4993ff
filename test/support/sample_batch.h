// Windows cut from a real plan, with obstacles and alignment, of which some can be lowered and some cannot.
#pragma once

#include <vector>

#include "core/lowering/lowering.h"
#include "cpu/greedy/orders.h"
#include "cpu/greedy/skyline.h"
#include "gpu/batch_evaluator.h"
#include "partition/neighbourhoods.h"
#include "test/support/planted.h"

namespace snugfit::test {

struct SampleBatch {
  SampleBatch(int count, Index most_blocks) {
    const Instance instance = lower(Planted(3000, 1).align().pin().problem).instance;
    const Construction first = sure_skyline(instance, rank_blocks(instance, Ranking::kArea), {});
    const Neighbourhoods neighbourhoods(instance);
    Random random(2);
    while (std::ssize(windows) < count) {
      const SectionRange range =
          neighbourhoods.window_around(random.below(instance.size()), 1 + random.below(most_blocks), random);
      Subinstance cut = neighbourhoods.cut_out(range, first.offsets);
      const Height capacity = cut.instance.peak_of(cut.gather(first.offsets)) - random.below(100);
      std::optional<BatchWindow> flat = flatten(cut.instance, capacity, random.next());
      if (!flat || std::ssize(flat->blocks) > most_blocks) continue;
      windows.push_back(std::move(*flat));
      instances.push_back(std::move(cut.instance));
    }
  }

  [[nodiscard]] std::vector<SlotResult> on_cpu(int slots_a_window) const {
    Scheduler scheduler(0, {});
    return CpuEvaluator(scheduler).evaluate(windows, slots_a_window);
  }

  std::vector<BatchWindow> windows;
  std::vector<Instance> instances;
};

}  // namespace snugfit::test

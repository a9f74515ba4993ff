// A first plan under a capacity that it overflows, and windows that cover it, for the ejection chains to work on.
#pragma once

#include <algorithm>
#include <vector>

#include "core/lowering/bounds.h"
#include "core/lowering/lowering.h"
#include "cpu/greedy/orders.h"
#include "cpu/greedy/skyline.h"
#include "gpu/accelerator.h"
#include "gpu/cpu_runner.h"

namespace snugfit::test {

struct ChainSample {
  // The capacity closes half of the first plan's gap.
  ChainSample(const Problem& problem, Index pieces_per_window, Ticks budget, int replicas)
      : lowered(lower(problem)), work(lowered.instance) {
    const Instance& instance = lowered.instance;
    const Offsets first = sure_skyline(instance, rank_blocks(instance, Ranking::kArea), {}).offsets;
    round = {(instance.peak_of(first) + lower_bound_of(instance)) / 2, 1, replicas};
    work.plan.states = work.table.states_of(instance, first);
    work.table.eject_above(round.capacity, work.plan);
    for (Index begin = 0; begin < work.table.size(); begin = windows.back().end) {
      windows.push_back(work.table.window(begin, begin + std::min(pieces_per_window, work.table.size() - begin)));
      windows.back().budget = budget;
    }
  }

  std::vector<WindowResult> run_on_threads(int threads = 0) {
    Scheduler scheduler(threads, {});
    return run_on_cpu(work.table, work.plan, windows, round, scheduler);
  }

  Lowered lowered;
  Workpiece work;
  RoundSettings round{};
  std::vector<Window> windows;
};

}  // namespace snugfit::test

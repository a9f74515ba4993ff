// Repairs many windows in one batch, on the CPU or a GPU, and gives the failures that came nearest to the exact search.
#pragma once

#include <span>

#include "cpu/threads/scheduler.h"
#include "gpu/window_batch.h"
#include "solver/lns/window_repair.h"

namespace snugfit {

void repair_in_batch(std::span<Window> windows, int slots_a_window, const WindowRepair& repairs,
                     BatchEvaluator& evaluator, Scheduler& scheduler);

}  // namespace snugfit

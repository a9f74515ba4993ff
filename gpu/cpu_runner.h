// Runs a round of ejection chains on the CPU's threads, one lane per chain.
#pragma once

#include <span>
#include <vector>

#include "cpu/threads/scheduler.h"
#include "gpu/piece_table.h"

namespace snugfit {

// Each window, of which no two may meet, takes its winner's states. After an interrupt the plan is still valid.
[[nodiscard]] std::vector<WindowResult> run_on_cpu(const PieceTable& table, PartialOffsets& plan,
                                                   std::span<const Window> windows, const RoundSettings& round,
                                                   Scheduler& scheduler);

}  // namespace snugfit

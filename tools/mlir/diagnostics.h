// What the pass tells its user, at the source locations.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "tools/mlir/spaces.h"

namespace snugfit::plugin {

inline mlir::InFlightDiagnostic error_in(mlir::func::FuncOp function) {
  return mlir::emitError(function.getLoc()) << "snugfit-plan: @" << function.getName() << ": ";
}

inline void remark_on_obstacles(const Survey& survey) {
  for (const auto& [op, allocation] : survey.allocations) {
    if (!allocation.obstacle) continue;
    mlir::emitRemark(op->getLoc()) << "snugfit-plan: left alone because "
                                   << kObstacleTexts[static_cast<std::size_t>(*allocation.obstacle)].reason;
  }
}

// Remarks, because released builds of MLIR compile pass statistics out.
inline void remark_on_arenas(mlir::func::FuncOp function, const Survey& survey, llvm::ArrayRef<Space> spaces) {
  const auto remark_on = [&](const Space& space) {
    mlir::InFlightDiagnostic remark = mlir::emitRemark(function.getLoc());
    remark << "snugfit-plan: @" << function.getName() << ": ";
    if (space.name) remark << "memory space " << name_of_space(space.name) << ": ";
    remark << "arena=" << space.arena.size;
    if (space.arena.lower_bound) remark << " lower-bound=" << *space.arena.lower_bound;
    return std::move(remark) << " planned=" << space.buffers.size();
  };
  std::array<std::size_t, kObstacleTexts.size()> counts{};
  for (const auto& [op, allocation] : survey.allocations) {
    if (allocation.obstacle) ++counts[static_cast<std::size_t>(*allocation.obstacle)];
  }
  const Space* plain = std::ranges::find(spaces, mlir::Attribute(), &Space::name);
  mlir::InFlightDiagnostic remark = remark_on(plain == spaces.end() ? Space() : *plain);
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    remark << " " << kObstacleTexts[kind].name << "=" << counts[kind];
  }
  remark.report();
  for (const Space& space : spaces) {
    if (space.name) remark_on(space).report();
  }
}

// A note at the alloc of each of the largest buffers, and one that counts the rest.
inline void note_buffers(mlir::InFlightDiagnostic& error, const Space& space, std::vector<std::size_t> buffers,
                         const std::string& what) {
  constexpr std::size_t kMostNotes = 8;
  std::ranges::stable_sort(buffers, std::greater(), [&](std::size_t at) { return space.buffers[at]->extent.size; });
  for (const std::size_t buffer : llvm::ArrayRef(buffers).take_front(kMostNotes)) {
    const Allocation& allocation = *space.buffers[buffer];
    mlir::Diagnostic& note = error.attachNote(allocation.alloc->getLoc());
    note << what << ": " << allocation.extent.size << " bytes";
    if (allocation.lingers) note << ", held until the dealloc since a call, a DMA or a region may go on using them";
  }
  if (buffers.size() > kMostNotes) error.attachNote() << what << ": " << buffers.size() - kMostNotes << " more buffers";
}

inline void report_overflow(mlir::func::FuncOp function, const Positions& positions, const Space& space, Bytes capacity,
                            const char* limit) {
  const Arena& arena = space.arena;
  mlir::InFlightDiagnostic error = error_in(function);
  error << "the " << limit;
  if (space.name) error << " of memory space " << name_of_space(space.name);
  error << " is too small: it has " << capacity << " bytes and the plan needs " << arena.size;
  if (arena.lower_bound) error << "; no plan needs fewer than " << *arena.lower_bound;
  if (arena.lower_bound && *arena.lower_bound <= capacity) error << ", so a higher work-limit may find one";
  const Explanation& why = arena.overflow;
  if (why.shortfalls.empty() && !arena.lower_bound) error << "; algorithm=snugfit fits";
  for (const Shortfall& shortfall : why.shortfalls) {
    if (shortfall.live.empty()) continue;
    error.attachNote(positions.op_at(shortfall.time)->getLoc())
        << "the busiest point, with " << shortfall.load << " bytes live";
    note_buffers(error, space, shortfall.live, "live there");
  }
  note_buffers(error, space, why.conflict, "among buffers that no packing fits together");
  for (const std::vector<std::size_t>& spill : {why.spill, why.fewest}) {
    note_buffers(error, space, spill,
                 "the rest fits without " +
                     (spill.size() == 1 ? "this buffer" : "these " + std::to_string(spill.size()) + " buffers"));
  }
}

}  // namespace snugfit::plugin

// The buffers of each memory space, as a problem.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <vector>

#include "tools/mlir/arena.h"
#include "tools/mlir/survey.h"

namespace snugfit::plugin {

struct Space {
  mlir::Attribute name;  // null for the default
  std::vector<const Allocation*> buffers{};
  Arena arena{};
  mlir::Value bytes{};  // the arena in the program
};

// In the order of their first allocations.
inline std::vector<Space> spaces_of(const Survey& survey) {
  std::vector<Space> spaces;
  for (const auto& [op, allocation] : survey.allocations) {
    if (allocation.obstacle) continue;
    auto space = std::ranges::find(spaces, allocation.space(), &Space::name);
    if (space == spaces.end()) space = spaces.insert(space, {allocation.space()});
    space->buffers.push_back(&allocation);
  }
  return spaces;
}

// Time keeps two arms apart. Branches are for the buffers that they yield, which are live together in the text.
inline std::vector<Branch> branches_of(const Space& space) {
  llvm::MapVector<mlir::Operation*, Branch> yielded;
  for (std::size_t buffer = 0; buffer < space.buffers.size(); ++buffer) {
    const Allocation& allocation = *space.buffers[buffer];
    for (mlir::Operation* op = allocation.birth; op->getBlock() != allocation.scope; op = op->getParentOp()) {
      Branch& arms = yielded[op->getParentOp()];
      arms.resize(op->getParentOp()->getNumRegions());
      arms[op->getParentRegion()->getRegionNumber()].push_back(buffer);
    }
  }
  std::vector<Branch> branches;
  for (auto& [choice, arms] : yielded) {
    std::erase_if(arms, [](const auto& arm) { return arm.empty(); });
    if (arms.size() > 1) branches.push_back(std::move(arms));
  }
  return branches;
}

inline Problem problem_of(const Space& space) {
  Problem problem;
  for (const Allocation* allocation : space.buffers) {
    const std::vector<Stretch>& stretches = allocation->lifetime.stretches;
    for (std::size_t at = 1; at < stretches.size(); ++at) {
      problem.gaps.push_back({problem.buffers(), stretches[at - 1].upper, stretches[at].lower});
    }
    problem.lower.push_back(stretches.front().lower);
    problem.upper.push_back(stretches.back().upper);
    problem.size.push_back(static_cast<Bytes>(allocation->extent.size));
    problem.alignment.push_back(static_cast<Bytes>(allocation->extent.alignment));
  }
  problem.branches = branches_of(space);
  return problem;
}

}  // namespace snugfit::plugin

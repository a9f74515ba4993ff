#include "core/lowering/clique/branch_tree.h"

#include <algorithm>
#include <ranges>

#include "core/util/sort.h"

namespace snugfit::clique {

BranchTree::BranchTree(const Sharing& sharing) {
  if (!sharing.has_arms()) return;
  arm_of_.resize(sharing.problem.buffers());
  std::vector<const Branch*> largest_first;
  for (const Branch& branch : sharing.problem.branches) {
    if (branch.size() > 1) largest_first.push_back(&branch);
  }
  sort_by(largest_first, [](const Branch* branch) { return -std::ranges::distance(std::views::join(*branch)); });
  const auto may_share = [&](std::size_t buffer) { return !sharing.exclusive(static_cast<Index>(buffer)); };
  for (const Branch* branch : largest_first) {
    auto members = std::views::join(*branch) | std::views::filter(may_share);
    if (members.begin() == members.end()) continue;
    const Index around = arm_of_[*members.begin()];
    if (!std::ranges::all_of(members, [&](std::size_t buffer) { return arm_of_[buffer] == around; })) continue;
    // The tournament is a heap: its root is 1, and the arms come last.
    const auto base = static_cast<Index>(nodes_.size() - 1);
    const auto arms = static_cast<Index>(branch->size());
    nodes_.push_back({.parent = around});
    for (Index node = 2; node < 2 * arms; ++node) nodes_.push_back({0, base + node / 2, base + (node ^ 1)});
    for (Index arm = 0; arm < arms; ++arm) {
      for (const std::size_t buffer : (*branch)[arm] | std::views::filter(may_share))
        arm_of_[buffer] = base + arms + arm;
    }
  }
}

void BranchTree::add(Index buffer, Bytes bytes) {
  for (Index at = arm_of(buffer); at != kNone && bytes != 0; at = nodes_[at].parent) {
    Node& node = nodes_[at];
    node.bytes += bytes;
    if (node.rival != kNone) bytes = std::max(node.bytes, nodes_[node.rival].bytes) - nodes_[node.parent].bytes;
  }
}

bool BranchTree::counts(Index buffer) const {
  for (Index at = arm_of(buffer); at != kNone; at = nodes_[at].parent) {
    const Index rival = nodes_[at].rival;
    if (rival != kNone && std::pair(nodes_[rival].bytes, at) > std::pair(nodes_[at].bytes, rival)) return false;
  }
  return true;
}

}  // namespace snugfit::clique

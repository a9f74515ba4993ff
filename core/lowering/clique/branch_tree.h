// The load under nested branches, as buffers come and go: the arms of a choice give their largest, and all else adds
// up.
#pragma once

#include <vector>

#include "core/lowering/clique/sharing.h"

namespace snugfit::clique {

// It leaves out the choices that do not nest in the larger ones, so with those it is above the heaviest clique.
class BranchTree {
 public:
  explicit BranchTree(const Sharing& sharing);

  void add(Index buffer, Bytes bytes);
  [[nodiscard]] Bytes load() const { return nodes_[0].bytes; }
  // Whether the buffer is in the heaviest arm of each choice around it.
  [[nodiscard]] bool counts(Index buffer) const;

 private:
  // An arm is a sum. A choice is a tournament of maxima over its arms.
  struct Node {
    Bytes bytes = 0;
    Index parent = kNone;
    Index rival = kNone;  // none if the parent is a sum
  };

  [[nodiscard]] Index arm_of(Index buffer) const { return arm_of_.empty() ? 0 : arm_of_[buffer]; }

  std::vector<Node> nodes_{1};
  std::vector<Index> arm_of_;  // by buffer: the innermost
};

}  // namespace snugfit::clique

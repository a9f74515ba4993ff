// The parts that a search has exhausted. Other orders of the same moves, restarts and other searches meet them again.
//
// Whether a part can be completed depends only on its open blocks, their levels, and which of them symmetry bars from
// their supports. A part is known by all of that, not by a hash of it, so a match is a proof.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu/dfs/partial_plan.h"

namespace snugfit {

class Nogoods {
 public:
  struct Entry {
    Height capacity;       // this, and any lower, is too little
    std::uint32_t digest;  // of the open blocks
    Ticks cost;            // of the refutation
  };

  // Writes down everything on which the completions of the part depend. Returns the effort.
  static Ticks describe(const SearchSpace& space, const PartialPlan& plan, SectionRange part, std::string& description);

  // Most parts are ruled out here, before they are described.
  [[nodiscard]] bool may_hold(std::uint32_t digest) const {
    return !digests_.empty() && digests_[digest & (digests_.size() - 1)];
  }
  [[nodiscard]] bool refutes(const std::string& description, Height capacity) const;

  // A cheaper refutation is as soon repeated as remembered.
  [[nodiscard]] Ticks least_cost() const { return least_cost_; }
  void add(std::string description, const Entry& entry);
  // Empties `other` into this.
  void absorb(Nogoods& other);

 private:
  using Entries = std::unordered_map<std::string, Entry>;

  void admit(Entries::iterator where, bool fresh, const Entry& entry);
  void index();

  Entries entries_;
  std::vector<bool> digests_;
  std::size_t bytes_ = 0;
  Ticks least_cost_ = 0;
};

}  // namespace snugfit

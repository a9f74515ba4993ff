// Nogoods: the parts that a search has refuted. Other branch orders, restarts and other workers meet them again.
//
// Whether a part can be completed depends only on its open blocks, their levels, and which of them symmetry bars from
// their supports. A nogood stores all of that, not a hash of it, so a match is a proof.
//
// This is nogood recording (Dechter, 1990), keyed by subproblem like a transposition table.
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
    Height capacity;       // the part does not fit in this, or in less
    std::uint32_t digest;  // of the open blocks
    Ticks cost;            // of the refutation
  };

  // Writes down everything on which the completions of the part depend. Returns the effort.
  static Ticks describe(const SearchSpace& space, const PartialPlan& plan, SectionRange part, std::string& description);

  // A one-bit filter on the digest, which spares most parts from being described.
  [[nodiscard]] bool may_hold(std::uint32_t digest) const {
    return !digests_.empty() && digests_[digest & (digests_.size() - 1)];
  }
  [[nodiscard]] bool refutes(const std::string& description, Height capacity) const;

  // A refutation that cost less than this is not worth storing. It rises as the store fills.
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

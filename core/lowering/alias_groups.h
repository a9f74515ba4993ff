// The buffers that aliases join into one rigid shape.
#pragma once

#include <vector>

#include "core/lowering/instance.h"
#include "core/problem.h"

namespace snugfit {

// A group has one offset, which is that of its lowest member, and is named by its first buffer: its leader.
class AliasGroups {
 public:
  AliasGroups() = default;
  explicit AliasGroups(const Problem& problem);

  [[nodiscard]] Index leader_of(std::size_t buffer) const {
    return leader_.empty() ? static_cast<Index>(buffer) : leader_[buffer];
  }
  // How far the buffer lies above its group's offset.
  [[nodiscard]] Bytes shift_of(std::size_t buffer) const { return shift_.empty() ? 0 : shift_[buffer]; }
  // Turns offsets of groups, each at its leader, into those of the buffers.
  void spread_offsets(std::vector<Bytes>& offsets) const;
  // Aliases that disagree, or a separation between members that share bytes.
  [[nodiscard]] const Contradiction& contradiction() const { return contradiction_; }

 private:
  void spread(const Problem& problem);
  void find_contradiction(const Problem& problem);

  std::vector<Index> leader_;
  std::vector<Bytes> shift_;
  Contradiction contradiction_;
};

// "buffers 'a' and 'b' ", and then the cause.
[[nodiscard]] Contradiction contradiction_between(const Problem& problem, std::size_t a, std::size_t b,
                                                  const std::string& cause);

}  // namespace snugfit

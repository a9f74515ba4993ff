// Finds buffers by id, in eight to sixteen bytes per buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/problem.h"

namespace snugfit {

class NameIndex {
 public:
  struct Repeat {
    std::size_t first;
    std::size_t second;
  };

  // `names` must outlive the index.
  explicit NameIndex(const Names& names);

  // The first buffer of that name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] std::optional<Repeat> first_repeat() const { return first_repeat_; }

 private:
  [[nodiscard]] std::size_t slot_of(std::string_view name, std::size_t hash) const;

  const Names& names_;
  // Open addressing. A slot is 0, or a buffer's number plus one under as many bits of its hash as there is room for.
  std::vector<std::uint32_t> slots_;
  std::uint32_t number_mask_;
  std::optional<Repeat> first_repeat_;
};

}  // namespace snugfit

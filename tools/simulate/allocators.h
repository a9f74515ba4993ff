// The run-time allocators, by name.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "tools/simulate/allocator.h"

namespace snugfit {

struct AllocatorKind {
  std::string_view name;
  std::unique_ptr<Allocator> (*make)(Bytes limit);
};

[[nodiscard]] std::span<const AllocatorKind> allocator_kinds();

}  // namespace snugfit

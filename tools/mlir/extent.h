// The size and the alignment of an allocation.
#pragma once

#include <llvm/Support/MathExtras.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

#include <numeric>
#include <optional>
#include <utility>
#include <variant>

#include "core/problem.h"
#include "tools/mlir/obstacle.h"
#include "tools/mlir/uses.h"

namespace snugfit::plugin {

struct Extent {
  std::uint64_t size = 0;  // saturates
  std::uint64_t alignment = 1;
};

inline std::uint64_t times(std::uint64_t bytes, llvm::ArrayRef<std::int64_t> shape) {
  for (const std::uint64_t length : shape) bytes = llvm::SaturatingMultiply(bytes, length);
  return bytes;
}

// The stride that LLVM gives an element. MLIR's data layout can say less: 3 bytes for an i24, which takes 4.
inline std::optional<std::uint64_t> stride_of(mlir::Type type, const mlir::DataLayout& layout) {
  if (type.isIntOrIndexOrFloat()) {
    return std::max(llvm::PowerOf2Ceil(layout.getTypeSize(type).getFixedValue()), layout.getTypeABIAlignment(type));
  }
  if (auto complex = mlir::dyn_cast<mlir::ComplexType>(type)) {
    const std::optional<std::uint64_t> part = stride_of(complex.getElementType(), layout);
    return part ? 2 * *part : part;
  }
  auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  if (!vector || vector.isScalable()) return std::nullopt;
  const std::optional<std::uint64_t> lane = stride_of(vector.getElementType(), layout);
  if (!lane || vector.getRank() == 0) return lane;
  const std::uint64_t row = times(*lane, vector.getShape().take_back());
  return times(std::max(row, llvm::PowerOf2Ceil(row)), vector.getShape().drop_back());
}

inline std::uint64_t alignment_of(mlir::memref::AllocOp alloc, const Uses& uses, const mlir::DataLayout& layout) {
  std::uint64_t needed = uses.alignment;
  for (const mlir::Type element : uses.element_types) {
    const std::uint64_t stride = stride_of(element, layout).value_or(kMallocAlignment);
    needed = std::max(needed, stride & -stride);  // the largest power of two in it
  }
  std::uint64_t asked = alloc.getAlignment().value_or(0);
  if (asked == 0) asked = kMallocAlignment;
  return llvm::SaturatingMultiply(asked / std::gcd(asked, needed), needed);
}

inline std::variant<Extent, Obstacle> extent_of(mlir::memref::AllocOp alloc, const Uses& uses,
                                                const mlir::DataLayout& layout) {
  const mlir::MemRefType type = alloc.getType();
  if (!type.hasStaticShape()) return Obstacle::kDynamicShape;
  if (!type.getLayout().isIdentity()) return Obstacle::kLayout;
  const std::optional<std::uint64_t> stride = stride_of(type.getElementType(), layout);
  if (!stride) return Obstacle::kElementType;
  const Extent extent{times(*stride, type.getShape()), alignment_of(alloc, uses, layout)};
  if (std::cmp_greater(std::max(extent.size, extent.alignment), kMaxTotalBytes)) return Obstacle::kTooLarge;
  return extent;
}

}  // namespace snugfit::plugin

// Finds the allocations of a function that can move into an arena, and why the others cannot.
// It is a header so that MLIR's own headers, which are slow to compile, are read once.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

#include <array>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "core/problem.h"
#include "tools/mlir/uses.h"

namespace snugfit::plugin {

enum class Obstacle {
  kDynamicShape,
  kLayout,
  kMemorySpace,
  kElementType,
  kTooLarge,
  kEscapes,
  kDealloc,
  kConcurrent,
  kAddress,
  kUnknownUse
};

struct ObstacleText {
  const char* name;  // in the statistics
  const char* reason;
};

// In the order of Obstacle.
inline constexpr std::array kObstacleTexts{
    ObstacleText{"dynamic-shape", "its shape is dynamic"},
    ObstacleText{"layout", "its layout is not the identity"},
    ObstacleText{"memory-space", "it is not in the default memory space"},
    ObstacleText{"element-type", "the size of its elements is not known"},
    ObstacleText{"too-large", "its size or alignment is past 2^61 bytes"},
    ObstacleText{"escapes", "it escapes: it is stored, handed over, or used past its block or its dealloc"},
    ObstacleText{"dealloc", "it does not have exactly one dealloc, in the same block"},
    ObstacleText{"concurrent", "it could be live twice at once: its region is not known to run sequentially"},
    ObstacleText{"address", "its address is taken, and MLIR would fold that to the address of the arena"},
    ObstacleText{"unknown-use", "it reaches an op or a function whose use of it is not known"},
};

struct Allocation {
  mlir::memref::AllocOp alloc;
  mlir::memref::DeallocOp dealloc;
};

struct Survey {
  std::vector<Allocation> planned;
  Problem problem;  // a buffer for each of `planned`
  std::vector<std::pair<mlir::memref::AllocOp, Obstacle>> left_alone;
};

namespace detail {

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
  if (type.getMemorySpace()) return Obstacle::kMemorySpace;
  const std::optional<std::uint64_t> stride = stride_of(type.getElementType(), layout);
  if (!stride) return Obstacle::kElementType;
  const Extent extent{times(*stride, type.getShape()), alignment_of(alloc, uses, layout)};
  if (std::cmp_greater(std::max(extent.size, extent.alignment), kMaxTotalBytes)) return Obstacle::kTooLarge;
  return extent;
}

// No interface promises that a region runs to its end before its parent goes on, so these are known by name.
inline bool runs_sequentially(mlir::Operation* op, mlir::func::FuncOp function) {
  static constexpr std::array<llvm::StringRef, 8> kSequential{"affine.for",         "affine.if", "memref.alloca_scope",
                                                              "scf.execute_region", "scf.for",   "scf.if",
                                                              "scf.index_switch",   "scf.while"};
  for (mlir::Operation* parent = op->getParentOp(); parent != function; parent = parent->getParentOp()) {
    if (!llvm::is_contained(kSequential, parent->getName().getStringRef())) return false;
  }
  return true;
}

// A call is no escape: the dealloc always runs, so a callee can neither free the buffer nor use it later.
inline std::variant<mlir::memref::DeallocOp, Obstacle> dealloc_of(mlir::memref::AllocOp alloc) {
  mlir::Block* block = alloc->getBlock();
  llvm::SmallVector<mlir::memref::DeallocOp> deallocs;
  mlir::Operation* last_use = alloc;
  for (llvm::SmallVector<mlir::Value> views{alloc.getResult()}; !views.empty();) {
    const mlir::Value view = views.pop_back_val();
    for (mlir::OpOperand& use : view.getUses()) {
      if (auto dealloc = mlir::dyn_cast<mlir::memref::DeallocOp>(use.getOwner())) {
        deallocs.push_back(dealloc);
        continue;
      }
      mlir::Operation* user = block->findAncestorOpInBlock(*use.getOwner());
      if (!user || user == &block->back() || hands_over(use)) return Obstacle::kEscapes;
      if (last_use->isBeforeInBlock(user)) last_use = user;
      auto view_like = mlir::dyn_cast<mlir::ViewLikeOpInterface>(use.getOwner());
      if (view_like && view_like.getViewSource() == view) views.push_back(view_like->getResult(0));
    }
  }
  if (deallocs.size() != 1 || deallocs[0]->getBlock() != block) return Obstacle::kDealloc;
  if (deallocs[0]->isBeforeInBlock(last_use)) return Obstacle::kEscapes;
  return deallocs[0];
}

// Its lifetime is left open, for the dealloc to close.
inline std::optional<Obstacle> admit(mlir::memref::AllocOp alloc, const Uses& uses, mlir::func::FuncOp function,
                                     const mlir::DataLayout& layout, Time now, Survey& survey) {
  const auto extent = extent_of(alloc, uses, layout);
  if (const auto* obstacle = std::get_if<Obstacle>(&extent)) return *obstacle;
  if (!runs_sequentially(alloc, function)) return Obstacle::kConcurrent;
  const auto dealloc = dealloc_of(alloc);
  if (const auto* obstacle = std::get_if<Obstacle>(&dealloc)) return *obstacle;
  if (uses.take_address) return Obstacle::kAddress;
  if (uses.are_unknown) return Obstacle::kUnknownUse;
  survey.planned.push_back({alloc, std::get<mlir::memref::DeallocOp>(dealloc)});
  survey.problem.lower.push_back(now);
  survey.problem.upper.push_back(now);
  survey.problem.size.push_back(static_cast<Bytes>(std::get<Extent>(extent).size));
  survey.problem.alignment.push_back(static_cast<Bytes>(std::get<Extent>(extent).alignment));
  return std::nullopt;
}

}  // namespace detail

// Time is position in the text. That is sound across branches and loops, since a buffer lives within one run of one
// block, and meets only the buffers of that block, of the blocks around it and of those inside it.
inline Survey survey_of(mlir::func::FuncOp function, UseFinder& finder) {
  const mlir::DataLayout layout = mlir::DataLayout::closest(function);
  Survey survey;
  llvm::DenseMap<mlir::Operation*, std::size_t> freed_by;
  Time now = 0;
  function->walk([&](mlir::Operation* op) {
    ++now;
    if (const auto found = freed_by.find(op); found != freed_by.end()) survey.problem.upper[found->second] = now;
    auto alloc = mlir::dyn_cast<mlir::memref::AllocOp>(op);
    if (!alloc || op->getParentOfType<mlir::func::FuncOp>() != function) return;
    const Uses uses = finder.uses_of(alloc);
    if (const std::optional<Obstacle> obstacle = detail::admit(alloc, uses, function, layout, now, survey)) {
      survey.left_alone.emplace_back(alloc, *obstacle);
    } else {
      freed_by[survey.planned.back().dealloc] = survey.planned.size() - 1;
    }
  });
  return survey;
}

}  // namespace snugfit::plugin

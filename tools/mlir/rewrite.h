// Changes a function so that its buffers lie in their arenas.
#pragma once

#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>

#include <string>

#include "tools/mlir/spaces.h"

namespace snugfit::plugin {

inline mlir::memref::AllocOp allocate_arena(mlir::func::FuncOp function, const Space& space) {
  auto builder = mlir::OpBuilder::atBlockBegin(&function.front());
  const auto type = mlir::MemRefType::get({space.arena.size}, builder.getI8Type(), mlir::AffineMap(), space.name);
  return builder.create<mlir::memref::AllocOp>(function.getLoc(), type,
                                               builder.getI64IntegerAttr(space.arena.alignment));
}

inline void free_arena(mlir::func::FuncOp function, const Space& space) {
  // MLIR 19 cannot lower a dealloc outside the default space, so a program that has none there gains none.
  if (space.name && llvm::all_of(space.buffers, [](const Allocation* each) { return each->deallocs.empty(); })) return;
  for (mlir::func::ReturnOp exit : function.getOps<mlir::func::ReturnOp>()) {
    mlir::OpBuilder(exit).create<mlir::memref::DeallocOp>(exit.getLoc(), space.bytes);
  }
}

// Checks at run time what the argument's type does not tell.
inline void assert_on_entry(mlir::func::FuncOp function, mlir::Value bytes, const Arena& arena) {
  using mlir::arith::CmpIPredicate;
  auto builder = mlir::ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  const auto constant = [&](Bytes value) -> mlir::Value { return builder.create<mlir::arith::ConstantIndexOp>(value); };
  const auto require = [&](mlir::Value given, CmpIPredicate relation, Bytes needed, const std::string& what) {
    const mlir::Value holds = builder.create<mlir::arith::CmpIOp>(relation, given, constant(needed));
    builder.create<mlir::cf::AssertOp>(holds, "the arena of @" + function.getName().str() + " needs " + what);
  };
  if (!mlir::cast<mlir::MemRefType>(bytes.getType()).hasStaticShape()) {
    require(builder.create<mlir::memref::DimOp>(bytes, 0), CmpIPredicate::uge, arena.size,
            std::to_string(arena.size) + " bytes");
  }
  if (arena.alignment > 1) {
    const mlir::Value address = builder.create<mlir::memref::ExtractAlignedPointerAsIndexOp>(bytes);
    require(builder.create<mlir::arith::RemUIOp>(address, constant(arena.alignment)), CmpIPredicate::eq, 0,
            "an alignment of " + std::to_string(arena.alignment));
  }
}

using Views = llvm::DenseMap<mlir::Value, mlir::Value>;  // by the alloc that each replaces

inline void make_views(const Space& space, Views& views) {
  for (std::size_t at = 0; at < space.buffers.size(); ++at) {
    mlir::memref::AllocOp alloc = space.buffers[at]->alloc;
    mlir::ImplicitLocOpBuilder builder(alloc.getLoc(), space.buffers[at]->birth);
    const mlir::Value shift = builder.create<mlir::arith::ConstantIndexOp>(space.arena.offsets[at]);
    views[alloc] = builder.create<mlir::memref::ViewOp>(alloc.getType(), space.bytes, shift, mlir::ValueRange());
  }
}

// Passes such as affine-loop-fusion take different memrefs to be disjoint, and would interleave the accesses of two
// buffers that now share bytes. This op stops them as a dealloc does, since its effects are unknown to them, and it
// assumes nothing and compiles to nothing.
inline void fence_lifetimes(const Survey& survey, const Views& views) {
  const mlir::DominanceInfo dominance;
  llvm::SetVector<std::pair<mlir::Operation*, mlir::Value>> fences;
  for (const auto& [op, allocation] : survey.allocations) {
    if (allocation.obstacle) continue;
    for (mlir::Operation* border : allocation.lifetime.borders) {
      for (mlir::Value handle : allocation.handles) {
        if (const mlir::Value view = views.lookup(handle)) handle = view;
        if (!mlir::isa<mlir::MemRefType>(handle.getType()) || !dominance.properlyDominates(handle, border)) continue;
        fences.insert({border, handle});
      }
    }
  }
  for (const auto& [border, handle] : fences) {
    mlir::OpBuilder(border).create<mlir::memref::AssumeAlignmentOp>(border->getLoc(), handle, 1);
  }
}

inline void replace_by_views(const Survey& survey, const Views& views) {
  fence_lifetimes(survey, views);
  for (mlir::Operation* dealloc : survey.needless_deallocs) dealloc->erase();
  for (const auto& [op, allocation] : survey.allocations) {
    if (allocation.obstacle) continue;
    op->getResult(0).replaceAllUsesWith(views.lookup(op->getResult(0)));
    op->erase();
  }
}

inline void record_arenas(mlir::func::FuncOp function, llvm::ArrayRef<Space> spaces) {
  mlir::Builder builder(function);
  llvm::SmallVector<mlir::Attribute> others;
  for (const Space& space : spaces) {
    const mlir::Attribute size = builder.getI64IntegerAttr(space.arena.size);
    const mlir::Attribute alignment = builder.getI64IntegerAttr(space.arena.alignment);
    if (space.name) {
      others.push_back(builder.getDictionaryAttr({builder.getNamedAttr("memory_space", space.name),
                                                  builder.getNamedAttr("size", size),
                                                  builder.getNamedAttr("alignment", alignment)}));
    } else {
      function->setAttr("snugfit.arena_size", size);
      function->setAttr("snugfit.arena_alignment", alignment);
    }
  }
  if (!others.empty()) function->setAttr("snugfit.arenas", builder.getArrayAttr(others));
}

}  // namespace snugfit::plugin

// How a memref certainly flows: through views, selects and the results of choices.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include <optional>
#include <utility>

namespace snugfit::plugin {

// No interface promises that a region runs to its end before its parent goes on, so these are known by name.
inline bool is_named(mlir::Operation* op, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

// It runs at most one of its regions, once, and its results are what that arm yields.
inline bool is_choice(mlir::Operation* op) {
  return is_named(op, {"affine.if", "memref.alloca_scope", "scf.execute_region", "scf.if", "scf.index_switch"}) &&
         llvm::all_of(op->getRegions(), [](mlir::Region& arm) { return arm.empty() || arm.hasOneBlock(); });
}

inline bool is_sequential(mlir::Operation* op) {
  return is_choice(op) || is_named(op, {"affine.for", "scf.execute_region", "scf.for", "scf.while"});
}

// The result of the choice to which this use yields, or null.
inline mlir::Value yielded_as(mlir::OpOperand& use) {
  mlir::Operation* user = use.getOwner();
  if (!user->hasTrait<mlir::OpTrait::IsTerminator>() || !is_choice(user->getParentOp())) return {};
  return user->getParentOp()->getResult(use.getOperandNumber());
}

// Its first result is a view of its first operand.
inline bool is_view(mlir::Operation* op) {
  return op->getName().getDialectNamespace() == "memref" && mlir::isa<mlir::ViewLikeOpInterface>(op);
}

inline bool makes_view(mlir::OpOperand& use) { return use.getOperandNumber() == 0 && is_view(use.getOwner()); }

// Of the memref and of its views.
inline llvm::SmallVector<mlir::OpOperand*> uses_through_views(mlir::Value memref) {
  llvm::SmallVector<mlir::OpOperand*> uses;
  for (llvm::SmallVector<mlir::Value> views{memref}; !views.empty();) {
    for (mlir::OpOperand& use : views.pop_back_val().getUses()) {
      uses.push_back(&use);
      if (makes_view(use)) views.push_back(use.getOwner()->getResult(0));
    }
  }
  return uses;
}

// The ops that may have made the memref, or nothing if it may be a block's argument.
inline std::optional<llvm::SmallVector<mlir::Operation*>> sources_of(mlir::Value memref) {
  llvm::SmallVector<mlir::Operation*> sources;
  llvm::SetVector<mlir::Value> values;
  values.insert(memref);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto result = mlir::dyn_cast<mlir::OpResult>(values[at]);
    if (!result) return std::nullopt;
    mlir::Operation* op = result.getOwner();
    if (is_view(op)) {
      values.insert(op->getOperand(0));
    } else if (auto select = mlir::dyn_cast<mlir::arith::SelectOp>(op)) {
      values.insert(select.getTrueValue());
      values.insert(select.getFalseValue());
    } else if (is_choice(op)) {
      for (mlir::Region& arm : op->getRegions()) values.insert(arm.front().back().getOperand(result.getResultNumber()));
    } else {
      sources.push_back(op);
    }
  }
  return sources;
}

// Proves that a memref is freed on every path that runs a block.
class FreeProver {
 public:
  bool is_freed(mlir::Value memref, mlir::Block* block) {
    if (const auto known = proved_.find({memref, block}); known != proved_.end()) return known->second;
    const bool freed = llvm::any_of(uses_through_views(memref), [&](mlir::OpOperand* use) {
      mlir::Operation* op = block->findAncestorOpInBlock(*use->getOwner());
      if (op != use->getOwner()) return op && is_freed_in_each_arm(memref, op);
      const mlir::Value result = yielded_as(*use);
      return result ? is_freed(result, block->getParentOp()->getBlock()) : mlir::isa<mlir::memref::DeallocOp>(op);
    });
    return proved_[{memref, block}] = freed;
  }

 private:
  bool is_freed_in_each_arm(mlir::Value memref, mlir::Operation* op) {
    return is_choice(op) && llvm::all_of(op->getRegions(), [&](mlir::Region& arm) {
             return !arm.empty() && is_freed(memref, &arm.front());
           });
  }

  llvm::DenseMap<std::pair<mlir::Value, mlir::Block*>, bool> proved_;
};

}  // namespace snugfit::plugin

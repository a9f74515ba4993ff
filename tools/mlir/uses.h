// The uses that a buffer may have, and what they expect of it. They are followed through views, control flow and calls.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/SymbolTable.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "tools/mlir/flow.h"

namespace snugfit::plugin {

// What malloc gives, and so what code may assume of an allocation that asks for nothing.
inline constexpr std::uint64_t kMallocAlignment = 16;

inline bool hands_over(mlir::OpOperand& use) {
  const bool stores_it = is_named(use.getOwner(), {"affine.store", "memref.store"}) && use.getOperandNumber() == 0;
  return stores_it || is_named(use.getOwner(), {"bufferization.dealloc", "memref.realloc"});
}

struct Uses {
  // MLIR 19 folds the address of a view to the address of its source, which would be the arena's.
  bool take_address = false;
  // Such an op may lower to one that takes the address, or fold so that the buffer outlives its dealloc, as
  // bufferization.clone does.
  bool are_unknown = false;
  bool linger = false;                        // something may go on using the buffer after the op that was given it
  bool may_free = false;                      // another function may free it
  llvm::SmallVector<mlir::OpOperand*> local;  // those in the buffer's own function
  std::uint64_t alignment = 1;                // a power of two
  llvm::SetVector<mlir::Type> element_types;  // under which it is seen
};

class UseFinder {
 public:
  // Functions outside `scope` are not read, since other threads may be changing them.
  explicit UseFinder(mlir::Operation* scope) : scope_(scope) {}

  Uses uses_of(mlir::Value buffer) {
    Search search;
    search.function = buffer.getParentRegion()->getParentOfType<mlir::func::FuncOp>();
    search.aliases.insert(buffer);
    for (std::size_t at = 0; at < search.aliases.size(); ++at) {
      const mlir::Value alias = search.aliases[at];
      search.found.element_types.insert(mlir::cast<mlir::BaseMemRefType>(alias.getType()).getElementType());
      for (mlir::OpOperand& use : alias.getUses()) visit(use, search);
    }
    return std::move(search.found);
  }

 private:
  struct Search {
    Uses found;
    mlir::func::FuncOp function;
    llvm::SetVector<mlir::Value> aliases;
    llvm::DenseSet<mlir::Operation*> passed_through;

    void add(mlir::ValueRange values) {
      for (const mlir::Value value : values) {
        if (mlir::isa<mlir::BaseMemRefType>(value.getType())) aliases.insert(value);
      }
    }

    // Any memref that the op defines may be the buffer.
    void pass_through(mlir::Operation* op) {
      if (!passed_through.insert(op).second) return;
      add(op->getResults());
      for (mlir::Region& region : op->getRegions()) add(region.getArguments());
      for (mlir::Block* successor : op->getSuccessors()) add(successor->getArguments());
    }
  };

  // These dialects reach a memref's elements through its descriptor, which is right for a view too.
  static bool is_known(mlir::Operation* op) {
    static constexpr std::array<llvm::StringRef, 9> kDialects{"affine", "amx",    "arith", "arm_sme", "cf",
                                                              "linalg", "memref", "scf",   "vector"};
    return llvm::is_contained(kDialects, op->getName().getDialectNamespace());
  }

  // Any other region, such as that of async.execute, may still run when its op has ended.
  static bool ends_with_its_op(mlir::Operation* user) {
    if (is_named(user, {"affine.dma_start", "memref.dma_start"})) return false;
    mlir::Operation* parent = user->getParentOp();
    while (is_known(parent)) parent = parent->getParentOp();
    return mlir::isa<mlir::func::FuncOp>(parent);
  }

  void visit(mlir::OpOperand& use, Search& search) {
    mlir::Operation* user = use.getOwner();
    Uses& found = search.found;
    if (user->getParentOfType<mlir::func::FuncOp>() == search.function) {
      found.local.push_back(&use);
    } else if (mlir::isa<mlir::memref::DeallocOp>(user)) {
      found.may_free = true;
    }
    found.linger |= !ends_with_its_op(user);
    if (const mlir::Value result = yielded_as(use)) return search.add(result);
    if (mlir::isa<mlir::func::ReturnOp>(user)) return;  // the results of the call are followed already
    if (auto call = mlir::dyn_cast<mlir::func::CallOp>(user)) {
      enter_callee(call, use.getOperandNumber(), search);
    } else if (!is_known(user) || hands_over(use)) {
      found.are_unknown = true;
    } else if (mlir::isa<mlir::memref::ExtractAlignedPointerAsIndexOp>(user)) {
      found.take_address = true;
    } else if (auto assumption = mlir::dyn_cast<mlir::memref::AssumeAlignmentOp>(user)) {
      found.alignment = std::max<std::uint64_t>(found.alignment, assumption.getAlignment());
    }
    const bool yields = user->hasTrait<mlir::OpTrait::IsTerminator>() && user->getNumSuccessors() == 0;
    search.pass_through(yields ? user->getParentOp() : user);
  }

  // A body matters because it may be inlined later.
  void enter_callee(mlir::func::CallOp call, unsigned argument, Search& search) {
    auto callee = symbols_.lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
    if (callee && callee.isExternal()) {
      search.found.alignment = std::max(search.found.alignment, kMallocAlignment);
      search.found.linger |= !callee.getArgAttr(argument, "llvm.nocapture");
      search.found.may_free = true;
    } else if (callee && scope_->isAncestor(callee)) {
      search.aliases.insert(callee.getArgument(argument));
    } else {
      search.found.are_unknown = true;
    }
  }

  mlir::Operation* scope_;
  mlir::SymbolTableCollection symbols_;
};

}  // namespace snugfit::plugin

// Finds the allocations of a function that can move into an arena, and why the others cannot.
// The pass is written in headers so that MLIR's own, which are slow to compile, are read once.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/mlir/extent.h"
#include "tools/mlir/lifetime.h"

namespace snugfit::plugin {

// As it is written in a memref's type.
inline std::string name_of_space(mlir::Attribute space) {
  if (!space) return "0";
  std::string name;
  llvm::raw_string_ostream text(name);
  space.print(text, /*elideType=*/true);
  return name;
}

struct Allocation {
  mlir::memref::AllocOp alloc;
  std::optional<Obstacle> obstacle{};  // if there is one, the rest may be unset
  Extent extent{};
  mlir::Block* scope = nullptr;      // the innermost block with the alloc and all uses
  mlir::Operation* birth = nullptr;  // the alloc could move down to just before this op
  Lifetime lifetime{};
  llvm::SetVector<mlir::Value> handles{};    // by which it is read and written
  std::vector<mlir::Operation*> deallocs{};  // that may free it
  bool has_own_dealloc = false;              // in the alloc's block, so that no other can free it
  bool lingers = false;

  [[nodiscard]] mlir::Attribute space() const { return mlir::memref::AllocOp(alloc).getType().getMemorySpace(); }
};

class Survey {
 public:
  Survey(mlir::func::FuncOp function, UseFinder& finder, llvm::function_ref<bool(mlir::Attribute)> has_arena)
      : positions(function), function_(function), layout_(mlir::DataLayout::closest(function)) {
    function->walk([&](mlir::Operation* op) {
      has_barrier_ |= op->getName().getStringRef().contains("barrier");
      if (op->getParentOfType<mlir::func::FuncOp>() != function) return;
      if (auto alloc = mlir::dyn_cast<mlir::memref::AllocOp>(op)) allocations.insert({op, {alloc}});
      if (mlir::isa<mlir::memref::DeallocOp>(op)) needless_deallocs.push_back(op);
    });
    for (auto& [op, allocation] : allocations) {
      allocation.obstacle = examine(allocation, finder.uses_of(allocation.alloc));
      if (!allocation.obstacle && !has_arena(allocation.space())) allocation.obstacle = Obstacle::kMemorySpace;
    }
    settle_deallocs();
  }

  Positions positions;
  llvm::MapVector<mlir::Operation*, Allocation, llvm::DenseMap<mlir::Operation*, unsigned>,
                  std::vector<std::pair<mlir::Operation*, Allocation>>>
      allocations;
  std::vector<mlir::Operation*> needless_deallocs;  // each frees only planned buffers

 private:
  using UseList = llvm::SmallVector<mlir::OpOperand*>;

  static bool is_dealloc(mlir::OpOperand* use) { return mlir::isa<mlir::memref::DeallocOp>(use->getOwner()); }
  static bool ends_block(mlir::OpOperand* use) { return use->getOwner()->hasTrait<mlir::OpTrait::IsTerminator>(); }

  static bool is_access(mlir::OpOperand* use) {
    return !makes_view(*use) && !ends_block(use) && !is_dealloc(use) &&
           !is_named(use->getOwner(), {"arith.select", "memref.assume_alignment", "memref.dim", "memref.rank"});
  }

  // Threads that share a memory would need a barrier wherever its bytes change hands.
  bool is_concurrent(const Allocation& allocation) {
    const mlir::Attribute space = allocation.space();
    if (space && (has_barrier_ || llvm::StringRef(name_of_space(space)).contains_insensitive("workgroup"))) return true;
    mlir::Operation* parent = allocation.alloc->getParentOp();
    while (is_sequential(parent)) parent = parent->getParentOp();
    return parent != function_;
  }

  // Past its own dealloc, whatever may have been the buffer is another one. False if it is the buffer for certain.
  bool clip_to_own_dealloc(Allocation& allocation, const UseList& certain, UseList& uses) const {
    mlir::Operation* alloc = allocation.alloc;
    auto* const* own = llvm::find_if(certain, [&](mlir::OpOperand* use) {
      return is_dealloc(use) && use->getOwner()->getBlock() == alloc->getBlock();
    });
    if (own == certain.end()) return true;
    allocation.has_own_dealloc = true;
    const auto is_outside = [&, end = positions.of((*own)->getOwner()).upper](mlir::OpOperand* use) {
      const Time time = positions.of(use->getOwner()).lower;
      return time < positions.of(alloc).lower || time >= end;
    };
    llvm::erase_if(uses, is_outside);
    return llvm::none_of(certain, is_outside);
  }

  // Null if the buffer leaves a block other than as the result of a choice. Two of it could then be live at once.
  static mlir::Block* scope_of(mlir::Operation* alloc, const UseList& uses) {
    mlir::Block* scope = alloc->getBlock();
    for (mlir::OpOperand* use : uses) {
      mlir::Operation* user = use->getOwner();
      if (ends_block(use) && !yielded_as(*use) && user->getBlock()->findAncestorOpInBlock(*alloc) != nullptr)
        return nullptr;
      while (!scope->findAncestorOpInBlock(*user)) {
        if (!is_choice(scope->getParentOp())) return nullptr;
        scope = scope->getParentOp()->getBlock();
      }
    }
    return scope;
  }

  std::optional<Obstacle> examine(Allocation& allocation, Uses uses) {
    mlir::memref::AllocOp alloc = allocation.alloc;
    const auto extent = extent_of(alloc, uses, layout_);
    if (const auto* obstacle = std::get_if<Obstacle>(&extent)) return *obstacle;
    allocation.extent = std::get<Extent>(extent);
    if (is_concurrent(allocation)) return Obstacle::kConcurrent;
    const UseList certain = uses_through_views(alloc);
    if (llvm::any_of(certain, [](mlir::OpOperand* use) { return hands_over(*use); }) ||
        !clip_to_own_dealloc(allocation, certain, uses.local)) {
      return Obstacle::kEscapes;
    }
    allocation.scope = scope_of(alloc, uses.local);
    if (!allocation.scope) return Obstacle::kEscapes;
    if (uses.take_address) return Obstacle::kAddress;
    if (uses.are_unknown) return Obstacle::kUnknownUse;
    // Where a dealloc is sure to run, nothing else can free the buffer, or use it later.
    allocation.lingers = uses.linger;
    if ((uses.linger || uses.may_free) && !allocation.has_own_dealloc && !prover_.is_freed(alloc, alloc->getBlock())) {
      return Obstacle::kDealloc;
    }
    find_lifetime(allocation, uses.local);
    return std::nullopt;
  }

  // The first op that names the buffer, in the innermost arm that has all those that do. Its first access may come
  // later, but only the definition of a view keeps a later pass from moving that access up.
  mlir::Operation* birth_of(mlir::Operation* alloc) const {
    llvm::SmallVector<mlir::Operation*> users(alloc->getUsers());
    llvm::erase_if(users, llvm::IsaPred<mlir::memref::DeallocOp>);
    const auto [first, last] =
        std::ranges::minmax(users, {}, [&](mlir::Operation* op) { return positions.of(op).lower; });
    mlir::Operation* birth = alloc->getBlock()->findAncestorOpInBlock(*first);
    while (is_choice(birth)) {
      auto* const arm = llvm::find_if(birth->getRegions(), [from = first, to = last](mlir::Region& region) {
        return region.isAncestor(from->getParentRegion()) && region.isAncestor(to->getParentRegion());
      });
      if (arm == birth->getRegions().end()) break;
      birth = arm->findAncestorOpInRegion(*first);
    }
    return birth;
  }

  void find_lifetime(Allocation& allocation, const UseList& uses) const {
    std::vector<mlir::Operation*> users;
    allocation.handles.insert(allocation.alloc);
    for (mlir::OpOperand* use : uses) {
      if (is_dealloc(use)) allocation.deallocs.push_back(use->getOwner());
      if (!is_access(use)) continue;
      users.push_back(use->getOwner());
      allocation.handles.insert(use->get());
    }
    // With no use to go by, the alloc and the dealloc are taken at their word.
    const bool is_unused = users.empty();
    allocation.birth = is_unused ? allocation.alloc : birth_of(allocation.alloc);
    users.push_back(allocation.birth);
    if (is_unused || allocation.lingers) llvm::append_range(users, allocation.deallocs);
    allocation.lifetime = Lifetime(positions, *allocation.scope, std::move(users));
  }

  bool frees_only_planned(mlir::Operation* dealloc) {
    const auto sources = sources_of(dealloc->getOperand(0));
    return sources && llvm::all_of(*sources, [&](mlir::Operation* source) {
             const auto found = allocations.find(source);
             return found != allocations.end() && !found->second.obstacle;
           });
  }

  // A dealloc stays if any buffer that it may free does, and then so must the others.
  void settle_deallocs() {
    std::erase_if(needless_deallocs, [this](mlir::Operation* dealloc) { return !frees_only_planned(dealloc); });
    const llvm::DenseSet<mlir::Operation*> needless(needless_deallocs.begin(), needless_deallocs.end());
    const auto is_needless = [&](mlir::Operation* dealloc) { return needless.contains(dealloc); };
    bool changed = false;
    for (auto& [op, allocation] : allocations) {
      if (allocation.obstacle || allocation.has_own_dealloc || llvm::all_of(allocation.deallocs, is_needless)) continue;
      allocation.obstacle = Obstacle::kDealloc;
      changed = true;
    }
    if (changed) settle_deallocs();
  }

  mlir::func::FuncOp function_;
  mlir::DataLayout layout_;
  FreeProver prover_;
  bool has_barrier_ = false;
};

}  // namespace snugfit::plugin

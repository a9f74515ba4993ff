// The pass snugfit-plan, and the entry point by which mlir-opt loads it.
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <exception>
#include <string>

#include "tools/mlir/arena.h"
#include "tools/mlir/survey.h"

namespace snugfit::plugin {
namespace {

using mlir::func::FuncOp;

enum class ArenaMode { kAllocate, kArgument };

mlir::InFlightDiagnostic error_in(FuncOp function) {
  return mlir::emitError(function.getLoc()) << "snugfit-plan: @" << function.getName() << ": ";
}

// Null, after an error, if the first argument cannot be the arena.
mlir::MemRefType arena_argument_type(FuncOp function) {
  if (function.getNumArguments() == 0) {
    error_in(function) << "arena-mode=arg needs a first argument, of type memref<Nxi8> or memref<?xi8>";
    return {};
  }
  const mlir::BlockArgument argument = function.getArgument(0);
  auto type = mlir::dyn_cast<mlir::MemRefType>(argument.getType());
  if (!type || type.getRank() != 1 || !type.getElementType().isSignlessInteger(8) || !type.getLayout().isIdentity() ||
      type.getMemorySpace()) {
    error_in(function) << "the arena argument must be memref<Nxi8> or memref<?xi8>, not " << argument.getType();
    return {};
  }
  if (!argument.use_empty()) {
    error_in(function) << "the arena argument is already in use, and the buffers would overwrite it";
    return {};
  }
  return type;
}

void report_too_small(FuncOp function, const Arena& arena, Bytes capacity) {
  mlir::InFlightDiagnostic error = error_in(function);
  error << "the arena argument is too small: it has " << capacity << " bytes and the plan needs " << arena.size;
  if (arena.lower_bound) error << "; no plan needs fewer than " << *arena.lower_bound;
}

mlir::Value allocate_arena(FuncOp function, const Arena& arena) {
  auto builder = mlir::OpBuilder::atBlockBegin(&function.front());
  const auto type = mlir::MemRefType::get({arena.size}, builder.getI8Type());
  const mlir::Value bytes =
      builder.create<mlir::memref::AllocOp>(function.getLoc(), type, builder.getI64IntegerAttr(arena.alignment));
  for (mlir::func::ReturnOp exit : function.getOps<mlir::func::ReturnOp>()) {
    builder.setInsertionPoint(exit);
    builder.create<mlir::memref::DeallocOp>(exit.getLoc(), bytes);
  }
  return bytes;
}

// Checks at run time what the argument's type does not tell.
void assert_on_entry(FuncOp function, const Arena& arena, bool size_is_known) {
  using mlir::arith::CmpIPredicate;
  auto builder = mlir::ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  const mlir::Value bytes = function.getArgument(0);
  const auto constant = [&](Bytes value) -> mlir::Value { return builder.create<mlir::arith::ConstantIndexOp>(value); };
  const auto require = [&](mlir::Value given, CmpIPredicate relation, Bytes needed, const std::string& what) {
    const mlir::Value holds = builder.create<mlir::arith::CmpIOp>(relation, given, constant(needed));
    builder.create<mlir::cf::AssertOp>(holds, "the arena of @" + function.getName().str() + " needs " + what);
  };
  if (!size_is_known) {
    require(builder.create<mlir::memref::DimOp>(bytes, 0), CmpIPredicate::uge, arena.size,
            std::to_string(arena.size) + " bytes");
  }
  if (arena.alignment > 1) {
    const mlir::Value address = builder.create<mlir::memref::ExtractAlignedPointerAsIndexOp>(bytes);
    require(builder.create<mlir::arith::RemUIOp>(address, constant(arena.alignment)), CmpIPredicate::eq, 0,
            "an alignment of " + std::to_string(arena.alignment));
  }
}

// Passes such as affine-loop-fusion take different memrefs to be disjoint, and only the alloc and the dealloc kept them
// from interleaving two buffers' accesses. This op stops them as those did, since its effects are unknown to them, and
// it assumes nothing and compiles to nothing.
void fence(mlir::Operation* before, mlir::Value view) {
  mlir::OpBuilder(before).create<mlir::memref::AssumeAlignmentOp>(before->getLoc(), view, 1);
}

void replace_by_view(Allocation allocation, mlir::Value arena, Bytes offset) {
  mlir::OpBuilder builder(allocation.alloc);
  const mlir::Location at = allocation.alloc.getLoc();
  const mlir::Value shift = builder.create<mlir::arith::ConstantIndexOp>(at, offset);
  const mlir::Value view =
      builder.create<mlir::memref::ViewOp>(at, allocation.alloc.getType(), arena, shift, mlir::ValueRange());
  fence(allocation.alloc, view);
  fence(allocation.dealloc, view);
  allocation.dealloc->erase();
  allocation.alloc.getResult().replaceAllUsesWith(view);
  allocation.alloc->erase();
}

// A remark, because released builds of MLIR compile pass statistics out.
void report_statistics(FuncOp function, const Survey& survey, const Arena& arena) {
  std::array<std::size_t, kObstacleTexts.size()> counts{};
  for (const auto& [alloc, obstacle] : survey.left_alone) ++counts[static_cast<std::size_t>(obstacle)];
  mlir::InFlightDiagnostic remark = mlir::emitRemark(function.getLoc());
  remark << "snugfit-plan: @" << function.getName() << ": arena=" << arena.size;
  if (arena.lower_bound) remark << " lower-bound=" << *arena.lower_bound;
  remark << " planned=" << survey.planned.size();
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    remark << " " << kObstacleTexts[kind].name << "=" << counts[kind];
  }
}

class PlanPass : public mlir::PassWrapper<PlanPass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlanPass)

  PlanPass() = default;
  PlanPass(const PlanPass& other) : PassWrapper(other) {}  // MLIR copies the options' values itself

  [[nodiscard]] llvm::StringRef getArgument() const override { return "snugfit-plan"; }
  [[nodiscard]] llvm::StringRef getDescription() const override {
    return "Replace each function's static allocations by views into one arena";
  }
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect, mlir::memref::MemRefDialect>();
  }

 protected:
  void runOnOperation() override {
    UseFinder finder(getOperation());
    getOperation()->walk([&](FuncOp function) {
      try {
        if (!function.isExternal() && !plan(function, survey_of(function, finder))) signalPassFailure();
      } catch (const std::exception& error) {  // none may reach MLIR, which is built without exceptions
        error_in(function) << std::string(error.what());
        signalPassFailure();
      }
    });
  }

 private:
  bool plan(FuncOp function, const Survey& survey) {
    for (const auto& [alloc, obstacle] : survey.left_alone) {
      mlir::emitRemark(alloc->getLoc()) << "snugfit-plan: left alone because "
                                        << kObstacleTexts[static_cast<std::size_t>(obstacle)].reason;
    }
    const std::optional<Arena> arena = survey.planned.empty() ? Arena() : move_into_arena(function, survey);
    if (arena && statistics_) report_statistics(function, survey, *arena);
    return arena.has_value();
  }

  // Nothing, after an error, with the function unchanged.
  std::optional<Arena> move_into_arena(FuncOp function, const Survey& survey) {
    std::optional<Bytes> capacity;
    if (mode_ == ArenaMode::kArgument) {
      const mlir::MemRefType type = arena_argument_type(function);
      if (!type) return std::nullopt;
      if (type.hasStaticShape()) capacity = type.getDimSize(0);
    }
    std::optional<std::int64_t> work_limit;
    if (work_limit_ != 0) work_limit = std::min<std::uint64_t>(work_limit_, INT64_MAX);
    Arena arena = plan_arena(survey.problem, algorithm_, capacity, work_limit);
    if (capacity && arena.size > *capacity) {
      report_too_small(function, arena, *capacity);
      return std::nullopt;
    }

    if (mode_ == ArenaMode::kArgument) assert_on_entry(function, arena, capacity.has_value());
    const mlir::Value bytes = mode_ == ArenaMode::kArgument ? function.getArgument(0) : allocate_arena(function, arena);
    for (std::size_t at = 0; at < survey.planned.size(); ++at) {
      replace_by_view(survey.planned[at], bytes, arena.offsets[at]);
    }
    mlir::Builder builder(function);
    function->setAttr("snugfit.arena_size", builder.getI64IntegerAttr(arena.size));
    function->setAttr("snugfit.arena_alignment", builder.getI64IntegerAttr(arena.alignment));
    return arena;
  }

  Option<ArenaMode> mode_{
      *this, "arena-mode", llvm::cl::desc("Where the arena comes from"), llvm::cl::init(ArenaMode::kAllocate),
      llvm::cl::values(clEnumValN(ArenaMode::kAllocate, "allocate", "Allocate it on entry and free it on return"),
                       clEnumValN(ArenaMode::kArgument, "arg", "Take the function's first argument"))};
  Option<Algorithm> algorithm_{
      *this, "algorithm", llvm::cl::desc("How offsets are chosen"), llvm::cl::init(Algorithm::kSnugfit),
      llvm::cl::values(clEnumValN(Algorithm::kSnugfit, "snugfit", "Search for the smallest arena"),
                       clEnumValN(Algorithm::kTrivial, "trivial", "End to end, with no reuse"),
                       clEnumValN(Algorithm::kBestFit, "best-fit", "In order of time, into the smallest gap"))};
  Option<std::uint64_t> work_limit_{*this, "work-limit", llvm::cl::init(0),
                                    llvm::cl::desc("Work for each function, in about microseconds (0: automatic)")};
  Option<bool> statistics_{*this, "statistics", llvm::cl::init(false),
                           llvm::cl::desc("Remark on each function's arena and count its allocations by kind")};
};

}  // namespace
}  // namespace snugfit::plugin

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Snugfit", SNUGFIT_VERSION,
          [] { mlir::PassRegistration<snugfit::plugin::PlanPass>(); }};
}

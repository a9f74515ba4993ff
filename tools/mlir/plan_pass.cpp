// The pass snugfit-plan, and the entry point by which mlir-opt loads it.
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <exception>
#include <stdexcept>
#include <string>

#include "tools/mlir/capacities.h"
#include "tools/mlir/diagnostics.h"
#include "tools/mlir/rewrite.h"

namespace snugfit::plugin {
namespace {

using mlir::func::FuncOp;

enum class ArenaMode { kAllocate, kArgument };

// Null if the argument cannot be an arena.
mlir::MemRefType arena_type_of(mlir::BlockArgument argument) {
  auto type = mlir::dyn_cast<mlir::MemRefType>(argument.getType());
  const bool is_bytes =
      type && type.getRank() == 1 && type.getElementType().isSignlessInteger(8) && type.getLayout().isIdentity();
  return is_bytes ? type : mlir::MemRefType();
}

// Those that are marked, and the first.
llvm::DenseMap<mlir::Attribute, mlir::BlockArgument> arena_arguments_of(FuncOp function) {
  llvm::DenseMap<mlir::Attribute, mlir::BlockArgument> by_space;
  for (const mlir::BlockArgument argument : function.getArguments()) {
    if (!function.getArgAttr(argument.getArgNumber(), "snugfit.arena")) continue;
    const mlir::MemRefType type = arena_type_of(argument);
    if (!type || !by_space.try_emplace(type.getMemorySpace(), argument).second) {
      throw std::invalid_argument("argument " + std::to_string(argument.getArgNumber()) +
                                  " is marked snugfit.arena, so it must be memref<Nxi8> or memref<?xi8>, and the only "
                                  "one marked in its memory space");
    }
  }
  if (function.getNumArguments() == 0) return by_space;
  const mlir::BlockArgument first = function.getArgument(0);
  const mlir::MemRefType type = arena_type_of(first);
  // Outside the default space, a first argument that is in use is ordinary data.
  if (type && (!type.getMemorySpace() || first.use_empty())) by_space.try_emplace(type.getMemorySpace(), first);
  return by_space;
}

// A buffer that is never freed may be the arena that this function passes to another.
void require_default_arena(FuncOp function, const Survey& survey) {
  const auto needs_it = [](const auto& entry) {
    const Allocation& allocation = entry.second;
    return allocation.obstacle == Obstacle::kMemorySpace && !allocation.space() && allocation.has_own_dealloc;
  };
  if (llvm::none_of(survey.allocations, needs_it)) return;
  throw std::invalid_argument(function.getNumArguments() == 0
                                  ? "arena-mode=arg needs a first argument, of type memref<Nxi8> or memref<?xi8>"
                                  : "the first argument is the arena, so it must be memref<Nxi8> or memref<?xi8>");
}

class PlanPass : public mlir::PassWrapper<PlanPass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlanPass)

  PlanPass() = default;
  // MLIR copies the options' values itself.
  PlanPass(const PlanPass& other) : PassWrapper(other), capacities_(other.capacities_) {}

  [[nodiscard]] llvm::StringRef getArgument() const override { return "snugfit-plan"; }
  [[nodiscard]] llvm::StringRef getDescription() const override {
    return "Replace each function's static allocations by views into an arena for each memory space";
  }
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect, mlir::memref::MemRefDialect>();
  }

 protected:
  // No exception may reach MLIR, which is built without them.
  mlir::LogicalResult initialize(mlir::MLIRContext* context) override {
    try {
      capacities_ = Capacities({capacity_.begin(), capacity_.end()});
      return mlir::success();
    } catch (const std::exception& error) {
      return mlir::emitError(mlir::UnknownLoc::get(context)) << "snugfit-plan: capacity: " << std::string(error.what());
    }
  }

  void runOnOperation() override {
    if (mlir::isa<mlir::ModuleOp>(getOperation())) warn_of_idle_capacities();
    UseFinder finder(getOperation());
    getOperation()->walk([&](FuncOp function) {
      try {
        if (!function.isExternal() && !plan(function, finder)) signalPassFailure();
      } catch (const std::exception& error) {
        error_in(function) << std::string(error.what());
        signalPassFailure();
      }
    });
  }

 private:
  // A misspelt space would otherwise go unchecked, in silence.
  void warn_of_idle_capacities() {
    std::map<std::string, Bytes> idle = capacities_.by_space;
    getOperation()->walk(
        [&](mlir::memref::AllocOp alloc) { idle.erase(name_of_space(alloc.getType().getMemorySpace())); });
    for (const auto& [space, bytes] : idle) {
      mlir::emitWarning(getOperation()->getLoc()) << "snugfit-plan: capacity: no alloc is in memory space " << space;
    }
  }

  // After an error, the function is unchanged.
  bool plan(FuncOp function, UseFinder& finder) {
    const bool allocates = mode_ == ArenaMode::kAllocate;
    llvm::DenseMap<mlir::Attribute, mlir::BlockArgument> arguments;
    if (!allocates) arguments = arena_arguments_of(function);
    const Survey survey(function, finder,
                        [&](mlir::Attribute space) { return allocates || arguments.contains(space); });
    require_default_arena(function, survey);
    remark_on_obstacles(survey);
    std::vector<Space> spaces = spaces_of(survey);
    bool fits = true;
    for (Space& space : spaces) fits &= lay_out(function, survey, arguments.lookup(space.name), space);
    if (!fits) return false;
    if (statistics_) remark_on_arenas(function, survey, spaces);

    Views views;
    for (Space& space : spaces) {
      space.bytes = allocates ? mlir::Value(allocate_arena(function, space)) : arguments.lookup(space.name);
      if (!allocates) assert_on_entry(function, space.bytes, space.arena);
      make_views(space, views);
    }
    replace_by_views(survey, views);
    for (const Space& space : spaces) {
      if (allocates) free_arena(function, space);
    }
    record_arenas(function, spaces);
    return true;
  }

  // False, after an error, if the arena does not fit.
  bool lay_out(FuncOp function, const Survey& survey, mlir::BlockArgument argument, Space& space) {
    std::optional<Bytes> capacity = capacities_.of(name_of_space(space.name));
    const char* limit = "capacity";
    if (argument) {
      if (!argument.use_empty()) {
        throw std::invalid_argument("the arena argument is already in use, and the buffers would overwrite it");
      }
      const mlir::MemRefType type = arena_type_of(argument);
      if (type.hasStaticShape() && type.getDimSize(0) <= capacity.value_or(INT64_MAX)) {
        capacity = type.getDimSize(0);
        limit = "arena argument";
      }
    }
    std::optional<std::int64_t> work_limit;
    if (work_limit_ != 0) work_limit = std::min<std::uint64_t>(work_limit_, INT64_MAX);
    space.arena = plan_arena(problem_of(space), algorithm_, capacity, work_limit);
    if (!capacity || space.arena.size <= *capacity) return true;
    report_overflow(function, survey.positions, space, *capacity, limit);
    return false;
  }

  Capacities capacities_;
  Option<ArenaMode> mode_{
      *this, "arena-mode", llvm::cl::desc("Where the arena comes from"), llvm::cl::init(ArenaMode::kAllocate),
      llvm::cl::values(
          clEnumValN(ArenaMode::kAllocate, "allocate", "Allocate it on entry and free it on return"),
          clEnumValN(ArenaMode::kArgument, "arg", "Take the first argument, and those marked snugfit.arena"))};
  Option<Algorithm> algorithm_{
      *this, "algorithm", llvm::cl::desc("How offsets are chosen"), llvm::cl::init(Algorithm::kSnugfit),
      llvm::cl::values(clEnumValN(Algorithm::kSnugfit, "snugfit", "Search for the smallest arena"),
                       clEnumValN(Algorithm::kTrivial, "trivial", "End to end, with no reuse"),
                       clEnumValN(Algorithm::kBestFit, "best-fit", "In order of time, into the smallest gap"))};
  ListOption<std::string> capacity_{*this, "capacity",
                                    llvm::cl::desc("SPACE:BYTES limits one arena, and BYTES all the others")};
  Option<std::uint64_t> work_limit_{*this, "work-limit", llvm::cl::init(0),
                                    llvm::cl::desc("Work for each arena, in about microseconds (0: automatic)")};
  Option<bool> statistics_{*this, "statistics", llvm::cl::init(false),
                           llvm::cl::desc("Remark on each function's arena and count its allocations by kind")};
};

}  // namespace
}  // namespace snugfit::plugin

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Snugfit", SNUGFIT_VERSION,
          [] { mlir::PassRegistration<snugfit::plugin::PlanPass>(); }};
}

// The C interface: the handle, its options, and solving.
#include "api/c_solver.h"

#include <algorithm>
#include <limits>
#include <new>
#include <string_view>

#include "api/bindings.h"
#include "core/checker.h"
#include "io/file_error.h"

namespace snugfit {
namespace {

static_assert(static_cast<int>(Status::kOptimal) == SNUGFIT_OPTIMAL &&
              static_cast<int>(Status::kFeasible) == SNUGFIT_FEASIBLE &&
              static_cast<int>(Status::kInfeasible) == SNUGFIT_INFEASIBLE);
static_assert(static_cast<int>(Stop::kFinished) == SNUGFIT_FINISHED &&
              static_cast<int>(Stop::kWorkLimit) == SNUGFIT_WORK_LIMIT &&
              static_cast<int>(Stop::kTimeLimit) == SNUGFIT_TIME_LIMIT &&
              static_cast<int>(Stop::kCancelled) == SNUGFIT_CANCELLED &&
              static_cast<int>(Stop::kExhausted) == SNUGFIT_EXHAUSTED &&
              static_cast<int>(Stop::kOutOfMemory) == SNUGFIT_OUT_OF_MEMORY);

snugfit_error fail(snugfit_solver& solver, snugfit_error error, const char* message,
                   std::size_t buffer = InvalidProblem::kNoBuffer) noexcept {
  try {
    solver.error = buffer == InvalidProblem::kNoBuffer ? message : "buffer " + std::to_string(buffer) + ": " + message;
  } catch (const std::bad_alloc&) {
    solver.error.clear();
  }
  return error;
}

void set_option(snugfit_solver& solver, std::string_view name, std::int64_t value) {
  Options& options = solver.options;
  const auto within = [&](std::int64_t least, std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
    if (value >= least && value <= most) return value;
    throw std::invalid_argument(std::string(name) + " cannot be " + std::to_string(value));
  };
  const auto limit = [&] { return within(SNUGFIT_NONE) == SNUGFIT_NONE ? std::nullopt : std::optional(value); };
  if (name == "capacity") {
    solver.stated_capacity = options.capacity = limit();
  } else if (name == "work_limit") {
    options.work_limit = limit();
  } else if (name == "time_limit_us") {
    options.time_limit = limit() ? std::optional(std::chrono::microseconds(value)) : std::nullopt;
  } else if (name == "threads") {
    options.threads = static_cast<int>(within(0, std::numeric_limits<int>::max()));
  } else if (name == "seed") {
    options.seed = static_cast<std::uint64_t>(value);
  } else if (name == "device") {
    options.device = static_cast<Device>(within(0, static_cast<int>(Device::kGpu)));
  } else if (name == "upper") {
    solver.reading.upper = static_cast<UpperBound>(within(0, static_cast<int>(UpperBound::kInclusive)));
  } else if (name == "reorder") {
    options.reorder = within(0, 1) == 1;
  } else if (name == "free_pins") {
    solver.reading.free_pins = within(0, 1) == 1;
  } else {
    bool& setting = name == "minimize" ? options.minimize : require_rule(options.rules, name, "an option");
    setting = within(0, 1) == 1;
  }
}

// A cancel stops one call, and is then forgotten.
class CancellableOptions {
 public:
  explicit CancellableOptions(snugfit_solver& solver) : solver_(solver) { solver.options.cancel = &solver.cancelled; }
  CancellableOptions(const CancellableOptions&) = delete;
  CancellableOptions& operator=(const CancellableOptions&) = delete;
  ~CancellableOptions() { solver_.cancelled = false; }

  [[nodiscard]] const Options& get() const { return solver_.options; }

 private:
  snugfit_solver& solver_;
};

const Result& current_result(const snugfit_solver& solver) {
  return solver.result_is_current ? solver.result : throw std::invalid_argument("solve the problem first");
}

}  // namespace

snugfit_error note_exception(snugfit_solver& solver) noexcept {
  try {
    throw;
  } catch (const InvalidProblem& error) {
    return fail(solver, SNUGFIT_INVALID, error.what(), error.buffer());
  } catch (const std::invalid_argument& error) {
    return fail(solver, SNUGFIT_INVALID, error.what());
  } catch (const FileError& error) {
    return fail(solver, SNUGFIT_FILE_ERROR, error.what());
  } catch (const DeviceUnavailable& error) {
    return fail(solver, SNUGFIT_NO_DEVICE, error.what());
  } catch (const std::bad_alloc&) {
    return fail(solver, SNUGFIT_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(solver, SNUGFIT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(solver, SNUGFIT_INTERNAL_ERROR, "the progress callback threw");
  }
}

}  // namespace snugfit

using snugfit::change;
using snugfit::guard;
using snugfit::required;

snugfit_solver* snugfit_create() { return new (std::nothrow) snugfit_solver; }

void snugfit_destroy(snugfit_solver* solver) { delete solver; }

const char* snugfit_error_message(const snugfit_solver* solver) {
  return solver ? solver->error.c_str() : "the solver is NULL";
}

snugfit_error snugfit_set_option(snugfit_solver* solver, const char* name, int64_t value) {
  return change(solver, [=] { snugfit::set_option(*solver, required(name, "name"), value); });
}

snugfit_error snugfit_set_progress(snugfit_solver* solver, snugfit_progress callback, void* context) {
  return guard(solver, [=] {
    solver->options.on_progress = nullptr;
    if (!callback) return;
    solver->options.on_progress = [=](const snugfit::Progress& now) {
      if (callback(context, now.peak, now.lower_bound, now.seconds) != 0) solver->cancelled = true;
    };
  });
}

void snugfit_cancel(snugfit_solver* solver) {
  if (solver) solver->cancelled = true;
}

snugfit_error snugfit_solve(snugfit_solver* solver, snugfit_result* result) {
  return guard(solver, [=] {
    required(result, "result");
    sort_gaps(solver->problem);
    const snugfit::Result& found = solver->result = solve(solver->problem, snugfit::CancellableOptions(*solver).get());
    solver->result_is_current = true;
    *result = {.status = static_cast<snugfit_status>(found.status),
               .stop = static_cast<snugfit_stop>(found.stop),
               .offsets = found.offsets.empty() ? nullptr : found.offsets.data(),
               .pools = found.pools.empty() ? nullptr : found.pools.data(),
               .peak = found.peak,
               .lower_bound = found.lower_bound,
               .load = found.load,
               .work = found.work,
               .seconds = found.seconds};
  });
}

snugfit_error snugfit_order(snugfit_solver* solver, const size_t** order, int64_t* given_load) {
  return guard(solver, [=] {
    const snugfit::Result& found = snugfit::current_result(*solver);
    *required(order, "order") = found.has_plan() && !found.order.empty() ? found.order.data() : nullptr;
    if (given_load) *given_load = found.given_load;
  });
}

snugfit_error snugfit_objective(snugfit_solver* solver, const char* term, int64_t* value, int64_t* bound) {
  return guard(solver, [=] {
    const auto& terms = snugfit::current_result(*solver).objective;
    const auto found =
        std::ranges::find(terms, snugfit::require_term(required(term, "term")), &snugfit::TermResult::term);
    if (found == terms.end()) throw std::invalid_argument(std::string("the last result has no ") + term);
    if (value) *value = found->value;
    if (bound) *bound = found->bound;
  });
}

snugfit_error snugfit_explain(snugfit_solver* solver, snugfit_explanation* explanation) {
  return guard(solver, [=] {
    required(explanation, "explanation");
    const snugfit::Result& result = snugfit::current_result(*solver);
    const snugfit::Explanation& why =
        solver->explanation.emplace(explain(solver->problem, snugfit::CancellableOptions(*solver).get(), result));
    solver->explanation_text = text_of(solver->problem, why);
    const std::vector<size_t>& conflict = why.contradiction ? why.contradiction.buffers : why.conflict;
    *explanation = {solver->explanation_text.c_str(), conflict.data(), conflict.size(), why.spill.data(),
                    why.spill.size()};
  });
}

snugfit_error snugfit_explain_alternatives(snugfit_solver* solver, snugfit_alternatives* alternatives) {
  return guard(solver, [=] {
    if (!solver->explanation) throw std::invalid_argument("call snugfit_explain first");
    const snugfit::Explanation& why = *solver->explanation;
    *required(alternatives, "alternatives") = {why.fewest.data(), why.fewest.size(),
                                               why.reordered_peak.value_or(SNUGFIT_NONE)};
  });
}

snugfit_error snugfit_check(snugfit_solver* solver, const int64_t* offsets, const int32_t* pools, int64_t* peak) {
  return snugfit_check_in_order(solver, offsets, pools, nullptr, peak);
}

snugfit_error snugfit_check_in_order(snugfit_solver* solver, const int64_t* offsets, const int32_t* pools,
                                     const size_t* order, int64_t* peak) {
  return guard(solver, [=] {
    sort_gaps(solver->problem);
    validate(solver->problem);
    const size_t buffers = solver->problem.buffers();
    if (buffers > 0) required(offsets, "offsets");
    const snugfit::CheckResult checked =
        check(solver->problem, {offsets, buffers}, solver->options.capacity, {pools, pools ? buffers : 0},
              {order, order ? solver->problem.graph.operators.size() : 0});
    if (checked.fault) throw std::invalid_argument(*checked.fault);
    if (peak) *peak = checked.peak;
  });
}

// snugfit._core, whose types are in _core.pyi.
#include <nanobind/nanobind.h>

#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "api/batch.h"
#include "api/replay.h"
#include "core/graph.h"
#include "io/model_adapter.h"
#include "io/output_file.h"
#include "io/text/numbers.h"
#include "python/native/ctrl_c.h"
#include "python/native/digest.h"
#include "python/native/from_python.h"
#include "python/native/gil.h"
#include "python/native/onnx_module.h"
#include "python/native/to_python.h"
#include "tools/report/solved.h"

namespace snugfit::python {
namespace {

struct Cancel {
  std::atomic<bool> flag = false;
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

// Ctrl-C cancels the work, and then raises whatever Python's handler raises.
template <class Work>
auto interruptibly(Cancel& cancel, bool on_main_thread, const Work& work) {
  std::optional<CtrlC> ctrl_c;
  if (on_main_thread) ctrl_c.emplace(cancel.flag);
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  auto result = without_gil(work);
  ctrl_c.reset();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return result;
}

Options cancellable_options(const nb::dict& keywords, const Cancel& cancel) {
  Options options = options_of(keywords);
  options.cancel = &cancel.flag;
  return options;
}

std::string path_of(const nb::bytes& path) {
  std::string text(path.c_str(), path.size());
  if (text.find('\0') != std::string::npos) throw std::invalid_argument("a path cannot hold a null byte");
  return text;
}

nb::tuple solve_one(nb::handle object, const nb::dict& keywords, Cancel& cancel, bool on_main_thread) {
  const Problem problem = problem_of(object);
  const Options options = cancellable_options(keywords, cancel);
  return to_python(interruptibly(cancel, on_main_thread, [&] { return solve(problem, options); }), digest_of(problem));
}

void require_unchanged(const Problem& problem, nb::handle result) {
  const nb::object digest = result.attr("_problem_digest");
  if (digest.is_none() || nb::cast<std::uint64_t>(digest) == digest_of(problem)) return;
  throw std::invalid_argument("the problem has changed since it was solved");
}

nb::dict explain_result(nb::handle result, const nb::dict& keywords, bool with_plan, Cancel& cancel,
                        bool on_main_thread) {
  const Problem problem = problem_of(result.attr("problem"));
  const Options options = cancellable_options(keywords, cancel);
  const Result verdict = verdict_of(result);
  require_unchanged(problem, result);
  if (std::ssize(verdict.by_pool) != problem.pool_count()) throw std::invalid_argument("the result has other pools");
  return to_python(problem, interruptibly(cancel, on_main_thread, [&] {
                     validate(problem);
                     return explain(problem, options, verdict,
                                    with_plan ? OverCapacityPlan::kYes : OverCapacityPlan::kNo);
                   }));
}

struct Plan {
  Plan(nb::handle object, nb::handle placed, nb::handle chosen, nb::handle ordered, const nb::dict& keywords)
      : problem(problem_of(object)),
        offsets(column_of(placed, "offsets")),
        pools(pool_indexes_of(chosen, "pools")),
        order(positions_of(ordered, "order")),
        capacity(options_of(keywords).capacity) {
    validate(problem);
  }

  Problem problem;
  std::vector<Bytes> offsets;
  std::vector<PoolIndex> pools;
  std::vector<std::size_t> order;
  std::optional<Bytes> capacity;
};

nb::dict check_plan(nb::handle problem, nb::handle offsets, nb::handle pools, nb::handle order,
                    const nb::dict& keywords) {
  const Plan plan(problem, offsets, pools, order, keywords);
  return to_python(
      without_gil([&] { return check(plan.problem, plan.offsets, plan.capacity, plan.pools, plan.order); }));
}

nb::tuple lifetimes_of(nb::handle object, nb::handle ordered) {
  Problem problem = problem_of(object);
  const std::vector<std::size_t> order = positions_of(ordered, "order");
  validate(problem);
  if (!problem.has_graph() && !order.empty()) throw std::invalid_argument("only a graph has an order");
  if (problem.has_graph()) problem = scheduled(problem, order);
  return take_lifetimes(problem);
}

nb::object draw(nb::handle result, const nb::dict& keywords, bool as_page) {
  Plan plan(result.attr("problem"), result.attr("offsets"), result.attr("pools"), result.attr("order"), keywords);
  require_unchanged(plan.problem, result);
  Result drawn = verdict_of(result);
  if (std::ssize(drawn.by_pool) != plan.problem.pool_count()) throw std::invalid_argument("the result has other pools");
  drawn.offsets = std::move(plan.offsets);
  drawn.pools = std::move(plan.pools);
  drawn.order = std::move(plan.order);
  // Without the caller's limits, an explanation takes a second or so.
  Options options = options_of(keywords);
  options.time_limit.reset();
  options.work_limit.reset();
  return to_text(without_gil([&] {
    const Explanation why = as_page ? explain(plan.problem, options, drawn, OverCapacityPlan::kYes) : Explanation();
    const Report report = report_of(plan.problem, drawn, why, plan.capacity);
    return as_page ? report.html() : report.svg();
  }));
}

void dump_problem(const nb::bytes& path, nb::handle object, const nb::dict& keywords) {
  const Problem problem = problem_of(object);
  const Options options = options_of(keywords);
  without_gil([&, name = path_of(path)] { dump(name, problem, options); });
}

nb::tuple load_problem(const nb::bytes& path, nb::handle upper, bool free_pins) {
  const ReadOptions reading{upper_bound_of(upper), free_pins};
  Loaded loaded = without_gil([&, name = path_of(path)] { return load(name, reading); });
  nb::list notes;
  for (const std::string& note : loaded.notes) notes.append(to_text(note));
  return nb::make_tuple(to_python(std::move(loaded.problem)), to_python(loaded.options), notes);
}

void write_file(const nb::bytes& path, const nb::bytes& data) {
  without_gil([name = path_of(path), bytes = std::string_view(data.c_str(), data.size())] {
    OutputFile file(name);
    file.write(bytes);
    file.commit();
  });
}

// Holds the flag that its problems watch.
class OpenBatch {
 public:
  OpenBatch(const nb::dict& keywords, Cancel& cancel)
      : owner_(nb::find(cancel)), cancel_(cancel), batch_(std::make_unique<Batch>(options_of(keywords).threads)) {}

  void add(nb::handle object, const nb::dict& keywords) {
    Options options = cancellable_options(keywords, cancel_);
    options.on_progress = nullptr;
    Problem problem = problem_of(object);
    const std::uint64_t digest = digest_of(problem);
    open().add(std::move(problem), std::move(options));
    digests_.push_back(digest);
  }
  bool due() { return open().due(); }
  // Waiting is apart from taking, so that an error raised by a signal handler is not taken for the problem's own.
  void wait(bool on_main_thread) {
    answer_ = interruptibly(cancel_, on_main_thread, [&batch = open()] { return batch.take(); });
  }
  nb::tuple take() {
    const std::uint64_t digest = digests_.at(0);
    digests_.pop_front();
    if (answer_.error) std::rethrow_exception(answer_.error);
    return to_python(std::move(answer_.result), digest);
  }
  void close() {
    without_gil([this] { batch_.reset(); });
  }

 private:
  Batch& open() { return batch_ ? *batch_ : throw std::logic_error("the batch is closed"); }

  nb::object owner_;
  Cancel& cancel_;
  std::unique_ptr<Batch> batch_;
  std::deque<std::uint64_t> digests_;  // of the problems not yet taken
  Answer answer_;
};

std::string message_of(const std::exception& error) { return error.what(); }

std::string message_of(const InvalidProblem& error) {
  if (error.buffer() == InvalidProblem::kNoBuffer) return error.what();
  return "buffer " + std::to_string(error.buffer()) + ": " + error.what();
}

// Messages quote names from files, which nanobind would need to be UTF-8.
template <class Error>
void define_error(nb::module_& module, const char* name, PyObject* base) {
  PyObject* type = PyErr_NewException((std::string("snugfit.") + name).c_str(), base, nullptr);
  module.attr(name) = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(static_cast<PyObject*>(python_type), to_text(message_of(error)).ptr());
    }
  };
  nb::register_exception_translator(translate, type);
}

}  // namespace

NB_MODULE(_core, module) {
  using namespace nb::literals;
  nb::set_leak_warnings(false);  // what a daemon thread holds at exit is no leak
  module.attr("version") = SNUGFIT_VERSION;
  define_error<InvalidProblem>(module, "InvalidProblemError", PyExc_ValueError);
  define_error<FileError>(module, "FileError", PyExc_OSError);
  define_error<DeviceUnavailable>(module, "DeviceUnavailableError", PyExc_RuntimeError);

  nb::class_<Cancel>(module, "Cancel", "Stops the solves that it is given to, as a limit would, from any thread.")
      .def(nb::init<>())
      .def("set", [](Cancel& cancel) { cancel.flag = true; })
      .def("is_set", [](const Cancel& cancel) { return cancel.flag.load(); });
  nb::class_<OpenBatch>(module, "Batch")
      .def(nb::init<const nb::dict&, Cancel&>())
      .def("add", &OpenBatch::add)
      .def("due", &OpenBatch::due)
      .def("wait", &OpenBatch::wait)
      .def("take", &OpenBatch::take)
      .def("close", &OpenBatch::close);

  define_onnx(module);
  module.def("solve", solve_one);
  module.def("explain", explain_result);
  module.def("check", check_plan, "problem"_a, "offsets"_a, "pools"_a.none(), "order"_a.none(), "options"_a);
  module.def("lifetimes", lifetimes_of, "problem"_a, "order"_a.none());
  module.def("draw", draw);
  module.def("read_options", [](const nb::dict& keywords) { static_cast<void>(options_of(keywords)); });
  module.def("model_adapter", [](const nb::bytes& path) { return to_text(std::string(model_adapter(path_of(path)))); });
  module.def("parse_capacity", [](const nb::bytes& text) { return parse_capacity({text.c_str(), text.size()}); });
  module.def("require_writable", [](const nb::bytes& path) { const OutputFile probed(path_of(path)); });
  module.def("write_file", write_file);
  module.def("dump", dump_problem);
  module.def("load", load_problem, "path"_a, "upper"_a.none(), "free_pins"_a);
}

}  // namespace snugfit::python

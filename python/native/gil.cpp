#include "python/native/gil.h"

#include <unistd.h>

#include <exception>

namespace snugfit::python {
namespace {

[[noreturn]] void wait_for_exit() {
  for (;;) ::pause();
}

// The step throws nothing of its own, and holds no object whose destructor needs the GIL.
template <class Step>
void unless_exiting(Step step) noexcept {
  try {
    step();
  } catch (...) {
    wait_for_exit();
  }
}

}  // namespace

ReleasedGil::~ReleasedGil() {
  unless_exiting([this] { PyEval_RestoreThread(state_); });
}

void call_with_gil(nanobind::handle callback, const Progress& now) {
  if (Py_IsInitialized() == 0) return;
  PyGILState_STATE state{};
  bool raised = false;
  unless_exiting([&] {
    state = PyGILState_Ensure();
    PyObject* const returned = PyObject_CallFunction(callback.ptr(), "LLd", static_cast<long long>(now.peak),
                                                     static_cast<long long>(now.lower_bound), now.seconds);
    raised = returned == nullptr;
    Py_XDECREF(returned);
  });
  const std::exception_ptr error = raised ? std::make_exception_ptr(nanobind::python_error()) : nullptr;
  unless_exiting([state] { PyGILState_Release(state); });
  if (error) std::rethrow_exception(error);
}

}  // namespace snugfit::python

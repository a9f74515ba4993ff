// Gives up the GIL and takes it, in ways that survive Python's exit.
//
// An exiting Python ends a daemon thread that asks for the GIL by unwinding it, which would abort the process. Such a
// thread waits for the exit instead.
#pragma once

#include <nanobind/nanobind.h>

#include "core/options.h"

namespace snugfit::python {

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// From any thread that lacks the GIL. Throws what the callback raises.
void call_with_gil(nanobind::handle callback, const Progress& now);

}  // namespace snugfit::python

// What lies behind the C interface's handle, and the guard that keeps exceptions from crossing it.
#pragma once

#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>

#include "api/explain.h"
#include "api/snugfit_c.h"
#include "io/read_options.h"

struct snugfit_solver {  // NOLINT(readability-identifier-naming)
  snugfit::Problem problem;
  snugfit::Options options;
  std::optional<snugfit::Bytes> stated_capacity;  // by the caller, not by a file
  snugfit::ReadOptions reading;
  std::atomic<bool> cancelled = false;
  snugfit::Result result;
  bool result_is_current = false;  // neither the problem nor the options have changed since
  std::optional<snugfit::Explanation> explanation;
  std::string explanation_text;
  std::string error;
};

namespace snugfit {

// Turns the exception in flight into an error and its message.
snugfit_error note_exception(snugfit_solver& solver) noexcept;

template <class Act>
snugfit_error guard(snugfit_solver* solver, Act act) noexcept {
  if (!solver) return SNUGFIT_INVALID;
  try {
    act();
    solver->error.clear();
    return SNUGFIT_OK;
  } catch (...) {
    return note_exception(*solver);
  }
}

// For a change to the problem or the options.
template <class Act>
snugfit_error change(snugfit_solver* solver, Act act) noexcept {
  const snugfit_error error = guard(solver, act);
  if (error == SNUGFIT_OK) solver->result_is_current = false;
  return error;
}

// Returns the pointer, or throws if it is null.
template <class Value>
Value* required(Value* pointer, const char* name) {
  return pointer ? pointer : throw std::invalid_argument(std::string(name) + " is NULL");
}

}  // namespace snugfit

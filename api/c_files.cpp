// The C interface: files.
#include <algorithm>
#include <utility>

#include "api/bindings.h"
#include "api/c_solver.h"
#include "api/replay.h"

using snugfit::required;

snugfit_error snugfit_dump(snugfit_solver* solver, const char* path) {
  return snugfit::guard(solver, [=] {
    sort_gaps(solver->problem);
    dump(required(path, "path"), solver->problem, solver->options);
  });
}

snugfit_error snugfit_load(snugfit_solver* solver, const char* path) {
  return snugfit::change(solver, [=] {
    snugfit::Loaded loaded = snugfit::load(required(path, "path"), solver->reading);
    if (const auto stated = solver->stated_capacity) {
      loaded.options.capacity = std::min(*stated, loaded.options.capacity.value_or(*stated));
    }
    loaded.options.threads = solver->options.threads;
    loaded.options.device = solver->options.device;
    loaded.options.on_progress = std::move(solver->options.on_progress);
    solver->problem = std::move(loaded.problem);
    solver->options = std::move(loaded.options);
  });
}

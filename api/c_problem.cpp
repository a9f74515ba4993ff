// The C interface: stating a problem.
#include <utility>

#include "api/bindings.h"
#include "api/c_solver.h"

using snugfit::change;
using snugfit::required;

namespace {

template <class Column>
snugfit_error set_column(snugfit_solver* solver, Column snugfit::Problem::*column,
                         const typename Column::value_type* values) {
  return change(solver, [=] {
    solver->problem.*column = values ? Column(values, values + solver->problem.buffers()) : Column();
  });
}

template <class Item>
snugfit_error append(snugfit_solver* solver, std::vector<Item> snugfit::Problem::*list, Item item) {
  return change(solver, [&] { (solver->problem.*list).push_back(item); });
}

// An empty array may be NULL.
template <class Item>
std::vector<Item> copy_of(const Item* items, size_t count, const char* name, size_t most = snugfit::kMaxBuffers) {
  if (count > most) throw std::invalid_argument(std::string(name) + " has too many entries");
  if (count == 0) return {};
  required(items, name);
  return {items, items + count};
}

snugfit::Problem problem_with(size_t count, const int64_t* size) {
  if (count > snugfit::kMaxBuffers) throw std::invalid_argument("there are too many buffers");
  snugfit::Problem problem;
  problem.size = copy_of(size, count, "size");
  return problem;
}

snugfit::Operator& operator_at(snugfit_solver& solver, size_t op) {
  if (op >= solver.problem.graph.operators.size()) throw std::invalid_argument("there is no such operator");
  return solver.problem.graph.operators[op];
}

static_assert(snugfit::MayShare::kSameOffset == SNUGFIT_NONE);

}  // namespace

snugfit_error snugfit_set_buffers(snugfit_solver* solver, size_t count, const int64_t* lower, const int64_t* upper,
                                  const int64_t* size) {
  return change(solver, [=] {
    snugfit::Problem problem = problem_with(count, size);
    problem.lower = copy_of(lower, count, "lower");
    problem.upper = copy_of(upper, count, "upper");
    solver->problem = std::move(problem);
  });
}

snugfit_error snugfit_set_clocked_buffers(snugfit_solver* solver, size_t count, size_t streams, const int64_t* lower,
                                          const int64_t* upper, const int64_t* size) {
  return change(solver, [=] {
    if (streams < 1 || streams > snugfit::kMaxStreams) {
      throw std::invalid_argument("streams must be from 1 to " + std::to_string(snugfit::kMaxStreams));
    }
    snugfit::Problem problem = problem_with(count, size);
    const size_t times = count * streams;
    problem.clocks = {streams, copy_of(lower, times, "lower", times), copy_of(upper, times, "upper", times)};
    solver->problem = std::move(problem);
  });
}

snugfit_error snugfit_set_graph_buffers(snugfit_solver* solver, size_t count, const int64_t* size) {
  return change(solver, [=] { solver->problem = problem_with(count, size); });
}

size_t snugfit_buffer_count(const snugfit_solver* solver) { return solver ? solver->problem.buffers() : 0; }

snugfit_error snugfit_set_names(snugfit_solver* solver, const char* const* names) {
  return change(solver, [=] {
    snugfit::Names copies;
    for (size_t buffer = 0; names && buffer < solver->problem.buffers(); ++buffer) {
      copies.push_back(required(names[buffer], "a name"));
    }
    solver->problem.names = std::move(copies);
  });
}

snugfit_error snugfit_set_alignments(snugfit_solver* solver, const int64_t* alignments) {
  return set_column(solver, &snugfit::Problem::alignment, alignments);
}

snugfit_error snugfit_set_pins(snugfit_solver* solver, const int64_t* offsets) {
  return set_column(solver, &snugfit::Problem::pin, offsets);
}

snugfit_error snugfit_set_hints(snugfit_solver* solver, const int64_t* offsets) {
  return set_column(solver, &snugfit::Problem::hint, offsets);
}

snugfit_error snugfit_set_spill_costs(snugfit_solver* solver, const int64_t* costs) {
  return set_column(solver, &snugfit::Problem::spill_cost, costs);
}

snugfit_error snugfit_set_hint_pools(snugfit_solver* solver, const int32_t* pools) {
  return set_column(solver, &snugfit::Problem::hint_pool, pools);
}

snugfit_error snugfit_add_gap(snugfit_solver* solver, size_t buffer, int64_t lower, int64_t upper, int64_t low,
                              int64_t high) {
  return append(solver, &snugfit::Problem::gaps, {buffer, lower, upper, low, high});
}

snugfit_error snugfit_add_pool(snugfit_solver* solver, const char* name, int64_t capacity, int64_t base,
                               int64_t alignment) {
  return change(solver, [=] {
    snugfit::Pool pool{.name = required(name, "name"), .base = base, .alignment = alignment};
    if (capacity != SNUGFIT_NONE) pool.capacity = capacity;
    solver->problem.pools.push_back(std::move(pool));
  });
}

snugfit_error snugfit_reserve(snugfit_solver* solver, int32_t pool, int64_t begin, int64_t end) {
  return change(solver, [=] {
    if (pool < 0 || pool >= std::ssize(solver->problem.pools)) throw std::invalid_argument("there is no such pool");
    solver->problem.pools[pool].reserved.push_back({begin, end});
  });
}

snugfit_error snugfit_allow_pools(snugfit_solver* solver, size_t buffer, size_t count, const int32_t* pools) {
  return change(solver, [=] {
    if (buffer >= solver->problem.buffers()) throw std::invalid_argument("there is no such buffer");
    if (count > snugfit::kMaxPools) throw std::invalid_argument("there are too many pools");
    std::vector<snugfit::PoolIndex> allowed(required(pools, "pools"), pools + count);
    solver->problem.allowed_pools.resize(solver->problem.buffers(), {0});
    solver->problem.allowed_pools[buffer] = std::move(allowed);
  });
}

snugfit_error snugfit_add_alias(snugfit_solver* solver, size_t buffer, size_t base, int64_t displacement) {
  return append(solver, &snugfit::Problem::aliases, {buffer, base, displacement});
}

snugfit_error snugfit_add_separation(snugfit_solver* solver, size_t first, size_t second) {
  return append(solver, &snugfit::Problem::separations, {first, second});
}

snugfit_error snugfit_add_exclusion(snugfit_solver* solver, size_t first, size_t second) {
  return append(solver, &snugfit::Problem::exclusions, {first, second});
}

snugfit_error snugfit_add_exclusive(snugfit_solver* solver, size_t buffer) {
  return append(solver, &snugfit::Problem::exclusive, buffer);
}

snugfit_error snugfit_add_penalty(snugfit_solver* solver, size_t first, size_t second, int64_t cost) {
  return append(solver, &snugfit::Problem::penalties, {first, second, cost});
}

snugfit_error snugfit_add_may_share(snugfit_solver* solver, size_t buffer, size_t other, int64_t distance) {
  return append(solver, &snugfit::Problem::may_share, {buffer, other, distance});
}

snugfit_error snugfit_add_branch(snugfit_solver* solver, size_t arms, const size_t* counts, const size_t* buffers) {
  return change(solver, [=] {
    snugfit::Branch branch;
    const size_t* arm = buffers;
    for (const size_t count : copy_of(counts, arms, "counts")) {
      branch.push_back(copy_of(arm, count, "buffers"));
      arm += count;
    }
    solver->problem.branches.push_back(std::move(branch));
  });
}

snugfit_error snugfit_add_objective(snugfit_solver* solver, const char* term) {
  return change(solver, [=] { solver->problem.objective.push_back(snugfit::require_term(required(term, "term"))); });
}

snugfit_error snugfit_add_operator(snugfit_solver* solver, const char* name, size_t read_count, const size_t* reads,
                                   size_t write_count, const size_t* writes, int64_t stream) {
  return change(solver, [=] {
    solver->problem.graph.operators.push_back({.name = name ? name : "",
                                               .reads = copy_of(reads, read_count, "reads"),
                                               .writes = copy_of(writes, write_count, "writes"),
                                               .stream = stream});
  });
}

size_t snugfit_operator_count(const snugfit_solver* solver) {
  return solver ? solver->problem.graph.operators.size() : 0;
}

snugfit_error snugfit_add_in_place(snugfit_solver* solver, size_t op, size_t written, size_t read, int64_t distance) {
  return change(solver, [=] { operator_at(*solver, op).in_place.push_back({written, read, distance}); });
}

snugfit_error snugfit_add_after(snugfit_solver* solver, size_t op, size_t earlier) {
  return change(solver, [=] { operator_at(*solver, op).after.push_back(earlier); });
}

snugfit_error snugfit_add_output(snugfit_solver* solver, size_t buffer) {
  return change(solver, [=] { solver->problem.graph.outputs.push_back(buffer); });
}

/* Snugfit for C. A solver holds one problem, its options and the last result. Use each from one thread at a time; any
 * number can work at once. Arguments are copied. Buffers, pools and operators go by position, from 0. */
#ifndef SNUGFIT_C_H
#define SNUGFIT_C_H

/* NOLINTBEGIN: C has its own spellings. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct snugfit_solver snugfit_solver;

/* After any but SNUGFIT_OK, snugfit_error_message() has the cause, and the problem is as it was. */
typedef enum snugfit_error {
  SNUGFIT_OK = 0,
  SNUGFIT_INVALID = 1, /* an argument, the problem or the plan */
  SNUGFIT_FILE_ERROR = 2,
  SNUGFIT_NO_DEVICE = 3,
  SNUGFIT_NO_MEMORY = 4,
  SNUGFIT_INTERNAL_ERROR = 5
} snugfit_error;

typedef enum snugfit_status {
  SNUGFIT_OPTIMAL = 0,    /* a checked plan, proved best */
  SNUGFIT_FEASIBLE = 1,   /* a checked plan within the capacity */
  SNUGFIT_INFEASIBLE = 2, /* proved: no plan fits */
  SNUGFIT_UNKNOWN = 3     /* no plan that fits, and no proof */
} snugfit_status;

typedef enum snugfit_stop {
  SNUGFIT_FINISHED = 0,
  SNUGFIT_WORK_LIMIT = 1,
  SNUGFIT_TIME_LIMIT = 2,
  SNUGFIT_CANCELLED = 3,
  SNUGFIT_EXHAUSTED = 4,    /* nothing was left to try, so a higher limit would not help */
  SNUGFIT_OUT_OF_MEMORY = 5 /* the plan is the best found before that */
} snugfit_stop;

/* No pin, hint, capacity, limit, spill cost or distance. */
#define SNUGFIT_NONE (-1)

/* NULL if memory ran out. The other functions take NULL as an invalid argument. */
snugfit_solver* snugfit_create(void);
void snugfit_destroy(snugfit_solver* solver);
/* Lasts until the next call on this solver. */
const char* snugfit_error_message(const snugfit_solver* solver);

/* The problem. Lifetimes and ranges are half-open. A malformed value is found by solve, check or dump. */

/* Each of these three begins a new problem, and keeps the options. */
snugfit_error snugfit_set_buffers(snugfit_solver* solver, size_t count, const int64_t* lower, const int64_t* upper,
                                  const int64_t* size);
/* Lifetimes on several streams, as vector clocks: `lower` and `upper` hold `streams` times for each buffer in turn. */
snugfit_error snugfit_set_clocked_buffers(snugfit_solver* solver, size_t count, size_t streams, const int64_t* lower,
                                          const int64_t* upper, const int64_t* size);
/* Their lifetimes come from snugfit_add_operator. */
snugfit_error snugfit_set_graph_buffers(snugfit_solver* solver, size_t count, const int64_t* size);
size_t snugfit_buffer_count(const snugfit_solver* solver);
/* Each takes one entry a buffer, or NULL for none. */
snugfit_error snugfit_set_names(snugfit_solver* solver, const char* const* names);
snugfit_error snugfit_set_alignments(snugfit_solver* solver, const int64_t* alignments);
snugfit_error snugfit_set_pins(snugfit_solver* solver, const int64_t* offsets);
snugfit_error snugfit_set_hints(snugfit_solver* solver, const int64_t* offsets);
/* What each step down a buffer's pools adds to the spill. SNUGFIT_NONE means its size. */
snugfit_error snugfit_set_spill_costs(snugfit_solver* solver, const int64_t* costs);
/* The pools that the hints are for, such as the last result's. */
snugfit_error snugfit_set_hint_pools(snugfit_solver* solver, const int32_t* pools);
/* From lower until upper, the buffer holds only its bytes from low until high. */
snugfit_error snugfit_add_gap(snugfit_solver* solver, size_t buffer, int64_t lower, int64_t upper, int64_t low,
                              int64_t high);
snugfit_error snugfit_add_pool(snugfit_solver* solver, const char* name, int64_t capacity, int64_t base,
                               int64_t alignment);
snugfit_error snugfit_reserve(snugfit_solver* solver, int32_t pool, int64_t begin, int64_t end);
/* The preferred pool first. A buffer that is given none uses pool 0. */
snugfit_error snugfit_allow_pools(snugfit_solver* solver, size_t buffer, size_t count, const int32_t* pools);
snugfit_error snugfit_add_alias(snugfit_solver* solver, size_t buffer, size_t base, int64_t displacement);
snugfit_error snugfit_add_separation(snugfit_solver* solver, size_t first, size_t second);
snugfit_error snugfit_add_exclusion(snugfit_solver* solver, size_t first, size_t second);
snugfit_error snugfit_add_exclusive(snugfit_solver* solver, size_t buffer);
snugfit_error snugfit_add_penalty(snugfit_solver* solver, size_t first, size_t second, int64_t cost);
/* Though live together, the two may lie at one offset or, unless the distance is SNUGFIT_NONE, with `buffer` starting
 * at least that far below `other`. */
snugfit_error snugfit_add_may_share(snugfit_solver* solver, size_t buffer, size_t other, int64_t distance);
/* A choice of which only one arm runs. `buffers` holds the arms in turn, and `counts` how many each has. */
snugfit_error snugfit_add_branch(snugfit_solver* solver, size_t arms, const size_t* counts, const size_t* buffers);
/* The next term to minimise, such as "total_peak" or "reuse_cost". */
snugfit_error snugfit_add_objective(snugfit_solver* solver, const char* term);

/* A graph. A buffer lives from its writer, or from the start, to its last reader. */

/* The next to run. Operators on different streams may run at once. `name` may be NULL. */
snugfit_error snugfit_add_operator(snugfit_solver* solver, const char* name, size_t read_count, const size_t* reads,
                                   size_t write_count, const size_t* writes, int64_t stream);
size_t snugfit_operator_count(const snugfit_solver* solver);
/* As snugfit_add_may_share, if the operator is the last reader of `read`. */
snugfit_error snugfit_add_in_place(snugfit_solver* solver, size_t op, size_t written, size_t read, int64_t distance);
/* `op` must run after `earlier`, though no data says so. */
snugfit_error snugfit_add_after(snugfit_solver* solver, size_t op, size_t earlier);
/* The buffer lives to the end. */
snugfit_error snugfit_add_output(snugfit_solver* solver, size_t buffer);

/* The options. */

/* "capacity", "work_limit" and "time_limit_us", which may be SNUGFIT_NONE; "threads"; "seed"; "device" (0 for auto, 1
 * for the CPU, 2 for the GPU); and, as 0 or 1, "minimize", "reorder" and the search rules, such as "dominance". For
 * snugfit_load: "upper" (1 if a CSV column of that title is exclusive, 2 if it is inclusive) and, as 0 or 1,
 * "free_pins". */
snugfit_error snugfit_set_option(snugfit_solver* solver, const char* name, int64_t value);

/* Called from any of the solver's threads, one call at a time. Returning other than 0 cancels. */
typedef int (*snugfit_progress)(void* context, int64_t peak, int64_t lower_bound, double seconds);
snugfit_error snugfit_set_progress(snugfit_solver* solver, snugfit_progress callback, void* context);

/* Stops the running solve, or else the next, as a limit would. Safe from any thread, and from a signal handler. */
void snugfit_cancel(snugfit_solver* solver);

/* Solving. */

/* The arrays belong to the solver, and last until its next solve. */
typedef struct snugfit_result {
  snugfit_status status;
  snugfit_stop stop;
  const int64_t* offsets; /* one a buffer; NULL with no plan */
  const int32_t* pools;   /* likewise, and also NULL if there is only one pool */
  int64_t peak;
  int64_t lower_bound;
  int64_t load;
  int64_t work;
  double seconds;
} snugfit_result;

/* SNUGFIT_OK whatever the verdict. */
snugfit_error snugfit_solve(snugfit_solver* solver, snugfit_result* result);
/* The operators as the last plan runs them; NULL with no plan, or no graph. It lasts until the next solve. With the
 * option "reorder", `given_load` is the load of the order in which they were added. It may be NULL. */
snugfit_error snugfit_order(snugfit_solver* solver, const size_t** order, int64_t* given_load);
/* One term of the last plan's objective, and a proved bound on it. */
snugfit_error snugfit_objective(snugfit_solver* solver, const char* term, int64_t* value, int64_t* bound);

typedef struct snugfit_explanation {
  const char* text;       /* a labelled sentence a line; empty if there was a plan */
  const size_t* conflict; /* buffers that are proved not to fit together */
  size_t conflict_count;
  const size_t* spill; /* without these buffers, the rest fits */
  size_t spill_count;
} snugfit_explanation;

/* Why the last solve gave no plan. What it points to lasts until the next explanation. */
snugfit_error snugfit_explain(snugfit_solver* solver, snugfit_explanation* explanation);

typedef struct snugfit_alternatives {
  const size_t* fewest; /* another set to spill, if one was found with fewer buffers */
  size_t fewest_count;
  int64_t reordered_peak; /* of a plan that fits with the option "reorder"; SNUGFIT_NONE if none was found */
} snugfit_alternatives;

/* The rest of the last explanation, which lasts as long. */
snugfit_error snugfit_explain_alternatives(snugfit_solver* solver, snugfit_alternatives* alternatives);

/* SNUGFIT_OK if the plan is valid under the option "capacity". `pools` and `peak` may be NULL. */
snugfit_error snugfit_check(snugfit_solver* solver, const int64_t* offsets, const int32_t* pools, int64_t* peak);
/* The same, with a graph's operators in `order`, or as they were added if it is NULL. */
snugfit_error snugfit_check_in_order(snugfit_solver* solver, const int64_t* offsets, const int32_t* pools,
                                     const size_t* order, int64_t* peak);

/* Files, in builds with SNUGFIT_FILES. */

/* Writes the problem and the options, for `snugfit solve PATH` to replay. Replaces only a file of that kind. */
snugfit_error snugfit_dump(snugfit_solver* solver, const char* path);
/* Replaces the problem, and the options that a file can carry, so set your own afterwards. A capacity that was set
 * before still holds, unless the file's is lower. */
snugfit_error snugfit_load(snugfit_solver* solver, const char* path);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif

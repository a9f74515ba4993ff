#include "io/conversion.h"

#include <algorithm>

#include "core/graph.h"
#include "io/csv/csv_format.h"
#include "io/dsa/dsa_fingerprint.h"
#include "io/dsa/dsa_format.h"
#include "io/dsa/dsa_source.h"
#include "io/json/json_file_sink.h"
#include "io/json/native_format.h"
#include "io/problem_columns.h"
#include "io/stored_options.h"

namespace snugfit {
namespace {

using std::ranges::any_of;

bool has_banks(const Pool& pool) { return pool.banks.has_value(); }
bool has_base(const Pool& pool) { return pool.base != 0; }
bool has_alignment(const Pool& pool) { return pool.alignment != 1; }
bool has_reserved_ranges(const Pool& pool) { return !pool.reserved.empty(); }

bool alignment_depends_on_pool(const Problem& problem) {
  for (std::size_t buffer = 0; buffer < problem.allowed_pools.size(); ++buffer) {
    const Bytes whole = alignment_in_all_pools(problem, buffer);
    const auto differs = [&](PoolIndex p) {
      return common_alignment(problem.alignment_of(buffer), problem.pool(p).alignment) != whole;
    };
    if (any_of(problem.allowed_pools[buffer], differs)) return true;
  }
  return false;
}

bool has_streams(const Problem& problem) {
  const std::vector<Operator>& steps = problem.graph.operators;
  return problem.clocks.streams > 1 ||
         any_of(steps, [&](const Operator& step) { return step.stream != steps[0].stream; });
}

bool branches_fit_as_pairs(const Problem& problem) {
  std::size_t pairs =
      problem.aliases.size() + problem.separations.size() + problem.exclusions.size() + problem.penalties.size();
  for (const Branch& branch : problem.branches) {
    std::size_t earlier = 0;
    for (const std::vector<std::size_t>& arm : branch) {
      pairs += earlier * arm.size();
      earlier += arm.size();
    }
  }
  return pairs <= kMaxPairs;
}

// Only buffers that are live together need an exclusion.
void list_branches_as_exclusions(Problem& problem) {
  for (const Branch& branch : problem.branches) {
    std::vector<std::size_t> earlier;
    for (const std::vector<std::size_t>& arm : branch) {
      for (const std::size_t second : arm) {
        for (const std::size_t first : earlier) {
          if (problem.lower[first] >= problem.upper[second] || problem.lower[second] >= problem.upper[first]) continue;
          problem.exclusions.push_back({first, second});
        }
      }
      earlier.insert(earlier.end(), arm.begin(), arm.end());
    }
  }
}

ProblemFile in_dsa_terms(const ProblemFile& file) {
  ProblemFile plain{.problem = on_timeline(file.problem), .options = file.options};
  if (branches_fit_as_pairs(file.problem)) list_branches_as_exclusions(plain.problem);
  return plain;
}

}  // namespace

std::vector<Loss> losses_of(const ProblemFile& file, Format format) {
  const Problem& problem = file.problem;
  const Options& options = file.options;
  std::vector<Loss> losses;
  const auto lose = [&losses](std::string_view name, bool present, bool is_constraint = true) {
    if (present) losses.push_back({name, is_constraint});
  };
  lose("metadata", file.dsa && (format != Format::kDsa || options.capacity), false);
  if (format == Format::kNative) return losses;

  lose("options", count_set_options(options) > (options.capacity ? 1 : 0), false);
  lose("operators", problem.has_graph(), options.reorder);
  lose("in_place", any_of(problem.graph.operators, [](const Operator& step) { return !step.in_place.empty(); }));
  lose("may_share", !problem.may_share.empty());
  lose("branches", !problem.branches.empty() && (format == Format::kCsv || !branches_fit_as_pairs(problem)));
  // Where they matter, "pools" or "spill" is lost too.
  lose("spill_cost", !problem.spill_cost.empty(), false);
  lose("bases", any_of(problem.pools, has_base));
  if (format == Format::kDsa) {
    const auto unequal = [&](const Alias& a) {
      return a.displacement == 0 && problem.size[a.buffer] != problem.size[a.base];
    };
    lose("hints", any_of(problem.hint, [](Bytes hint) { return hint != kNoOffset; }), false);
    lose("streams", has_streams(problem));
    lose("displacements", any_of(problem.aliases, [](const Alias& alias) { return alias.displacement != 0; }));
    lose("alias-sizes", any_of(problem.aliases, unequal));
    lose("windows", any_of(problem.gaps, [](const Gap& gap) { return gap.low != gap.high; }));
    lose("exclusive",
         any_of(problem.exclusive, [&](std::size_t buffer) { return problem.pin_of(buffer) == kNoOffset; }));
    lose("pool-alignments", alignment_depends_on_pool(problem));
    lose("spill", problem.has_flexible_buffers() && std::ranges::count(stated_terms(file), Term::kSpill) > 0);
    return losses;
  }
  lose("banks", any_of(problem.pools, has_banks), false);
  lose("pools", problem.pool_count() > 1);
  lose("capacity",
       options.capacity || any_of(problem.pools, [](const Pool& pool) { return pool.capacity.has_value(); }));
  lose("pool-alignments", any_of(problem.pools, has_alignment));
  lose("reserved", any_of(problem.pools, has_reserved_ranges));
  lose("aliases", !problem.aliases.empty());
  lose("separations", !problem.separations.empty());
  lose("exclusions", !problem.exclusions.empty());
  lose("exclusive", !problem.exclusive.empty());
  lose("penalties", !problem.penalties.empty());
  lose("objective", std::ranges::count(problem.objective, Term::kBankCost) > 0);
  return losses;
}

void write_problem(const ProblemFile& file, Format format, const std::string& instance, Sink& sink) {
  if (format == Format::kCsv) {
    file.problem.has_graph() ? write_problem_csv(scheduled(file.problem), sink) : write_problem_csv(file.problem, sink);
  } else if (format == Format::kNative) {
    write_native_problem(file.problem, file.options, sink);
  } else if (file.dsa && !file.options.capacity) {
    JsonFileSink limited(sink);
    write_dsa_canonical(file.dsa->root(), limited);
  } else {
    StringSink draft;
    write_dsa_problem(in_dsa_terms(file), file.dsa ? file.dsa->root()["instance"].text() : instance, draft);
    // That format forbids some problems that are only infeasible here, such as one with a misaligned pin.
    std::ignore = parse_problem_json(draft.text, "in dsa-solver's format");
    sink.write(draft.text);
  }
}

}  // namespace snugfit

#include "tools/report/solved.h"

#include <utility>

#include "api/explanation_text.h"

namespace snugfit {

Report report_of(const Problem& problem, const Result& result, const Explanation& why, std::optional<Bytes> capacity,
                 std::string title) {
  const Result& drawn = why.over_capacity ? *why.over_capacity : result;
  ReportOptions options{.pools = drawn.pools,
                        .capacity = capacity,
                        .title = std::move(title),
                        .verdict = name_of(result.status),
                        .order = drawn.order};
  if (why.contradiction) options.findings.push_back({why.contradiction.text, why.contradiction.buffers});
  for (ExplanationLine& line : describe(problem, why)) {
    // The report marks such a placement itself.
    if (line.label != "over")
      options.findings.push_back({std::move(line.sentence), std::move(line.buffers), line.label});
  }
  for (const PoolResult& pool : result.by_pool) options.lower_bounds.push_back(pool.lower_bound);
  const auto spill = std::ranges::find(result.objective, Term::kSpill, &TermResult::term);
  if (spill != result.objective.end()) options.spill_bound = spill->bound;
  return {problem, drawn.offsets, std::move(options)};
}

}  // namespace snugfit

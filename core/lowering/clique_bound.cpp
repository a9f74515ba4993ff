#include "core/lowering/clique_bound.h"

#include <algorithm>
#include <limits>

#include "core/lowering/clique/searches.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

// What the passes over the problem take, whatever the effort.
constexpr Ticks kTicksPerBuffer = 200;
constexpr Ticks kTicksPerEntry = 20;

// Of the lists that let buffers share.
Ticks entries_of(const Problem& problem) {
  std::size_t entries =
      problem.gaps.size() + problem.aliases.size() + problem.exclusions.size() + problem.may_share.size();
  for (const Branch& branch : problem.branches) {
    for (const std::vector<std::size_t>& arm : branch) entries += arm.size();
  }
  return static_cast<Ticks>(entries);
}

void search_moments(const clique::Sharing& sharing, clique::Padding padding, clique::Meter& meter, Clique& best) {
  const bool exact = sharing.problem.has_clocks() && find_antichain(sharing, padding, meter, best) && !sharing.any();
  if (!exact) sweep_moments(sharing, padding, meter, best);
}

}  // namespace

Clique heaviest_clique(const Problem& problem, std::optional<Ticks> effort, const Interrupt& interrupt) {
  const Ticks buffers = std::ssize(problem.size);
  const Ticks entries = entries_of(problem);
  const Ticks granted = effort.value_or((problem.has_clocks() ? tuning::kBoundEffortWithClocks : tuning::kBoundEffort) +
                                        tuning::kBoundEffortPerBuffer * buffers +
                                        tuning::kBoundEffortPerEntry * (entries + std::ssize(problem.separations)));
  clique::Meter meter{granted, interrupt};
  const clique::Sharing sharing(problem);
  const clique::Padding padding = clique::padding_of(problem);
  Clique best;
  search_moments(sharing, {}, meter, best);
  if (padding.grain > 1) search_moments(sharing, padding, meter, best);
  // Even one that is never live needs its size.
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.size[buffer] > best.bytes) best = {.bytes = problem.size[buffer], .buffers = {buffer}};
  }
  if (!problem.separations.empty() ||
      (problem.has_clocks() && sharing.any() && problem.buffers() <= tuning::kConflictFewClocks)) {
    search_conflicts(sharing, padding, meter, best);
  }
  std::ranges::sort(best.buffers);
  if (best.time == std::numeric_limits<Time>::min()) best.time.reset();  // only exclusive buffers
  best.cut_short = meter.fell_short || meter.left <= 0;
  best.ticks = granted - meter.left - meter.forfeited + kTicksPerBuffer * buffers + kTicksPerEntry * entries;
  return best;
}

}  // namespace snugfit

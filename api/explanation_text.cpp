#include "api/explanation_text.h"

#include <algorithm>

#include "core/util/digits.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

std::string bytes(Bytes count) { return group_digits(count) + (count == 1 ? " byte" : " bytes"); }

std::string listed(const Problem& problem, std::vector<std::size_t> buffers) {
  constexpr std::size_t kMostListed = 12;
  sort_by(buffers, [&](std::size_t buffer) { return -problem.size[buffer]; });
  std::string text;
  for (std::size_t at = 0; at < std::min(buffers.size(), kMostListed); ++at) {
    text += (at == 0 ? "" : ", ") + problem.quoted_name_of(buffers[at]) + " (" +
            group_digits(problem.size[buffers[at]]) + ")";
  }
  if (buffers.size() > kMostListed) text += " and " + group_digits(std::ssize(buffers) - kMostListed) + " more";
  return text;
}

std::string shortness(const Problem& problem, const Shortfall& shortfall) {
  std::string text;
  if (shortfall.pool == Shortfall::kAllPools) {
    text = "all pools together: ";
  } else if (!problem.pools.empty()) {
    text = "pool '" + problem.pools[shortfall.pool].name + "': ";
  }
  const bool exact = shortfall.enough == shortfall.needed;
  const std::string at_least = exact ? "" : "at least ";
  if (shortfall.short_by() > 0) text += "by " + at_least + bytes(shortfall.short_by()) + "; ";
  text += "needs " + at_least + bytes(shortfall.needed) + " and has " + group_digits(shortfall.capacity);
  if (shortfall.enough && !exact) text += "; " + group_digits(*shortfall.enough) + " would do";
  return text;
}

std::string busiest_moment(const Problem& problem, const Shortfall& shortfall) {
  const std::string when = shortfall.running ? "operator '" + problem.graph.name_of(*shortfall.running) + "'"
                                             : "time " + std::to_string(shortfall.time);
  return when + (problem.has_clocks() ? " by the clocks' sums" : "") + ", with " + bytes(shortfall.load) + " live" +
         (shortfall.reserved > 0 ? " and " + group_digits(shortfall.reserved) + " reserved" : "");
}

std::string amount(const Problem& problem, Bytes size, Cost cost) {
  return bytes(size) + (problem.spill_cost.empty() ? "" : " at a cost of " + group_digits(cost));
}

std::string least_spill(const Problem& problem, const Explanation& explanation) {
  return listed(problem, explanation.spill) + ", and the rest fits; that is " +
         amount(problem, explanation.spill_bytes, explanation.spill_cost) +
         (explanation.spill_is_least ? ", the least possible" : "");
}

std::string fewest_buffers(const Problem& problem, const Explanation& explanation) {
  const auto count = std::ssize(explanation.fewest);
  return listed(problem, explanation.fewest) + " would do instead; that is " + group_digits(count) +
         (count == 1 ? " buffer" : " buffers") + (explanation.fewest_is_least ? ", the fewest possible," : "") +
         " with " + amount(problem, explanation.fewest_bytes, explanation.fewest_cost);
}

}  // namespace

std::vector<ExplanationLine> describe(const Problem& problem, const Explanation& explanation) {
  std::vector<ExplanationLine> lines;
  for (const Shortfall& shortfall : explanation.shortfalls) {
    lines.push_back({shortfall.short_by() > 0 ? "short" : "room", shortness(problem, shortfall)});
    if (shortfall.live.empty()) continue;
    lines.push_back({"busiest", busiest_moment(problem, shortfall)});
    lines.push_back({"live", listed(problem, shortfall.live), shortfall.live});
  }
  if (!explanation.conflict.empty()) {
    lines.push_back({"conflict",
                     listed(problem, explanation.conflict) + " cannot fit together; " +
                         (explanation.conflict_is_irreducible ? "without any one of them, the others can"
                                                              : "a limit ended the search for fewer"),
                     explanation.conflict});
  }
  if (!explanation.spill.empty()) lines.push_back({"spill", least_spill(problem, explanation), explanation.spill});
  if (!explanation.fewest.empty()) {
    lines.push_back({"fewest", fewest_buffers(problem, explanation), explanation.fewest});
  }
  if (explanation.reordered_peak) {
    lines.push_back({"reorder", "--reorder makes it fit: another order of the operators has a peak of " +
                                    bytes(*explanation.reordered_peak)});
  }
  if (explanation.over_capacity) {
    lines.push_back({"over", "the best placement has a peak of " + bytes(explanation.over_capacity->peak) +
                                 ", and is not a valid plan"});
  }
  return lines;
}

}  // namespace snugfit

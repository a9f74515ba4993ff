// What the C and Python interfaces do for their callers that C++ leaves to its own.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "api/explanation_text.h"

namespace snugfit {

[[nodiscard]] inline Term require_term(std::string_view name) {
  if (const auto term = term_named(name)) return *term;
  throw std::invalid_argument("'" + std::string(name) + "' is not a term of the objective");
}

[[nodiscard]] inline bool& require_rule(Rules& rules, std::string_view name, const char* kind) {
  const auto* const rule = std::ranges::find(kRuleSwitches, name, &RuleSwitch::name);
  if (rule == kRuleSwitches.end()) throw std::invalid_argument("'" + std::string(name) + "' is not " + kind);
  return rules.*rule->enabled;
}

// Callers may give gaps in any order.
inline void sort_gaps(Problem& problem) {
  std::ranges::stable_sort(problem.gaps, {}, [](const Gap& gap) { return std::pair(gap.buffer, gap.lower); });
}

// A label and a sentence a line.
[[nodiscard]] inline std::string text_of(const Problem& problem, const Explanation& explanation) {
  std::string text = explanation.contradiction.text;
  for (const ExplanationLine& line : describe(problem, explanation)) {
    text += (text.empty() ? "" : "\n") + std::string(line.label) + ": " + line.sentence;
  }
  return text;
}

}  // namespace snugfit

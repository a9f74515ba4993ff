// The switches of the solver. Turning one off changes the effort and the plan, never the truth of a verdict.
#pragma once

#include <array>
#include <string_view>

namespace snugfit {

struct Rules {
  bool spatial_bounds = true;
  bool dominance = true;
  bool symmetry = true;
  bool decomposition = true;
  bool memory = true;
  bool static_ordering = true;
  bool dynamic_ordering = true;
  bool restarts = true;
  bool heuristics = true;
  bool constructors = true;
  bool crux = true;
  bool skeleton = true;
  bool windows = true;
  bool ejection = true;
  bool ladder = true;
  bool subtrees = true;
  bool cdcl = true;
};

struct RuleSwitch {
  std::string_view name;
  bool Rules::*enabled;
  std::string_view reason;
};

// The one table behind the command line and the tests. The rules come first, and then the methods by their names in
// SearchStats.
inline constexpr std::array kRuleSwitches{
    RuleSwitch{"spatial-bounds", &Rules::spatial_bounds,
               "Buffers that cannot start below a height must fit between it and the capacity"},
    RuleSwitch{"dominance", &Rules::dominance, "Never leave a hole that a waiting buffer would fit in"},
    RuleSwitch{"symmetry", &Rules::symmetry, "Buffers with one lifetime stack in one order"},
    RuleSwitch{"decomposition", &Rules::decomposition, "Solve apart the stretches of time that no buffer joins"},
    RuleSwitch{"memory", &Rules::memory, "Never search again a part that has been refuted"},
    RuleSwitch{"static-ordering", &Rules::static_ordering, "Try long-lived and large buffers first"},
    RuleSwitch{"dynamic-ordering", &Rules::dynamic_ordering, "Branch where options are few and failures many"},
    RuleSwitch{"restarts", &Rules::restarts, "Start again often, keeping what the failures taught"},
    RuleSwitch{"heuristics", &Rules::heuristics, "Construct and repair plans as well as searching exactly"},
    RuleSwitch{"constructors", &Rules::constructors, "Try the greedy constructors in several orders"},
    RuleSwitch{"crux", &Rules::crux, "Solve the buffers of the tightest moments first"},
    RuleSwitch{"skeleton", &Rules::skeleton, "Solve the few buffers that hold nearly all the bytes first"},
    RuleSwitch{"windows", &Rules::windows, "Solve windows of time again, exactly"},
    RuleSwitch{"ejection", &Rules::ejection, "Place the buffers that overflow by ejecting others"},
    RuleSwitch{"ladder", &Rules::ladder, "Run restarting exact searches at several capacities"},
    RuleSwitch{"subtrees", &Rules::subtrees, "Share one exhaustive search among workers"},
    RuleSwitch{"cdcl", &Rules::cdcl, "Learn from conflicts which buffers cannot lie in which order"},
};

}  // namespace snugfit

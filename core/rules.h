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
};

struct RuleSwitch {
  std::string_view name;
  bool Rules::*enabled;
  std::string_view reason;
};

// The one table behind the command line and the tests.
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
};

}  // namespace snugfit

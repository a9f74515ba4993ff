// The options that decide a plan. A native file may store them, so that a solve can be replayed.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/options.h"

namespace snugfit {

// The one list of them. Calls `visit` with each one's name, as in JSON and Python, and its field.
void for_each_stored_option(auto& options, auto visit) {
  visit("capacity", options.capacity);
  visit("minimize", options.minimize);
  visit("reorder", options.reorder);
  visit("time_limit", options.time_limit);
  visit("work_limit", options.work_limit);
  visit("seed", options.seed);
  visit("disable", options.rules);
}

// A field as a plain value, or nothing if it has its default.
template <class Value>
[[nodiscard]] std::optional<Value> stored_value(Value value) {
  return value == Value{} ? std::nullopt : std::optional(value);
}
[[nodiscard]] inline std::optional<std::int64_t> stored_value(std::optional<std::int64_t> limit) { return limit; }
[[nodiscard]] inline std::optional<double> stored_value(std::optional<std::chrono::duration<double>> limit) {
  return limit ? std::optional(limit->count()) : std::nullopt;
}
[[nodiscard]] inline std::optional<std::vector<std::string_view>> stored_value(const Rules& rules) {
  std::vector<std::string_view> disabled;
  for (const RuleSwitch& rule : kRuleSwitches) {
    if (!(rules.*rule.enabled)) disabled.push_back(rule.name);
  }
  return stored_value(std::move(disabled));
}

// Calls `visit` with the name and the plain value of each that differs from its default.
void for_each_set_option(const Options& options, auto visit) {
  for_each_stored_option(options, [&](const char* name, const auto& field) {
    if (const auto value = stored_value(field)) visit(name, *value);
  });
}

[[nodiscard]] inline int count_set_options(const Options& options) {
  int count = 0;
  for_each_set_option(options, [&count](const char* /*name*/, const auto& /*value*/) { ++count; });
  return count;
}

}  // namespace snugfit

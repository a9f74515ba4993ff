// The options that decide a plan, which a native file may carry so that a solve can be replayed.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/problem.h"
#include "core/rules.h"

namespace snugfit {

struct StoredOptions {
  std::optional<Bytes> capacity{};
  bool minimize = false;
  std::optional<std::chrono::duration<double>> time_limit{};
  std::optional<std::int64_t> work_limit{};
  std::uint64_t seed = 0;
  Rules rules{};

  template <class Options>
  [[nodiscard]] static StoredOptions of(const Options& options) {
    return {options.capacity, options.minimize, options.time_limit, options.work_limit, options.seed, options.rules};
  }

  // Fills in what `options` leaves at its default. A limit of either kind replaces both.
  template <class Options>
  [[nodiscard]] Options under(Options options) const {
    if (!options.capacity) options.capacity = capacity;
    options.minimize = options.minimize || minimize;
    if (!options.time_limit && !options.work_limit) {
      options.time_limit = time_limit;
      options.work_limit = work_limit;
    }
    if (options.seed == 0) options.seed = seed;
    for (const RuleSwitch& rule : kRuleSwitches) options.rules.*rule.enabled &= rules.*rule.enabled;
    return options;
  }

  [[nodiscard]] std::vector<std::string_view> disabled_rules() const {
    std::vector<std::string_view> names;
    for (const RuleSwitch& rule : kRuleSwitches) {
      if (!(rules.*rule.enabled)) names.push_back(rule.name);
    }
    return names;
  }

  // Anything but the capacity is set.
  [[nodiscard]] bool steers_search() const {
    return minimize || time_limit || work_limit || seed != 0 || !disabled_rules().empty();
  }
};

}  // namespace snugfit

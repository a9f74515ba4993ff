// Where a search spent its work, and what that gained. The same at any thread count.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace snugfit {

struct MethodStats {
  std::string_view name;   // of static storage
  std::int64_t ticks = 0;  // thousandths of a unit of work
  std::int64_t calls = 0;
  std::int64_t gains = 0;  // calls that lowered a peak or raised a bound

  [[nodiscard]] std::int64_t work() const { return ticks / 1000; }
};

struct SearchStats {
  std::vector<MethodStats> methods;  // in order of first use
  std::int64_t hidden_ticks = 0;     // the work that ran beside the longest chain of steps, not on it

  [[nodiscard]] std::int64_t ticks() const {
    std::int64_t all = 0;
    for (const MethodStats& method : methods) all += method.ticks;
    return all;
  }

  // All the work over the work on its longest chain: the most that any number of cores could speed it up.
  [[nodiscard]] double parallelism() const {
    const std::int64_t all = ticks();
    return all > hidden_ticks ? static_cast<double>(all) / static_cast<double>(all - hidden_ticks) : 1;
  }

  void add(const MethodStats& more) {
    auto known = std::ranges::find(methods, more.name, &MethodStats::name);
    if (known == methods.end()) known = methods.insert(known, {more.name});
    known->ticks += more.ticks;
    known->calls += more.calls;
    known->gains += more.gains;
  }

  // For a search that ran after this one.
  void add(const SearchStats& later) {
    for (const MethodStats& method : later.methods) add(method);
    hidden_ticks += later.hidden_ticks;
  }
};

}  // namespace snugfit

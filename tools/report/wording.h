// What the page and the picture say of a plan.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/report/report.h"

namespace snugfit {

struct Figure {
  std::string_view name;
  std::string value;
  std::string detail;  // the exact number, or a definition
  bool is_fault = false;
};

// In the order of Licence.
inline constexpr std::array<std::string_view, kLicenceNames.size()> kLicenceWords{
    "as an alias", "in place", "by may_share", "across arms", "by an exclusion", "though it may not"};

// What matters most comes first.
[[nodiscard]] std::vector<Figure> figures_of(const Report& report, PoolIndex pool);

// When the pool is at its peak, and how much is live then.
[[nodiscard]] std::string peak_sentence(const Report& report, PoolIndex pool);

// What the reader must know so as not to misread the drawing.
[[nodiscard]] std::vector<std::string> notes_of(const Report& report);

}  // namespace snugfit

// A check for a part of a text, whose failure shows only the start of a long one.
#pragma once

#include <gtest/gtest.h>

#include <string_view>

namespace snugfit {

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no " << part << " in " << text.substr(0, 2000);
}

}  // namespace snugfit

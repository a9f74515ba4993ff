// Problems that the tests of the commands share.
#pragma once

#include <string>

namespace snugfit {

// The pin leaves one optimal plan.
inline constexpr const char* kTwoBuffers = "id,lower,upper,size,offset\na,0,2,1024,0\nb,1,3,1024,\n";
inline constexpr const char* kPlanOfTwo = "id,lower,upper,size,offset\na,0,2,1024,0\nb,1,3,1024,1024\n";

// Odd alignments keep the optimum above every cheap bound, so the search on this does not end.
inline std::string endless_problem() {
  std::string text = "id,lower,upper,size,alignment\n";
  for (int row = 1; row <= 400; ++row) {
    text += std::to_string(row);
    for (const int cell : {row % 47, 50 + row % 43, row * 7919 % 100'003, row * 104'729 % 99'991}) {
      text += "," + std::to_string(cell);
    }
    text += "\n";
  }
  return text;
}

}  // namespace snugfit

// What a plan is judged by. An objective is a list of terms, minimised in order.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace snugfit {

using Cost = std::int64_t;

enum class Term : std::uint8_t {
  kOverflow,   // the bytes past each pool's capacity, summed; 0 in a valid plan
  kTotalPeak,  // the sum of the pools' peaks
  kMaxPeak,    // the largest of them
  kReuseCost,  // the penalties paid
  kSpill,      // each buffer's spill cost, times the number of pools that it prefers to its own
  kBankCost,   // named by dsa-solver's format, which gives it no meaning; solve() refuses it
};

inline constexpr std::array<std::string_view, 6> kTermNames{"capacity_overflow", "total_peak", "max_peak",
                                                            "reuse_cost",        "spill",      "bank_cost"};

[[nodiscard]] constexpr std::string_view name_of(Term term) { return kTermNames[static_cast<std::size_t>(term)]; }

[[nodiscard]] constexpr std::optional<Term> term_named(std::string_view name) {
  for (std::size_t term = 0; term < kTermNames.size(); ++term) {
    if (kTermNames[term] == name) return static_cast<Term>(term);
  }
  return std::nullopt;
}

// A number for each term.
class TermValues {
 public:
  [[nodiscard]] Cost& operator[](Term term) { return values_[static_cast<std::size_t>(term)]; }
  [[nodiscard]] Cost operator[](Term term) const { return values_[static_cast<std::size_t>(term)]; }

 private:
  std::array<Cost, kTermNames.size()> values_{};
};

}  // namespace snugfit

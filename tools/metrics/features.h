// What a problem asks of an allocator, beyond lifetimes and sizes.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/problem.h"

namespace snugfit {

// A set of the bits below.
using Features = unsigned;

inline constexpr Features kAlignments = 1 << 0;
inline constexpr Features kGaps = 1 << 1;
inline constexpr Features kPins = 1 << 2;
inline constexpr Features kAliases = 1 << 3;
inline constexpr Features kSeparations = 1 << 4;  // exclusive buffers too
inline constexpr Features kExclusions = 1 << 5;
inline constexpr Features kPenalties = 1 << 6;
inline constexpr Features kPools = 1 << 7;
inline constexpr Features kFlexiblePools = 1 << 8;
inline constexpr Features kReservations = 1 << 9;
inline constexpr Features kBaseAddresses = 1 << 10;
inline constexpr Features kMayShare = 1 << 11;
inline constexpr Features kBranches = 1 << 12;
inline constexpr Features kSpillCosts = 1 << 13;
inline constexpr Features kClocks = 1 << 14;

// In the order of the bits.
inline constexpr std::array<std::string_view, 15> kFeatureNames{
    "alignments",     "gaps",      "pins",     "aliases",        "separations",
    "exclusions",     "penalties", "pools",    "flexible pools", "reserved ranges",
    "base addresses", "may_share", "branches", "spill costs",    "clocks"};

// A graph has those that scheduled() gives it: its `in_place` entries count as may_share, and its streams as clocks.
[[nodiscard]] Features features_of(const Problem& problem);

// "pins, aliases".
[[nodiscard]] std::string list_features(Features features);

}  // namespace snugfit

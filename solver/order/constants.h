// The constants that steer the search for an order.
#pragma once

#include "core/effort.h"

namespace snugfit::tuning {

inline constexpr int kOrderTopParts = 4;
inline constexpr int kOrderCutParts = 8;
inline constexpr Ticks kOrderFreeCuts = 2000000;
inline constexpr int kOrderRoundPasses = 4;
inline constexpr Ticks kOrderPlacingPerBuffer = 2000;
inline constexpr Ticks kOrderFirstPlacing = 200000;
inline constexpr int kOrderVariants = 2;
inline constexpr int kOrderWidestSets = 4096;
inline constexpr int kOrderNarrowestWindow = 32;
inline constexpr int kOrderWindowDoublings = 7;
inline constexpr int kOrderMostWindows = 32;
inline constexpr int kOrderMostAnnealers = 6;
inline constexpr int kOrderSetsWeight = 1;
inline constexpr int kOrderCutPasses = 50;
inline constexpr int kOrderCutAnnealParts = 2;
inline constexpr Ticks kOrderFirstTurn = 100000;
inline constexpr Ticks kOrderLongestTurn = 16000000;
inline constexpr int kOrderMostPools = 8;
inline constexpr Ticks kOrderFirstEffort = 2000000;
inline constexpr Ticks kOrderEffortPerOperator = 20000;
inline constexpr int kOrderOpenCandidates = 4;
inline constexpr int kOrderMostEnumerated = 48;
inline constexpr Ticks kOrderLongestEffort = 1000000000000;

}  // namespace snugfit::tuning

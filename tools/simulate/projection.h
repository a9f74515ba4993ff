// A constrained problem as the plain requests that reach each pool.
#pragma once

#include <span>
#include <vector>

#include "tools/metrics/features.h"

namespace snugfit {

// What a projection forgets.
inline constexpr Features kUnprojected =
    kPins | kSeparations | kExclusions | kPenalties | kReservations | kBaseAddresses | kMayShare | kBranches | kClocks;

// The problem has plain lifetimes. One problem per pool, with only lifetimes, sizes, alignments and names. Each
// unbroken stretch of time in which a buffer or an alias group holds bytes becomes one buffer, as large as all that it
// holds then. `pools` is as for check().
[[nodiscard]] std::vector<Problem> project(const Problem& problem, std::span<const PoolIndex> pools = {});

}  // namespace snugfit

#include "solver/peak/roster.h"

#include <algorithm>
#include <array>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "partition/thin_cuts.h"
#include "solver/lns/ejection_search.h"
#include "solver/lns/window_search.h"
#include "solver/peak/cdcl_search.h"
#include "solver/peak/constructors.h"
#include "solver/peak/crux.h"
#include "solver/peak/ladder.h"
#include "solver/peak/skeleton.h"
#include "solver/peak/subtree_team.h"

namespace snugfit {
namespace {

// The traits of a part. It may have several.
enum Kind : unsigned {
  kAny = 0,
  kSmall = 1 << 0,     // the exact search usually wins within milliseconds
  kQuick = 1 << 1,     // the exact search places every block within a few milliseconds
  kLong = 1 << 2,      // far more blocks than are live at once, so that trouble is local
  kFew = 1 << 3,       // few items
  kSome = 1 << 4,      // more than a few blocks
  kMany = 1 << 5,      // many blocks
  kVeryThin = 1 << 6,  // few blocks are live at once
  kThin = 1 << 7,      // likewise, by a looser threshold
  kConstrained = 1 << 8,
  kInterlocking = 1 << 9,  // shapes with hollows, for which only CDCL is complete
  kSolid = 1 << 10,        // no such shapes
  kSearchable = 1 << 11,   // the exact search's tables fit in memory
  kNoRestarts = 1 << 12,
  kJointed = 1 << 13,  // long, with thin cuts all along, between which windows are puzzles of their own
};

enum class Method { kConstructors, kCrux, kWindows, kEjection, kSkeleton, kSubtrees, kCdcl, kLadder };

// A method gets effort in proportion to `share`. It starts once a rival of equal share would have spent its delay,
// which is in microseconds, plus nanoseconds per block, plus quarters of a dive of the exact search.
struct Row {
  Method method;
  unsigned kinds;
  int share;
  Ticks microseconds, per_block, quarter_dives;
};

// Each method goes by the first of its rows whose kinds the part has, and is left out if there is none.
// clang-format off
constexpr std::array kRoster{
    //  method                 kinds                                   share    delay
    Row{Method::kConstructors, kSmall,                                 2,       0,     0,      0},
    Row{Method::kConstructors, kLong,                                  1,       0,     0,      0},
    Row{Method::kConstructors, kAny,                                   4,       0,     0,      0},
    Row{Method::kCrux,         kLong,                                  1,       0,     4'000,  0},
    Row{Method::kCrux,         kSmall,                                 4,       2'000, 125,    0},
    Row{Method::kCrux,         kAny,                                   4,       0,     125,    0},
    Row{Method::kWindows,      kJointed | kSmall | kSome,              32,      2'000, 4'000,  0},
    Row{Method::kWindows,      kJointed | kSome,                       32,      0,     1'000,  0},
    Row{Method::kWindows,      kSmall | kSome,                         4,       2'000, 4'000,  0},
    Row{Method::kWindows,      kSome,                                  8,       0,     4'000,  0},
    Row{Method::kEjection,     kSmall | kSome,                         16,      4'000, 8'000,  0},
    Row{Method::kEjection,     kJointed | kSome,                       64,      0,     8'000,  1},
    Row{Method::kEjection,     kLong | kSome,                          64,      0,     4'000,  1},
    Row{Method::kEjection,     kSome,                                  64,      0,     8'000,  1},
    Row{Method::kSkeleton,     kMany,                                  1'024,   0,     32'000, 0},
    Row{Method::kSubtrees,     kSearchable | kSolid | kNoRestarts,     2,       0,     0,      0},
    Row{Method::kSubtrees,     kSearchable | kSolid | kSmall,          2,       2'000, 0,      4},
    Row{Method::kSubtrees,     kSearchable | kSolid,                   1,       2'000, 0,      4},
    Row{Method::kCdcl,         kInterlocking | kSmall,                 16,      0,     0,      0},
    Row{Method::kCdcl,         kInterlocking,                          1,       0,     0,      0},
    Row{Method::kCdcl,         kFew | kConstrained,                    32,      50,    0,      0},
    Row{Method::kCdcl,         kFew,                                   16,      50,    0,      0},
    Row{Method::kCdcl,         kVeryThin | kSmall,                     16,      0,     0,      16},
    Row{Method::kCdcl,         kVeryThin | kSearchable,                4,       0,     0,      16},
    Row{Method::kCdcl,         kThin | kSearchable,                    2,       0,     0,      16},
    Row{Method::kCdcl,         kSmall | kConstrained,                  2,       0,     0,      16},
    Row{Method::kLadder,       kSearchable | kNoRestarts,              1,       kSky / kMicrosecond, 0, 0},
    Row{Method::kLadder,       kSmall,                                 16,      0,     0,      1},
    Row{Method::kLadder,       kQuick,                                 4,       0,     0,      1},
    Row{Method::kLadder,       kSearchable,                            2,       0,     0,      8},
};
// clang-format on

struct MethodSwitch {
  std::string_view name;
  bool Rules::*enabled;
  bool heuristic;
};

// By Method.
constexpr std::array kMethods{
    MethodSwitch{"constructors", &Rules::constructors, true},
    MethodSwitch{"crux", &Rules::crux, true},
    MethodSwitch{"windows", &Rules::windows, true},
    MethodSwitch{"ejection", &Rules::ejection, true},
    MethodSwitch{"skeleton", &Rules::skeleton, true},
    MethodSwitch{"subtrees", &Rules::subtrees, false},
    MethodSwitch{"cdcl", &Rules::cdcl, false},
    MethodSwitch{"ladder", &Rules::ladder, false},
};

bool is_jointed(const Instance& instance) {
  const std::vector<Section> cuts = thin_cuts(instance, std::ranges::max(section_loads(instance)));
  return std::ssize(cuts) * tuning::kJointedBlocksPerCut >= instance.size();
}

unsigned kinds_of(const Instance& instance, const Rules& rules, std::int64_t table_size) {
  const Ticks dive = SearchSpace::dive_cost(instance, table_size);
  const Index crowd = mean_crowd(instance);
  Index items = 0;
  instance.for_items([&](Index) { ++items; });
  const bool is_long = instance.size() / crowd >= tuning::kRosterLongCrowds;
  const auto when = [](bool holds, Kind kind) { return holds ? kind : kAny; };
  return when(dive < tuning::kRosterSmallDive, kSmall) | when(dive < tuning::kRosterQuickDive, kQuick) |
         when(is_long, kLong) | when(is_long && is_jointed(instance), kJointed) |
         when(items <= tuning::kRosterFewItems, kFew) | when(instance.size() > tuning::kRosterFewItems, kSome) |
         when(instance.size() > tuning::kRosterManyBlocks, kMany) |
         when(crowd <= tuning::kRosterVeryThinCrowd, kVeryThin) | when(crowd <= tuning::kRosterThinCrowd, kThin) |
         when(!instance.unconstrained(), kConstrained) | (instance.hollow.empty() ? kSolid : kInterlocking) |
         when(SearchSpace::is_affordable(instance, table_size), kSearchable) | when(!rules.restarts, kNoRestarts);
}

}  // namespace

std::vector<Recruit> roster_for(const Instance& instance, DfsContext& context, const Rules& rules, std::uint64_t seed,
                                Accelerator& accelerator) {
  const auto make = [&](Method method) -> std::unique_ptr<Improver> {
    switch (method) {
      case Method::kConstructors:
        return std::make_unique<Constructors>(instance);
      case Method::kCrux:
        return std::make_unique<Crux>(instance, rules, mix(seed, 3));
      case Method::kWindows:
        return std::make_unique<WindowSearch>(instance, rules, mix(seed, 4));
      case Method::kEjection:
        return std::make_unique<EjectionSearch>(instance, mix(seed, 8), accelerator);
      case Method::kSkeleton:
        return std::make_unique<Skeleton>(instance, rules, mix(seed, 7), accelerator);
      case Method::kSubtrees:
        return std::make_unique<SubtreeTeam>(context, rules, mix(seed, 2));
      case Method::kCdcl:
        return std::make_unique<CdclSearch>(instance);
      case Method::kLadder:
        break;
    }
    return std::make_unique<Ladder>(context, rules, mix(seed, 1));
  };
  const std::int64_t table_size = SearchSpace::table_size(instance);
  const Ticks dive = SearchSpace::dive_cost(instance, table_size);
  const unsigned kinds = kinds_of(instance, rules, table_size);
  std::vector<Recruit> roster;
  for (const Row& row : kRoster) {
    const auto [name, enabled, heuristic] = kMethods[static_cast<int>(row.method)];
    if ((row.kinds & ~kinds) != 0 || !(rules.*enabled) || (heuristic && !rules.heuristics)) continue;
    if (!roster.empty() && roster.back().name == name) continue;
    const Ticks delay =
        row.microseconds * kMicrosecond + row.per_block * instance.size() + row.quarter_dives * dive / 4;
    roster.push_back({name, make(row.method), row.share, delay});
  }
  return roster;
}

}  // namespace snugfit

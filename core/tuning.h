// The constants that steer the searches, in one table, after Kissat's options. No plan's validity and no proof rests
// on their values. Sentinels, sizes of arrays and estimates of ticks per operation stay with their code.
//
// In an ordinary build each is a constexpr. In a build with -DSNUGFIT_TUNING=ON each is read from the environment as
// the program starts, kDfsNoise from SNUGFIT_DFS_NOISE and so on, and SNUGFIT_LIST_TUNING=1 lists them all and exits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/effort.h"

namespace snugfit::tuning {

using Long = std::int64_t;
using Size = std::size_t;
inline constexpr Ticks kUs = kMicrosecond;
inline constexpr Ticks kMs = kMillisecond;
inline constexpr Ticks kSec = 1'000 * kMillisecond;

#ifdef SNUGFIT_TUNING
// Both may end the process: the first on a bad setting, the second if the list was asked for.
Long read_setting(const char* constant, Long fallback, Long low, Long high, const char* meaning);
bool finish_reading();
#define SNUGFIT_DEFINE(type, name, value, ...) \
  inline const type name = static_cast<type>(read_setting(#name, value, __VA_ARGS__))
#else
#define SNUGFIT_DEFINE(type, name, value, ...) inline constexpr type name = value
#endif

#define ROW(type, name, value, low, high, meaning)       \
  SNUGFIT_DEFINE(type, name, value, low, high, meaning); \
  static_assert(Long{low} <= Long{value} && Long{value} <= Long{high}, #name " is out of its range")

// The columns: type, name, default, least, greatest, meaning. In a meaning, n is the value. The ranges are such that
// any values can be combined.
// NOLINTBEGIN(readability-identifier-naming): a tuning build keeps the names, though they are not constexpr there
// clang-format off

// The default work limit (solver/budget.cpp)
ROW(Ticks, kDefaultWork,          6 * kSec, 0, 3'600 * kSec, "with no limit given");
ROW(Ticks, kDefaultWorkPerBuffer, 20 * kUs, 0, kMs,          "added to that");
ROW(Size,  kDefaultMostTabled,    200'000,  0, 1 << 30,      "buffers; more get no spill flow or priced ejection");

// Splitting into parts, and the rounds over them (partition/parts.cpp, solver/peak/instance_solver.cpp)
ROW(int,   kMostParts,             256,       1,       65'536,  "that an instance is split into");
ROW(int,   kLeastBlocksPerPart,    32,        1,       65'536,  "smaller parts are joined");
ROW(Ticks, kShortestTurn,          500 * kUs, kUs,     2 * kMs, "of an improver, per slot");
ROW(Ticks, kLongestTurn,           8 * kMs,   2 * kMs, kSec,    "likewise");
ROW(int,   kRoundParts,            16,        1,       1'024,   "a round takes 1/n of the effort so far");
ROW(Ticks, kSerialEffort,          3 * kMs,   kUs,     kSec,    "spent on the caller's thread alone");
ROW(int,   kActiveGapParts,        2,         1,       1'024,   "parts within 1/n of the gap get turns");
ROW(int,   kEffortPerSlotDoubling, 8,         2,       64,      "slots double as effort grows n-fold");
ROW(int,   kMostSlots,             64,        1,       1'024,   "slots stop doubling here");
ROW(Ticks, kWorthSharing,          400 * kUs, 0,       kSec,    "less does not repay waking a thread");

// Sharing effort among improvers (solver/bandit.h, solver/peak/part_solver.cpp)
ROW(int, kBanditMemory,      4,  1, 64,    "turns over which gains and credit fade");
ROW(int, kBanditBoost,       15, 0, 255,   "extra shares for the best recent yield");
ROW(int, kBanditCreditBoost, 7,  0, 255,   "extra shares for making the last improvements");
ROW(int, kBanditHorizon,     4,  1, 64,    "a full boost needs a pace to finish in n times the effort");
ROW(int, kMisplacedHandicap, 64, 1, 4'096, "what a misplaced improver is charged per tick");

// The kinds of part that the roster tells apart (solver/peak/roster.cpp)
ROW(int,   kRosterFewItems,      64,       48,      1'024,   "the most items of a part with few");
ROW(int,   kRosterManyBlocks,    1'000,    1,       1 << 24, "a part with more has many");
ROW(int,   kRosterLongCrowds,    50,       1,       10'000,  "blocks over mean live blocks, in a long part");
ROW(int,   kRosterVeryThinCrowd, 10,       0,       1'000,   "the most mean live blocks of a very thin part");
ROW(int,   kRosterThinCrowd,     20,       0,       1'000,   "and of a thin one; past it, CDCL rarely helps");
ROW(Ticks, kRosterSmallDive,     kMs,      0,       4 * kMs, "a part is small if a dive costs less");
ROW(Ticks, kRosterQuickDive,     10 * kMs, 4 * kMs, kSec,    "and quick if it costs less than this");

// Greedy constructors (cpu/greedy)
ROW(Ticks, kFirstFitEffort,         100 * kMs, kMs, 60 * kSec, "after which first fit gives up");
ROW(Ticks, kFirstFitEffortPerBlock, 30 * kUs,  0,   kMs,       "added to that");
ROW(Ticks, kSkylineEffort,          100 * kMs, kMs, 60 * kSec, "after which the skyline gives up");
ROW(Ticks, kSkylineEffortPerBlock,  12 * kUs,  0,   kMs,       "added to that");
ROW(Ticks, kSkylineGrace,           10 * kMs,  0,   kSec,      "for which a first plan ignores interrupts");
ROW(Ticks, kSkylineGracePerBlock,   kUs,       0,   kMs,       "added to that");

// Depth-first search: restarts and memory (cpu/dfs, solver/peak/dfs_context.h)
ROW(int,   kDfsFailuresPerRestart,   29,        1,       10'000,  "the unit of the Luby sequence");
ROW(int,   kDfsPatiencePerPart,      21,        0,       1'000,   "a part restarts alone for n times those solved");
ROW(Ticks, kNogoodLeastCostPerBlock, 100,       0,       kMs,     "a cheaper refutation is repeated, not stored");
ROW(Size,  kNogoodMostBytes,         16 << 20,  1 << 16, 1 << 30, "past this, the cheapest are forgotten");
ROW(Long,  kDfsLargestTable,         4'000'000, 1 << 20, 1 << 24, "entries; no larger search is started");
ROW(Long,  kDfsBytesPerImprover,     64 << 20,  0,       1 << 30, "limits its workers, though not below two");

// Depth-first search: the order of branches (cpu/dfs/brancher.cpp, cpu/dfs/guide.cpp). Weights and blame are in
// 256ths of a failure. Merit is a logarithm, so a bonus is a factor and a multiplier is a power, in sixteenths.
ROW(int, kDfsSlackParts,       10,  1, 1'000, "slack under 1/n of the load hardly adds to a section's cost");
ROW(int, kDfsWallBonus,        340, 0, 4'096, "for touching a side of the valley");
ROW(int, kDfsLevelBonus,       220, 0, 4'096, "for ending level with that side");
ROW(int, kDfsCeilingBonus,     350, 0, 4'096, "for ending just under an obstacle");
ROW(int, kDfsFollowBonus,      400, 0, 4'096, "for the offset that the followed plan gives the block");
ROW(int, kDfsNoise,            33,  0, 4'096, "the most merit that chance adds");
ROW(int, kDfsExhaustionWeight, 85,  0, 4'096, "added to a section whose branches have all failed");
ROW(int, kDfsNeighbourWeight,  40,  0, 4'096, "added to the sections on either side of a failure");
ROW(int, kDfsBlamePerFailure,  30,  0, 4'096, "added to each block that is open at a failure");
ROW(int, kDfsWeightKept,       185, 0, 256,   "the 256ths of a weight that survive a restart");
ROW(int, kDfsBlameKept,        245, 0, 256,   "the 256ths of blame that survive a restart");
ROW(int, kDfsHeatPower,        8,   0, 12,    "of a section's weight; more would mix the bands of cost");
ROW(int, kDfsBlamePower,       11,  0, 128,   "of a block's blame");
ROW(int, kDfsWidthPower,       18,  0, 128,   "of its width");
ROW(int, kDfsLowSizePower,     9,   0, 128,   "of its size, on even restarts");
ROW(int, kDfsHighSizePower,    13,  0, 128,   "and on odd ones, because neither suits every instance");
ROW(int, kDfsAlignmentPower,   4,   0, 128,   "of its alignment, which leaves it few places to go");
ROW(int, kDfsHintPower,        48,  0, 128,   "of its nearness to its hint");
ROW(int, kDfsHintHalfLife,     2,   1, 1'000, "in restarts: hints that lead to no plan soon only mislead");

// The ladder and the subtree team (solver/peak). A rung is one worker's stay at one capacity.
ROW(int,   kLadderFirstTurnsPerRung, 8,       1,   256,  "the length of the first rungs");
ROW(int,   kLadderTurnsPerRung,      2,       1,   256,  "and of the later ones");
ROW(int,   kLadderDivesPerRung,      4,       1,   256,  "the least length of any");
ROW(int,   kLadderAimAtBound,        4,       0,   16,   "the chance in 16 that a rung is at the bound");
ROW(int,   kLadderAimAtCapacity,     12,      0,   16,   "or at the capacity, while nothing fits");
ROW(int,   kLadderFollowIncumbent,   8,       0,   16,   "that a higher rung follows the incumbent");
ROW(int,   kLadderMostHalvings,      6,       1,   30,   "of the gap, to make a step");
ROW(int,   kLadderSerialDives,       2,       0,   256,  "before a second worker joins");
ROW(Ticks, kLadderSerialEffort,      2 * kMs, kUs, kSec, "and at least this much effort");
ROW(Ticks, kSubtreeRestartGrowth,    8,       1,   256,  "the tree restarts as effort grows n-fold");

// Clause learning (cpu/cdcl, solver/peak/cdcl_search.cpp)
ROW(int,  kCdclActivityMemory,      32,      2,     1'024,   "the conflicts in which activity fades by 1/e");
ROW(int,  kCdclGlueAlwaysKept,      2,       0,     64,      "clauses of this glue or less are never forgotten");
ROW(int,  kCdclMinimisationDepth,   2,       0,     8,       "how many reasons deep minimisation looks");
ROW(int,  kCdclConflictsPerRestart, 100,     1,     1 << 20, "at first; each restart adds one");
ROW(int,  kCdclClausesPerReduction, 1'000,   1,     1 << 20, "learned before half are dropped again");
ROW(int,  kCdclLongestTrail,        1 << 19, 1'024, 1 << 24, "past this, the solver gives up");
ROW(Size, kCdclMostGrids,           5,       1,     64,      "alignments per clique with a stack of their own");
ROW(int,  kCdclMostLinksForPeak,    100'000, 1,     1 << 20, "the largest model of one pool's peak");
ROW(int,  kCdclMostLinksForCost,    10'000,  1,     1 << 20, "and of penalties, or of a choice of pools");

// The crux and the skeleton (solver/peak)
ROW(int,   kNucleusSectionsAround, 4,       0,   1'024,   "heated on each side of an overflow");
ROW(int,   kCruxTightParts,        100,     2,   10'000,  "slack under 1/n of the load is tight");
ROW(int,   kCruxLeftOutParts,      4,       1,   1'024,   "a crux leaves out at least 1/n of the blocks");
ROW(int,   kCruxDivesPerAttempt,   30,      1,   1'024,   "times the fresh starts so far");
ROW(Ticks, kCruxLongestTurn,       4 * kMs, kUs, kSec,    "of its ladder");
ROW(int,   kCruxTriesOnTrust,      3,       0,   10,      "completions before it is judged by its gains");
ROW(int,   kCruxMostFreshStarts,   8,       1,   256,     "after these, a crux too large ends it");
ROW(int,   kCruxNarrowingPerStart, 4,       0,   64,      "widens the random divisor of tight slack");
ROW(int,   kSkeletonAreaParts,     200,     2,   1 << 20, "a skeleton leaves out 1/n of the area");
ROW(int,   kSkeletonFirstParts,    4,       1,   1'024,   "it starts with at most 1/n of the blocks");
ROW(int,   kSkeletonGrownParts,    2,       2,   1'024,   "and may grow to 1/n of them");
ROW(int,   kSkeletonSearchPerFill, 2,       0,   1'024,   "search between completions, over their cost");
ROW(Ticks, kSkeletonTrialPerBlock, 10'000,  0,   kMs,     "its effort before it loses its large share");
ROW(int,   kSkeletonTriesOnTrust,  2,       0,   1'024,   "fruitless ones before it is misplaced");

// Exact search in windows, and the draft that it starts from (solver/lns, partition)
ROW(int,   kWindowFewestBlocks,    32,        4,   48,        "the smallest size of window");
ROW(int,   kWindowMostBlocks,      3'000,     64,  1 << 20,   "every size is below this");
ROW(int,   kWindowGrowth,          3,         2,   16,        "from one size to the next");
ROW(int,   kDivesPerWindow,        8,         1,   1'024,     "the budget of a window's search");
ROW(int,   kMostWindowsPerSlot,    8,         2,   256,       "in one round");
ROW(Size,  kCandidatesPerWindow,   8,         1,   256,       "high blocks looked at to place windows");
ROW(int,   kWindowRoundsPerRetry,  4,         1,   1'024,     "barren rounds that add two tries at the top");
ROW(int,   kWindowMostHalvings,    3,         1,   30,        "of a window's gap, to make a step");
ROW(int,   kWindowProgressParts,   8,         1,   1'024,     "progress takes 1/n off the excess");
ROW(Ticks, kWindowStallToDraft,    40 * kMs,  0,   kSec,      "without progress, before hints are dropped");
ROW(Ticks, kWindowStall,           100 * kMs, 0,   60 * kSec, "without progress, before it is misplaced");
ROW(Ticks, kWindowStallPerBlock,   4'000,     0,   kMs,       "added to that");
ROW(int,   kStretchLeastBlocks,    4'000,     100, 1 << 20,   "in blocks");
ROW(int,   kStretchCrowds,         32,        1,   64,        "or this many times the mean live blocks");
ROW(int,   kJointedBlocksPerCut,   2'000,     1,   1 << 20,   "with thin cuts as close, windows go first");
ROW(int,   kDraftFewestStretches,  4,         2,   1'024,     "a shorter instance is drafted whole");
ROW(int,   kThinCutParts,          16,        1,   1'024,     "at most 1/n of the load crosses a thin cut");
ROW(int,   kThinCutBlocksAround,   250,       1,   1 << 20,   "and no thinner one is this near");

// Ejection: the blocks left out, and the steps of the capacity (solver/lns/reduction.cpp, ejection_search.cpp)
ROW(int, kReductionLongLived,    64,    1, 1 << 20, "sections; a shorter block may be easy");
ROW(int, kReductionSlackPerSize, 8,     1, 1'024,   "it is, with n times its size in slack around it");
ROW(int, kReductionDustParts,    1'000, 1, 1 << 20, "live dust is at most 1/n of the lower bound");
ROW(int, kReductionKeptParts,    2,     1, 1'024,   "a reduction keeps at most 1/n of the blocks");
ROW(int, kReductionStretches,    16,    2, 1 << 20, "an instance as long is completed by stretches");
ROW(int, kEjectionStepParts,     6,     1, 1'024,   "a step closes 1/n of the gap");
ROW(int, kEjectionLastStepParts, 2'000, 1, 1 << 20, "a gap under 1/n of the bound is one step");
ROW(int, kEjectionRoundsPerStep, 8,     0, 1'024,   "before a costly step may be halved");
ROW(int, kEjectionOverflowParts, 8,     1, 1'024,   "blocks left out may add 1/n to the gap");
ROW(int, kEjectionSearchPerFill, 4,     0, 1'024,   "search between completions, over their cost");
ROW(int, kEjectionFillParts,     32,    1, 1'024,   "and at least 1/n of the effort so far");
ROW(int, kEjectionRepairPerFill, 2,     0, 1'024,   "a repair's effort, over the completion's");

// Ejection: the rounds of chains (solver/lns/chain_rounds.cpp, gpu/accelerator.cpp)
ROW(Long,  kChainLifetimesPerWindow, 8,         1,   1'024,     "the least length of a window");
ROW(int,   kChainWindowDoublings,    5,         1,   30,        "it doubles at random, fewer times than this");
ROW(int,   kChainRoundsPerDoubling,  16,        1,   1'024,     "at one capacity, to allow one more");
ROW(int,   kChainRoundParts,         8,         1,   1'024,     "a round takes 1/n of the effort so far");
ROW(Ticks, kChainEffortPerSlot,      250 * kMs, kUs, 60 * kSec, "the effort so far that earns a slot");
ROW(Ticks, kChainMostSlots,          64,        2,   4'096,     "in a round on the CPU");
ROW(Ticks, kChainLongest,            60 * kMs,  kUs, 10 * kSec, "on the CPU");
ROW(Ticks, kChainLeastTicksPerNode,  2'000,     0,   kMs,       "so that it repays loading its window");
ROW(Ticks, kChainLengthOnGpu,        4 * kMs,   kUs, kSec,      "a warp takes far longer than a core");
ROW(int,   kChainSlotsToFillGpu,     2'048,     2,   65'536,    "a GPU pays only through their number");

// Ejection: one chain (gpu/ejection_chain.h, gpu/piece_table.cpp)
ROW(Long, kChainTicksPerFade,     8 * kMs, kUs, kSec,  "at least");
ROW(Long, kChainFadeTicksPerNode, 200,   0,   kMs,     "and at least this per node, since a fade visits all");
ROW(int,  kChainFadeParts,        10,    1,   1'024,   "a fade takes 1/n off what a weight has gained");
ROW(int,  kChainGrowthParts,      4,     1,   65'536,  "ejecting others adds 1/n of the base weight");
ROW(int,  kChainCompoundParts,    96,    1,   1 << 24, "and 1/n of the present weight");
ROW(int,  kChainEjectorDoublings, 1,     0,   6,       "of the price of ejecting one's own ejector");
ROW(int,  kChainFewestBins,       64,    8,   512,     "for an item's candidate offsets");
ROW(int,  kChainBinsPerNeighbour, 2,     0,   64,      "if that makes more");
ROW(Size, kChainScorePerWeight,   1'024, 512, 65'536,  "noise adds up to 63");
ROW(Long, kChainHalvingSlack,     20,    1,   10'000,  "thousandths of the load that halve a section's weight");

// Dovetailing the searches over pools and penalties (solver/dovetail.cpp)
ROW(int, kDovetailGrowth,     4,  2, 16, "from each turn to the next, unless a search has its own");
ROW(int, kDovetailTurnsAhead, 2,  1, 8,  "a turn is stretched unless n of the next length would fit");
ROW(int, kDovetailStretch,    15, 1, 15, "the sixteenths of what is left that it then takes");

// One pool's peak and cost, and several pools in turn (solver/pools/pool_*.cpp, assigned_solver.cpp)
ROW(Size,  kPoolManyBuffers,      500,      0,   1 << 24, "from here on, a pool counts as large");
ROW(int,   kPoolEngineParts,      2,        1,   64,      "the engine's part, if a rival follows");
ROW(Ticks, kBisectionFirstEffort, kMs,      kUs, kSec,    "per capacity, in the first pass");
ROW(int,   kBisectionParts,       2,        1,   64,      "a capacity takes at most 1/n of what is left");
ROW(Ticks, kAvoidProbe,           kMs,      kUs, kSec,    "the first try at avoiding every penalty");
ROW(Ticks, kAvoidProbePerBuffer,  4 * kUs,  0,   kMs,     "added to that");
ROW(int,   kTradeProbeFactor,     16,       1,   256,     "the pair solver's first try, over that");
ROW(int,   kCostProbeParts,       8,        1,   64,      "either takes at most 1/n of what is left");
ROW(int,   kAvoidLargeProbeParts, 2,        1,   64,      "likewise for avoiding, with many buffers");
ROW(int,   kAvoidLastParts,       4,        1,   64,      "likewise for its second and last try");
ROW(int,   kAvoidDearestParts,    2,        1,   64,      "likewise for avoiding only the dearest");
ROW(Ticks, kPoolProbe,            10 * kMs, kUs, kSec,    "settles easy pools; hard ones share the rest");
ROW(int,   kTurnsPerPool,         3,        2,   16,      "the probe, a share, and shares of leftovers");
ROW(int,   kTermParts,            2,        1,   64,      "a term but the last takes 1/n of what is left");

// Mending on a problem's own conflicts (solver/constraints/mend*.cpp)
ROW(Ticks, kMendingFirstEffort,     kMs,       kUs, kSec,    "its first turn");
ROW(Ticks, kMendingEffortPerBuffer, 2 * kUs,   0,   kMs,     "added to that");
ROW(Ticks, kMendFirstFitEffort,     100 * kMs, kMs, kSec,    "a slower first fit is skipped");
ROW(Ticks, kMendFirstFitPerItem,    20 * kUs,  0,   kMs,     "added to that");
ROW(int,   kMendMostMenders,        16,        1,   1'024,   "side by side");
ROW(Long,  kMendMostBytes,          32 << 20,  0,   1 << 30, "limits them, though not below two");
ROW(Long,  kMendMostMeetings,       1 << 30,   0,   1 << 30, "pairs of blocks; more are not mended");
ROW(int,   kMendStepParts,          5,         1,   64,      "a step takes 1/n of the gap");
ROW(int,   kMendLastStepParts,      2'000,     1,   1 << 20, "or all of it, if under 1/n of the goal");
ROW(Ticks, kMendPatience,           200 * kUs, kUs, kSec,    "after which a step is halved");
ROW(int,   kMendPatienceParts,      3,         1,   64,      "and 1/n of the effort so far");
ROW(int,   kMendGrowthParts,        2,         1,   64,      "an ejector gains 1/n of its base and price");
ROW(int,   kMendFadeParts,          3,         1,   64,      "fading takes 1/n of what was gained");
ROW(int,   kMendMovesPerFade,       4,         1,   1'024,   "per item");

// Drafts, restrictions and cliques for one pool's peak (solver/constraints, solver/pools/pool_*.cpp)
ROW(Ticks, kDraftProbe,                50 * kMs, kUs, kSec,    "searched before a draft is made");
ROW(Ticks, kDraftProbePerBlock,        5 * kUs,  0,   kMs,     "added to that");
ROW(Ticks, kDraftLongestProbe,         150 * kMs, kUs, kSec,  "with that");
ROW(int,   kDraftProbeParts,           8,        1,   64,      "and at most 1/n of what is left");
ROW(int,   kDraftParts,                2,        1,   64,      "the draft takes 1/n of what is left");
ROW(int,   kDraftLooseParts,           8,        1,   1'024,   "none if its load is 1/n above the bound");
ROW(Ticks, kRestrictionProbe,          2 * kMs,  kUs, kSec,    "the engine's first turn on a restriction");
ROW(Ticks, kRestrictionProbePerBuffer, 30 * kUs, 0,   kMs,     "added to that");
ROW(int,   kRestrictionWeight,         4,        1,   64,      "its share, against a rival's 1");
ROW(int,   kRestrictionTurns,          4,        1,   16,      "at most");
ROW(Ticks, kCliqueFirstEffort,         2 * kMs,  kUs, kSec,    "for the bound that is there from the start");
ROW(int,   kCliqueFirstLowerings,      4,       0,   64,      "times the cost of lowering, added to that");
ROW(Ticks, kCliqueEffort,              4 * kMs,  kUs, kSec,    "the first turn of a longer search for one");
ROW(int,   kCliqueTurns,               4,        1,   16,      "at most");
ROW(Size,  kDenseSeparations,          1'000,    0,   1 << 24, "more are mended before they are lowered");
ROW(Size,  kDenseSeparationsPerBuffer, 4,        0,   1'024,   "added to that");
ROW(Size,  kMostLoweredSeparations,    50'000,   0,   1 << 24, "more, if dense, are only mended");
ROW(Long,  kBisectionMostMeetings,     50'000,   0,   1 << 24, "pairs of blocks; more are only mended");

// Lowering permissions to share (core/lowering/sharing.cpp, exclusions.cpp)
ROW(Long, kBranchSparePieces,     256,    0, 1 << 22, "that running arms in turn may add");
ROW(Long, kBranchFullSparePieces, 20'000, 0, 1 << 22, "likewise at full fidelity");
ROW(Size, kListedMostBuffers,     200,    0, 4'096,   "whose exempt pairs are listed for a proof");
ROW(Size, kLookalikes,            4,      1, 64,      "tried as overlays, for each buffer of an arm");
ROW(Long, kExclusionShortOverlap, 16,     0, 1 << 22, "the most for one pair of a large problem");

// Choosing pools (solver/pools/flexible_*.cpp, cascade.cpp, joint_search.cpp, enumeration.cpp)
ROW(Ticks, kFlexibleTurn,          kMs,     kUs, kSec,   "the effort of a short turn");
ROW(Ticks, kFlexibleTurnPerBuffer, 2 * kUs, 0,   kMs,    "added to that");
ROW(int,   kFlexibleGrowth,        3,       2,   16,     "from each turn of a search to its next");
ROW(Size,  kFlexibleFewGroups,     64,      0,   256,    "up to here, the choices are enumerated");
ROW(int,   kFlexibleStartParts,    4,       1,   64,     "hinted and preferred pools each take at most 1/n");
ROW(int,   kFlexibleReserveParts,  4,       2,   64,     "1/n is kept for the later terms");
ROW(int,   kFlexibleNearParts,     1'000,   1,   1 << 30, "a spill within 1/n of its bound is nearly proved");
ROW(Ticks, kFlexibleGrace,         50 * kMs, 0,  60 * kSec, "by default it then gets this, or half as much again");
ROW(int,   kCascadeLeastParts,     16,      1,   256,    "a turn needs 1/n of the effort so far");
ROW(int,   kCascadeWeight,         4,       1,   256,    "in the dovetail");
ROW(int,   kJointWeightAmongFew,   16,      1,   256,    "likewise, with few groups");
ROW(int,   kJointWeightAmongMany,  4,       1,   256,    "likewise, with more");
ROW(int,   kEnumerationWeight,     1,       1,   256,    "likewise");
ROW(int,   kCascadeTurnsAmongFew,  4,       1,   64,     "then an incumbent is left to the exact searches");
ROW(int,   kCascadeLaterParts,     2,       1,   64,     "a later turn takes at most 1/n of what is left");
ROW(int,   kCascadeFirstPlanParts, 2,       1,   64,     "a first plan takes 1/n, unless spill leads");
ROW(int,   kCascadeFillParts,      2,       1,   64,     "filling a pool takes 1/n of what is left");
ROW(int,   kCascadeMostHalvings,   4,       1,   30,     "of the largest peak's gap, to make a level");
ROW(int,   kJointEffortFactor,     4,       1,   64,     "turns are n cascade turns among few groups, else 1/n");
ROW(Size,  kJointMostBuffers,      500,     0,   10'000, "a larger problem is left to the cascade");
ROW(int,   kEnumerationLeafParts,  4,       1,   64,     "a leaf takes at most 1/n of what is left");

// Filling one pool (solver/pools/pool_filler.cpp, trimming.cpp, priced_ejection.cpp)
ROW(int,  kFillerChoosingParts,   2,   1, 64,    "choosing takes at most 1/n of a turn");
ROW(int,  kFillerPackingParts,    2,   1, 64,    "packing takes 1/n of the rest");
ROW(int,  kFillerRechoosingParts, 128, 1, 4'096, "a new choice must gain 1/n of what packing loses");
ROW(int,  kFillerMarginParts,     16,  1, 4'096, "up to 1/n of the next pool is left for its packing");
ROW(int,  kTrimRounds,            32,  0, 64,    "then every critical item goes");
ROW(int,  kFillingLongestChain,   32,  1, 1'024, "links in which a group may eject more than its price");
ROW(int,  kFillingDaring,         8,   1, 1'024, "up to n times as much");
ROW(Size, kFillingMostEjected,    32,  1, 4'096, "a move with more waiting is given up");
ROW(int,  kFillingHeatParts,      8,   1, 4'096, "a move may first lose 1/n of the dearest homeless");
ROW(int,  kFillingRoundEffort,    8,   1, 256,   "moves take n times as long as listing who waits");
ROW(int,  kFillingStrangerParts,  4,   1, 4'096, "1/n of them start where the load has no room");

// Choosing by load what to evict (solver/pools/spill_*.cpp, eviction.cpp)
ROW(int,   kChooserRelaxingParts,  3,         1,   64,        "later relaxations take 1/n of the choosing");
ROW(Size,  kSweepExactItems,       2'000,     0,   1 << 20,   "up to here, a sweep has no tolerance");
ROW(int,   kSweepToleranceParts,   512,       1,   1 << 20,   "beyond, 1/n of the capacity, over its states");
ROW(Ticks, kSweepQuickPerItem,     2 * kUs,   0,   kMs,       "the effort of a bound before any search");
ROW(int,   kSweepMostChildren,     64,        2,   4'096,     "of one state at one overflow");
ROW(int,   kSweepStatesPerSet,     16,        1,   256,       "with fewer for each set of large items, one melts");
ROW(int,   kKeystoneRounds,        16,        0,   256,       "of choosing again for the next pool's sake");
ROW(Ticks, kEvictionEffortPerPair, 20 * kUs,  1,   200 * kUs, "the limit, per pair of contested items");
ROW(Ticks, kEvictionMostPartners,  1'000,     1,   4'096,     "the most pairs counted per item");
ROW(Long,  kEvictionHeatParts,     32,        1,   4'096,     "a move may first lose 1/n of a mean price");
ROW(Size,  kEvictionMostVictims,   24,        1,   4'096,     "a move that evicts more is given up");
ROW(Size,  kEvictionMostReturns,   64,        1,   4'096,     "items that are offered the freed room");

// Penalties: sharing effort among the searches of a pair graph (solver/penalties)
ROW(Long,  kPairsAlwaysListed,      50'000,    0,       1 << 18, "whatever the budget");
ROW(Long,  kPairsMostListed,        4'000'000, 1 << 18, 1 << 26, "more are never listed");
ROW(Ticks, kPairLeastEffortPerLink, 700,       100,     kMs,     "to list it and anneal it to any gain");
ROW(Ticks, kPairFirstEffortPerLink, 400,       1,       kMs,     "in the first round");
ROW(int,   kPairOverheadInLinks,    16,        1,       256,     "what a graph costs besides its links");
ROW(int,   kPairFewLinks,           1'500,     0,       1 << 20, "up to here, CDCL may well finish a proof");
ROW(int,   kPairIdleRounds,         1,         0,       64,      "after more without gain, it turns to proving");
ROW(int,   kPairProvingEighths,     7,         1,       7,       "of a turn, for exact search while proving");
ROW(int,   kPairExactEighths,       1,         1,       7,       "and before that");
ROW(int,   kDollsSuitedEighths,     6,         0,       8,       "of that, for Russian dolls with a high bound");
ROW(int,   kDollsEighths,           2,         0,       8,       "and with a low one");
ROW(Ticks, kPairCdclEffortPerLink,  kUs,       0,       kMs,     "less does not repay building the model");
ROW(int,   kPairCdclMostLinks,      100'000,   0,       1 << 20, "in all graphs, at about a kilobyte each");
ROW(int,   kDollsMostNodes,         256,       1,       256,     "they recurse on threads with small stacks");
ROW(Size,  kDollsMostOffsets,       256,       1,       4'096,   "per node");

// Penalties: annealing (solver/penalties/pair_annealing.cpp). Each step raises the weights of broken hard links by
// 1/2^rise, and lowers the others by 1/2^fall.
ROW(Ticks, kAnnealMendingPerLink, 10 * kUs, 0,  kMs,   "a shorter run allows no overlaps");
ROW(int,   kAnnealShortRunHeat,   4,        1,  16,    "its heat, in sixteenths of the usual");
ROW(Ticks, kAnnealWorthTwoRuns,   4 * kMs,  0,  kSec,  "from here on, two run at once");
ROW(int,   kAnnealHot,            256,      64, 1'024, "the first temperature, in 256ths of a penalty");
ROW(int,   kAnnealCold,           32,       1,  64,    "and the last");
ROW(int,   kAnnealStages,         64,       1,  1'024, "of cooling");
ROW(int,   kAnnealCoolingEighths, 7,        1,  8,     "of a run with overlaps; the rest mends them");
ROW(int,   kAnnealBaseDepth,      4,        1,  16,    "what any overlap counts for, in mean depths");
ROW(int,   kAnnealGentleRise,     6,        1,  16,    "as a rule");
ROW(int,   kAnnealGentleFall,     10,       8,  15,    "likewise");
ROW(int,   kAnnealFirmRise,       4,        1,  16,    "while more links are broken than is allowed");
ROW(int,   kAnnealFirmFall,       15,       8,  15,    "likewise");
ROW(int,   kAnnealMendingRise,    3,        1,  16,    "after the last stage");
ROW(int,   kAnnealMendingFall,    15,       8,  15,    "likewise");

// Lowering (core/lowering). An overlap is a section that an excluded pair shares.
ROW(Size, kBoundMostAlignments,         24,      1, 256,     "for which a padded bound is computed");
ROW(Long, kExclusionFullOverlaps,       500'000, 0, 1 << 22, "honoured at full fidelity");
ROW(Long, kExclusionBaseOverlaps,       2'000,   0, 1 << 22, "honoured otherwise");
ROW(int,  kExclusionPiecesPerOverlap,   2,       1, 1'024,   "and one more per this many pieces");
ROW(int,  kExclusionSectionsPerOverlap, 32,      1, 1'024,   "unshared sections that cost as much as one");
ROW(Size, kCliqueFewBuffers,            128,     0, 1'024,   "up to here, mere conflicts join cliques too");
ROW(int,  kCliqueMostRefusals,          32,      1, 1'024,   "neighbours turned away before one is closed");

// The clique bound (core/lowering/clique_bound.cpp), and its search of the graph of conflicts
ROW(Ticks, kBoundEffort,           10 * kMs,  0, kSec,      "the default");
ROW(Ticks, kBoundEffortWithClocks, 200 * kMs, 0, 60 * kSec, "likewise");
ROW(Ticks, kBoundEffortPerBuffer,  2 * kUs,   0, kMs,       "added to those");
ROW(Ticks, kBoundEffortPerEntry,   100,       0, kMs,       "and for each entry of a list of constraints");
ROW(Size,  kBoundHighCeilings,     32,        0, 4'096,     "moments searched after the fullest, before the rest");
ROW(Size,  kConflictMostBuffers,   8'192,     0, 16'384,    "for a search, with separations");
ROW(Size,  kConflictFewClocks,     256,       0, 16'384,    "likewise, with clocks and sharing");
ROW(Ticks, kConflictEffort,        kMs,       0, kSec,      "the most for it");
ROW(Ticks, kConflictEffortPerPair, 20,        0, kUs,       "added to that");

// Choosing an order and placing it (solver/order/reorder.cpp, pool_loads.cpp)
ROW(int,   kOrderDefaultParts,       3,         1,   64,      "by default, 1/n of the work limit is added for it");
ROW(int,   kOrderAheadOfGivenParts,  4,         1,   64,      "1/n of a limit is spent before the given order is placed");
ROW(Ticks, kOrderFirstEffort,        2 * kMs,   kUs, kSec,    "of the search for low loads");
ROW(Ticks, kOrderEffortPerOperator,  12 * kUs,  0,   kMs,     "if that is more");
ROW(Ticks, kOrderFirstPlacing,       200 * kUs, kUs, kSec,    "the effort of placing one order");
ROW(Ticks, kOrderPlacingPerBuffer,   5 * kUs,   0,   kMs,     "added to that");
ROW(int,   kOrderVariants,           4,         1,   64,      "the placings that a turn spends on variants");
ROW(int,   kOrderWalkEvery,          6,         1,   1'024,   "each nth variant starts from the best plan's order");
ROW(int,   kOrderOpenCandidates,     4,         1,   64,      "orders kept for more placing");
ROW(int,   kOrderMostEnumerated,     48,        0,   256,     "operators in a graph whose orders are all tried");
ROW(int,   kOrderMostPools,          8,         1,   256,     "that get a search of their own");

// Lowering one load (solver/order/order_search.cpp, steering.cpp)
ROW(Ticks, kOrderFirstTurn,          100 * kUs, kUs, kMs,     "of a task; each stall adds as much");
ROW(Ticks, kOrderLongestTurn,        16 * kMs,  kMs, kSec,    "likewise");
ROW(int,   kOrderRoundPasses,        4,         0,   64,      "over the graph, added to a round's effort");
ROW(int,   kOrderTopParts,           4,         1,   64,      "windows go to the top 1/n of the gap to the bound");
ROW(int,   kOrderNarrowestWindow,    32,        4,   1'024,   "in steps");
ROW(int,   kOrderWindowDoublings,    7,         1,   12,      "the number of widths");
ROW(int,   kOrderMostWindows,        32,        1,   1'024,   "in a round");
ROW(int,   kOrderMostAnnealers,      6,         1,   64,      "of one window");
ROW(int,   kOrderWidestSets,         4'096,     0,   1 << 20, "steps in a part that is searched exactly");
ROW(Ticks, kOrderFreeCuts,           2 * kMs,   0,   kSec,    "spent on cuts in any case");
ROW(int,   kOrderCutParts,           8,         1,   64,      "and then 1/n of all effort");
ROW(int,   kOrderCutPasses,          50,        1,   1'024,   "over its part, for one cut");
ROW(int,   kOrderLooseningEvery,     4,         1,   64,      "rounds between two flattenings");
ROW(int,   kOrderLooseningWindow,    512,       4,   4'096,   "the narrowest, in steps");
ROW(int,   kOrderLooseningDoublings, 4,         1,   8,       "the number of widths");
ROW(int,   kOrderLevels,             4,         1,   8,       "of the cost, each with half the slack of the last");
ROW(int,   kOrderSlope,              3,         0,   4,       "and 2^n times as steep");
ROW(int,   kOrderDeepestSlack,       1,         0,   16,      "the top is halved n times to give the slack");
ROW(int,   kOrderSlackHalvings,      2,         1,   16,      "or up to n - 1 times more");

// Explaining why nothing fits (api/explain.cpp). Work is in the units of Options::work_limit.
ROW(Long,  kExplainWork,             1'000'000, 0,   1 << 30,   "the default work limit");
ROW(Long,  kExplainWorkPerBuffer,    10,        0,   1'000,     "added to that");
ROW(Long,  kExplainWorkPerSolveWork, 4,         0,   64,        "added per unit that the solve took");
ROW(Ticks, kExplainNegligible,       10 * kMs,  0,   kSec,      "a cheaper step ignores the limits");
ROW(int,   kExplainLoweringsToSpill, 10,        1,   256,       "the least cost of the search for a spill");
ROW(int,   kExplainLoweringsToUncap, 2,         1,   256,       "and of the solve without capacities");
ROW(Ticks, kExplainProbe,            100 * kMs, kUs, 60 * kSec, "the most for each, if no plan is wanted");
ROW(Ticks, kExplainProbePerBuffer,   3 * kUs,   0,   kMs,       "added to that");
ROW(int,   kExplainProbeParts,       3,         1,   64,        "and at most 1/n of what is left");
ROW(int,   kExplainDeletionParts,    8,         1,   64,        "likewise per solve of the deletion filter");
// clang-format on

#undef ROW
#undef SNUGFIT_DEFINE

#ifdef SNUGFIT_TUNING
inline const bool kAllRead = finish_reading();
#endif
// NOLINTEND(readability-identifier-naming)

}  // namespace snugfit::tuning

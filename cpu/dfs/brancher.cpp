#include "cpu/dfs/brancher.h"

#include <algorithm>
#include <array>

#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "cpu/dfs/select.h"

namespace snugfit {
namespace {

// The cost of branching on a section. The bands lie so far apart that no heat moves a section from one to another.
constexpr Score kFoundation = -24'000;   // one block can go to the bottom of the whole part
constexpr Score kEmptyValley = -16'000;  // no candidate, so the whole valley is a hole
constexpr Score kForced = -8'000;        // one branch
constexpr Score kMostChoice = 6'000;     // the top of the band for several branches
constexpr Score kTied = 12'000;          // an item released in the valley also has blocks elsewhere
constexpr Score kNoValley = 30'000;      // never branched on

constexpr int kSlackBits = 10;  // slack is scaled so that the largest load has this many bits

constexpr auto kSmallLogs = [] {
  std::array<Score, 1 << kSlackBits> logs{};
  for (std::size_t value = 1; value < logs.size(); ++value)
    logs[value] = static_cast<Score>(log_of(static_cast<int>(value)));
  return logs;
}();

int small_log(Height value) { return kSmallLogs[std::min<Height>(value, kSmallLogs.size() - 1)]; }

}  // namespace

Brancher::Brancher(const SearchSpace& space, const Rules& rules, const PartialPlan& plan)
    : space_(space),
      instance_(space.instance),
      plan_(plan),
      rules_(rules),
      free_standing_(instance_.unconstrained() && instance_.head.empty()),
      slack_shift_(
          std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(space.largest_load))) - kSlackBits)),
      slack_unit_((space.largest_load >> slack_shift_) / tuning::kDfsSlackParts + 1),
      cost_(instance_.sections),
      saved_ranges_(2 * instance_.blocks.size()),
      saved_costs_(4 * space.covering.values.size()),
      net_starts_(instance_.sections + 1) {}

SectionRange Brancher::plateau_around(Section section) const {
  SectionRange plateau{section, section + 1};
  while (level_with_previous(plateau.first)) --plateau.first;
  while (level_with_previous(plateau.last)) ++plateau.last;
  return plateau;
}

Height Brancher::lower_neighbour(SectionRange plateau) const {
  return std::min(plan_.joined(plateau.first) ? plan_.floor(plateau.first - 1) : kSky,
                  plan_.joined(plateau.last) ? plan_.floor(plateau.last) : kSky);
}

Section Brancher::update() {
  SectionRange range = plan_.changed();
  if (plan_.joined(range.first)) {
    for (--range.first; level_with_previous(range.first);) --range.first;
  }
  if (plan_.joined(range.last)) {
    for (++range.last; level_with_previous(range.last);) ++range.last;
  }
  ticks_ += range.last - range.first;
  saved_ranges_.push(range);
  const Section width = range.last - range.first;
  saved_costs_.keep_until(std::copy_n(cost_.begin() + range.first, width, saved_costs_.room_for(width)));
  std::fill(cost_.begin() + range.first, cost_.begin() + range.last, kNoValley);

  for (SectionRange plateau{range.first, range.first}; plateau.last < range.last;) {
    for (plateau.first = plateau.last++; level_with_previous(plateau.last);) ++plateau.last;
    if (plan_.floor(plateau.first) >= lower_neighbour(plateau)) continue;
    if (const Section stuck = rate(plateau); stuck != kNone) return stuck;
  }
  return kNone;
}

void Brancher::undo(std::size_t mark) {
  saved_ranges_.unwind(mark, [&](const SectionRange& range) {
    const std::size_t begin = saved_costs_.size() - (range.last - range.first);
    std::copy_n(&saved_costs_[begin], range.last - range.first, cost_.begin() + range.first);
    saved_costs_.truncate(begin);
  });
}

// A block that spans a whole part with a level floor can go to the bottom of any plan, the rest moving up past it.
Index Brancher::foundation(SectionRange valley) const {
  if (plan_.joined(valley.first) || plan_.joined(valley.last)) return kNone;
  if (!rules_.dominance || !instance_.unconstrained()) return kNone;
  // Blocks are sorted widest first, so only the first open one can span the part. It is also first in symmetry's order.
  Index block = space_.first_block[valley.first];
  while (!plan_.open(block)) ++block;
  const bool level = plan_.levels(block).release == plan_.floor(valley.first);
  return level && instance_.blocks[block].last == valley.last ? block : kNone;
}

// Counts the branches in each section of the valley. Few branches and little slack make a section cheap to branch on.
Section Brancher::rate(SectionRange valley) {
  if (foundation(valley) != kNone) {
    cost_[valley.first] = kFoundation;
    return kNone;
  }
  const Height floor = plan_.floor(valley.first);
  const Index begin = space_.first_block[valley.first];
  const Index end = space_.first_block[valley.last];
  Height wall = lower_neighbour(valley);
  bool tied = false;
  for (Index block = begin; block < end && !free_standing_; ++block) {
    const Height release = plan_.levels(block).release;
    wall = std::min(wall, release == floor ? kSky : release);
    tied |= release == floor && instance_.sibling_of(block) != block;
  }

  int* const net_starts = net_starts_.data();
  std::fill(net_starts + valley.first, net_starts + valley.last + 1, 0);
  int candidates = 0;
  Height least_hole_top = wall;
  for_each_where(
      begin, end, [&](Index block) { return plan_.levels(block).support == floor; },
      [&](Index block) {
        if (plan_.levels(block).release != floor || !is_candidate(block, floor)) return;
        const auto [first, last, size] = instance_.blocks[block];
        ++candidates;
        ++net_starts[first];
        --net_starts[last];
        least_hole_top = std::min(least_hole_top, floor + size);
      });
  ticks_ += 10 + end - begin + Ticks{2} * (valley.last - valley.first) + Ticks{3} * candidates;

  const int base = (tied ? kTied : 0) - small_log(slack_unit_);
  const Score forced = candidates == 0 ? kEmptyValley : kForced;
  const int shift = slack_shift_;
  const Height slack_base = (slack_unit_ << shift) - floor;
  int covering = 0;
  for (Section x = valley.first; x < valley.last; ++x) {
    covering += net_starts[x];
    const int branches = covering + static_cast<int>(tied || least_hole_top <= plan_.room(x));
    if (branches == 0) return x;
    const int choice = base + small_log(branches) + small_log((slack_base + plan_.room(x)) >> shift);
    cost_[x] = branches == 1 && !tied ? forced : static_cast<Score>(choice);
  }
  return kNone;
}

Section Brancher::most_urgent(SectionRange part, const Guide& guide) {
  const Score* const heat = guide.heat();
  const Score* const cost = cost_.data();
  ticks_ += (part.last - part.first) / 4;
  const auto urgency = [&](Section x) { return static_cast<Score>(cost[x] - heat[x]); };
  Score best = kNoValley;
  for (Section x = part.first; x < part.last; ++x) best = std::min(best, urgency(x));
  Section chosen = part.first;
  if (best <= kMostChoice) {
    if (!rules_.dynamic_ordering) best = kMostChoice;
    while (urgency(chosen) > best) ++chosen;
    return chosen;
  }
  // Only at the part's lowest floor can an item be placed without giving up space under its other blocks.
  ticks_ += part.last - part.first;
  for (Section x = part.first; x < part.last; ++x) {
    if (std::pair(plan_.floor(x), urgency(x)) < std::pair(plan_.floor(chosen), urgency(chosen))) chosen = x;
  }
  return chosen;
}

// If nothing starts at a section's floor, the lowest block there rests on a chain of blocks that leads down to a
// candidate elsewhere in the valley, or to a block released above the floor. Through an item's other blocks, the chain
// can lead anywhere in the part.
bool Brancher::measure_hole(DfsBranch& hole, SectionRange part) {
  const Section section = hole.sections.first;
  const Height floor = plan_.floor(section);
  const bool tied = cost_[section] > kMostChoice;
  const SectionRange reach = tied ? part : plateau_around(section);
  const Index begin = space_.first_block[reach.first];
  const Index end = space_.first_block[reach.last];
  ticks_ += 10 + Ticks{2} * (end - begin);
  hole.height = tied ? kSky : lower_neighbour(reach);
  for (Index block = begin; block < end; ++block) {
    const Height release = plan_.levels(block).release;
    if (release > floor) {
      hole.height = std::min(hole.height, release);
    } else if (is_candidate(block, floor) && !instance_.blocks[block].covers(section)) {
      hole.height = std::min(hole.height, floor + instance_.blocks[block].size);
    }
  }
  if (hole.height > plan_.room(section)) hole.height = 0;
  return hole.height != 0;
}

// Rewards touching a side of the valley, and more so ending level with it; and leaving no hole under an obstacle.
int Brancher::snugness(Index block, Height floor) const {
  const auto [first, last, size] = instance_.blocks[block];
  const auto side = [&, top = floor + size](Section boundary, Section beyond) {
    const Height height = plan_.joined(boundary) ? plan_.floor(beyond) : kSky;
    return (height != floor ? tuning::kDfsWallBonus : 0) + (height == top ? tuning::kDfsLevelBonus : 0);
  };
  const bool reaches_an_obstacle =
      !instance_.obstacles.empty() &&
      std::ranges::count(space_.obstacles.barred[block], floor + 1, &AddressRange::low) > 0;
  return side(first, first - 1) + side(last, last) + (reaches_an_obstacle ? tuning::kDfsCeilingBonus : 0);
}

Section Brancher::list_branches(SectionRange part, const Guide& guide, std::vector<DfsBranch>& branches) {
  const Section section = most_urgent(part, guide);
  const Score cost = cost_[section];
  if (cost == kFoundation) {
    branches.push_back({.block = foundation(plateau_around(section))});
    return section;
  }
  if (cost == kEmptyValley) {
    branches.push_back({.sections = plateau_around(section)});
    return section;
  }
  const Height floor = plan_.floor(section);
  const std::span<const Index> covering = space_.covering[section];
  const std::ptrdiff_t begin = std::ssize(branches);
  for_each_where(
      0, static_cast<Index>(covering.size()), [&](Index at) { return plan_.levels(covering[at]).release == floor; },
      [&](Index at) {
        const Index block = covering[at];
        if (is_candidate(block, floor))
          branches.push_back({.block = block, .merit = guide.merit(block, floor) + snugness(block, floor)});
      });
  ticks_ += std::ssize(covering) + 15 * (std::ssize(branches) - begin);

  if (floor < plan_.room(section)) branches.push_back({.merit = -1, .sections = {section, section + 1}});
  return section;
}

}  // namespace snugfit

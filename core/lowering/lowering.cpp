#include "core/lowering/lowering.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <numeric>
#include <utility>

#include "core/lowering/group_shapes.h"
#include "core/lowering/instance_form.h"
#include "core/lowering/pinned.h"
#include "core/lowering/sections.h"
#include "core/util/merge_touching.h"

namespace snugfit {
namespace {

// The largest step to whose multiples the offsets of any plan can be lowered, with the plan still valid and no more
// costly.
Bytes common_unit(const Problem& problem, const Anchors& anchors) {
  Bytes unit = 0;
  const auto include = [&](Bytes bytes) {
    if (unit != 1 && bytes > 0 && (unit == 0 || bytes % unit != 0)) unit = std::gcd(unit, bytes);
  };
  for (const auto* column : {&problem.size, &anchors.pin, &anchors.hint, &anchors.phase}) {
    std::ranges::for_each(*column, include);
  }
  for (const Gap& gap : problem.gaps) {
    include(gap.low);
    include(gap.high);
  }
  for (const ByteRange& range : problem.pool(0).reserved) {
    include(range.begin);
    include(range.end);
  }
  for (const Alias& alias : problem.aliases) include(alias.displacement);
  for (const MayShare& share : problem.may_share) include(share.distance);
  // An alignment that divides the unit holds by itself, until another alignment makes the unit smaller.
  for (Bytes before = 0; unit != before;) {
    before = unit;
    for (const Bytes alignment : anchors.alignment) {
      if (unit % alignment != 0) include(alignment);
    }
  }
  return std::max<Bytes>(unit, 1);
}

// `a` and `b` lead pinned groups, or one of them is kNone, for a reserved range.
Contradiction describe_clash(const Problem& problem, const AliasGroups& groups, Index a, Index b) {
  const auto pinned_member = [&](Index leader) {
    std::size_t member = leader;
    while (groups.leader_of(member) != leader || problem.pin[member] == kNoOffset) ++member;
    return member;
  };
  const std::string with_aliases = problem.aliases.empty() ? "" : ", aliases included";
  if (std::min(a, b) == kNone) {
    const std::size_t buffer = pinned_member(std::max(a, b));
    return {"the pinned buffer " + problem.quoted_name_of(buffer) + " overlaps a reserved range" + with_aliases,
            {buffer}};
  }
  Contradiction clash = contradiction_between(problem, pinned_member(a), pinned_member(b), "overlap" + with_aliases);
  clash.text.insert(0, "the pinned ");
  return clash;
}

void link_siblings(Lowered& lowered, std::size_t buffers) {
  std::vector<Index> latest(buffers, kNone);
  std::vector<Index> ring(lowered.buffer_of.size());
  bool linked = false;
  for (Index b = 0; b < lowered.instance.size(); ++b) {
    const Index previous = std::exchange(latest[lowered.buffer_of[b]], b);
    ring[b] = previous == kNone ? b : std::exchange(ring[previous], b);
    linked = linked || previous != kNone;
  }
  if (linked) lowered.instance.sibling = std::move(ring);
}

void sort_out_penalties(const Problem& problem, const Pieces& lifetimes, Lowered& lowered) {
  if (problem.penalties.empty()) return;
  const AliasGroups& groups = lowered.groups;
  const Meetings meetings(problem, lifetimes, false);
  const Permissions permissions(problem);
  const auto pinned = [&](std::size_t buffer) { return lowered.anchors.pin_of(groups.leader_of(buffer)) != kNoOffset; };
  for (const auto [a, b, cost] : problem.penalties) {
    if (cost == 0 || problem.size[a] == 0 || problem.size[b] == 0 || groups.leader_of(a) == groups.leader_of(b) ||
        (meetings.meet(a, b) && !permissions.exempts(a, b))) {
      continue;
    }
    if (!pinned(a) || !pinned(b)) {
      lowered.penalties.push_back({a, b, cost});
      continue;
    }
    const Bytes rise = lowest_end(problem, lowered, a) - lowest_end(problem, lowered, b);
    if (rise < problem.size[a] && -rise < problem.size[b]) lowered.unavoidable_cost += cost;
  }
  std::ranges::stable_sort(lowered.penalties, std::greater(), &Penalty::cost);
}

// Returns the leader behind each obstacle.
std::vector<Index> fill_instance(const Problem& problem, const Pieces& pieces, Lowered& lowered) {
  const Anchors& anchors = lowered.anchors;
  const auto in_units = [unit = lowered.unit](Bytes bytes) { return unit == 1 ? bytes : bytes / unit; };
  Instance& instance = lowered.instance;
  instance.sections = pieces.sections;
  instance.blocks.reserve(pieces.blocks.size());
  lowered.buffer_of.reserve(pieces.blocks.size());
  for (const auto [begin, end] : merge_ranges(problem.pool(0).reserved)) {
    if (pieces.sections > 0) instance.obstacles.push_back({0, pieces.sections, in_units(begin), in_units(end)});
  }
  std::vector<Index> pinned(instance.obstacles.size(), kNone);
  for (const Index piece : instance_order(pieces.blocks, pieces.sections)) {
    const Index leader = pieces.buffer[piece];
    const auto [first, last, size] = pieces.blocks[piece];
    const Bytes hollow = pieces.hollow_of(piece);
    if (const Bytes pin = anchors.pin_of(leader); pin != kNoOffset) {
      instance.obstacles.push_back({first, last, in_units(pin + hollow), in_units(pin + size)});
      pinned.push_back(leader);
      continue;
    }
    instance.blocks.push_back({first, last, in_units(size)});
    lowered.buffer_of.push_back(leader);
    if (!pieces.hollow.empty()) instance.hollow.push_back(in_units(hollow));
    if (!anchors.alignment.empty())
      instance.alignment.push_back(std::max<Height>(1, in_units(anchors.alignment[leader])));
    if (!anchors.phase.empty()) instance.phase.push_back(in_units(anchors.phase[leader]));
    if (!anchors.hint.empty()) instance.hint.push_back(anchors.hint[leader] < 0 ? -1 : in_units(anchors.hint[leader]));
  }
  instance.drop_idle_columns();
  return pinned;
}

// `pinned` has the leader behind each obstacle.
void settle_clashes(const Problem& problem, const std::vector<Index>& pinned, Lowered& lowered) {
  std::vector<Obstacle>& obstacles = lowered.instance.obstacles;
  const auto overlap = find_clash(obstacles);
  if (!overlap) return;
  const auto clash = lowered.unused.any ? true_clash(problem, lowered.groups, lowered.anchors)
                                        : std::pair(pinned[overlap->first], pinned[overlap->second]);
  if (clash) {
    lowered.contradiction = describe_clash(problem, lowered.groups, clash->first, clash->second);
  } else {
    obstacles = disjoint(std::move(obstacles));
  }
}

std::vector<BufferPair> pinned_separations(const Problem& problem, const Lowered& lowered) {
  const auto pinned = [&](std::size_t buffer) {
    return lowered.anchors.pin_of(lowered.groups.leader_of(buffer)) != kNoOffset;
  };
  std::vector<BufferPair> pairs;
  if (lowered.anchors.pin.empty()) return pairs;
  std::ranges::copy_if(problem.separations, std::back_inserter(pairs),
                       [&](BufferPair pair) { return pinned(pair.first) && pinned(pair.second); });
  return pairs;
}

std::vector<Restraint> restraints_of(const Problem& problem, const AliasGroups& groups, const Pieces& lifetimes) {
  std::vector<Restraint> restraints;
  const Permissions permissions(problem);
  const Lists<Index> pieces_of = pieces_by_buffer(problem.buffers(), lifetimes);
  for (const MayShare& share : problem.may_share) {
    const std::size_t a = share.buffer;
    const std::size_t b = share.other;
    if (groups.leader_of(a) == groups.leader_of(b) || permissions.exempts(a, b)) continue;
    for (const Index ours : pieces_of[a]) {
      for (const Index theirs : pieces_of[b]) {
        if (!lifetimes.meet(ours, theirs)) continue;
        permissions.for_forbidden(a, b, lifetimes.overlapping(ours, theirs), [&](Distances forbidden) {
          restraints.push_back({a, b, forbidden});
        });
      }
    }
  }
  return restraints;
}

Bytes fixed_peak_of(const Problem& problem, const Lowered& lowered) {
  Bytes peak = 0;
  for (const ByteRange& range : problem.pool(0).reserved) peak = std::max(peak, range.end);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    peak = std::max(peak, lowest_end(problem, lowered, buffer));
  }
  return peak;
}

}  // namespace

Lowered lower(const Problem& problem, Fidelity fidelity) {
  Lowered lowered;
  lowered.groups = AliasGroups(problem);
  lowered.anchors = anchors_of(problem, lowered.groups);
  lowered.contradiction =
      lowered.groups.contradiction() ? lowered.groups.contradiction() : lowered.anchors.contradiction;
  if (lowered.contradiction) return lowered;

  Pieces pieces = cut_into_pieces(problem);
  sort_out_penalties(problem, pieces, lowered);
  if (fidelity == Fidelity::kForPairs) lowered.restraints = restraints_of(problem, lowered.groups, pieces);
  if (has_permissions(problem)) lowered.unused = use_permissions(problem, fidelity, pieces);
  const Section timed_sections = pieces.sections;
  if (fidelity == Fidelity::kUnseparated) {
    add_timeless_pieces(problem, pinned_separations(problem, lowered), pieces);
  } else {
    add_timeless_pieces(problem, problem.separations, pieces);
  }
  pieces = merge_groups(problem, lowered.groups, std::move(pieces));

  lowered.unit = common_unit(problem, lowered.anchors);
  lowered.load = lowered.unused.any ? 0 : load_of(pieces, timed_sections) / lowered.unit;
  const bool may_fill = is_for_engine(fidelity) && !problem.aliases.empty();
  lowered.tightened = (may_fill && fill_holes(lowered.anchors, pieces)) || lowered.unused.any;
  const std::vector<Index> pinned = fill_instance(problem, pieces, lowered);
  if (problem.gaps.size() + problem.aliases.size() + problem.separations.size() > 0 || has_permissions(problem)) {
    link_siblings(lowered, problem.buffers());
  }
  lowered.fixed_peak = fixed_peak_of(problem, lowered) / lowered.unit;
  settle_clashes(problem, pinned, lowered);
  assert(lowered.contradiction || flaw_of(lowered.instance) == Flaw::kNoFlaw);
  return lowered;
}

Bytes lowest_end(const Problem& problem, const Lowered& lowered, std::size_t buffer) {
  const Bytes lowest = lowered.anchors.lowest_offset(lowered.groups.leader_of(buffer));
  return lowest + lowered.groups.shift_of(buffer) + problem.size[buffer];
}

std::vector<Bytes> lift(const Problem& problem, const Lowered& lowered, std::span<const Height> offsets) {
  std::vector<Bytes> plan(problem.buffers());
  for (Index buffer = 0; buffer < std::ssize(plan); ++buffer) plan[buffer] = lowered.anchors.lowest_offset(buffer);
  for (std::size_t b = 0; b < offsets.size(); ++b) plan[lowered.buffer_of[b]] = offsets[b] * lowered.unit;
  lowered.groups.spread_offsets(plan);
  return plan;
}

Offsets lower_plan(const Lowered& lowered, std::span<const Bytes> plan) {
  Offsets offsets;
  for (const Index leader : lowered.buffer_of) {
    offsets.push_back((plan[leader] - lowered.groups.shift_of(leader)) / lowered.unit);
  }
  return offsets;
}

std::vector<ByteRange> merge_ranges(std::vector<ByteRange> ranges) {
  merge_touching<&ByteRange::begin, &ByteRange::end>(ranges);
  return ranges;
}

}  // namespace snugfit

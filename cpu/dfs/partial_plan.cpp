#include "cpu/dfs/partial_plan.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <numeric>
#include <utility>

#include "cpu/dfs/select.h"

namespace snugfit {
namespace {

std::uint32_t digest_of(Index block) { return static_cast<std::uint32_t>(mix(0, block)); }

}  // namespace

PartialPlan::PartialPlan(const SearchSpace& space, const Rules& rules)
    : space_(space),
      instance_(space.instance),
      blocks_(instance_.blocks.data()),
      rules_(rules),
      levels_(instance_.size()),
      offsets_(instance_.size()),
      room_(instance_.sections),
      witness_(instance_.sections),
      level_trail_(space.covering.values.size()),
      height_trail_(space.covering.values.size()),
      grounded_trail_(2 * space.covering.values.size()),
      steps_(2 * levels_.size()) {}

bool PartialPlan::reset(Height capacity) {
  capacity_ = capacity;
  level_trail_.truncate(0);
  height_trail_.truncate(0);
  grounded_trail_.truncate(0);
  steps_.truncate(0);
  latest_in_group_.assign(instance_.size(), kNone);
  crossing_ = space_.crossing;
  digests_.assign(instance_.sections, 0);
  ticks_ += Ticks{4} * (instance_.size() + instance_.sections);

  Height lowest = kSky;
  for (Index b = 0; b < instance_.size(); ++b) {
    const Height start = space_.lowest_start(b, instance_.head_of(b));
    if (instance_.top_of(b, start) > capacity) return fail(kNone);
    levels_[b] = {start, start};
    digests_[blocks_[b].first] ^= digest_of(b);
    lowest = std::min(lowest, start);
  }
  floor_.assign(instance_.sections, lowest);
  if (!space_.plain) {
    rest_ = space_.load;
    most_padding_.resize(instance_.sections);
  }
  changed_ = {0, instance_.sections};
  for (Section x = 0; x < instance_.sections; ++x) {
    if (!space_.plain) most_padding_[x] = most_padding_in(x, space_.grain - 1);
    room_[x] = space_.plain && rules_.spatial_bounds ? capacity - space_.load[x] : room_in(x);
    if (!settle_floor(x)) return false;
    if (floor_[x] != kSky && floor_[x] > room_[x]) return fail(x);
  }
  return true;
}

bool PartialPlan::place(Index block) {
  const Height offset = levels_[block].release;
  begin_step(block, std::exchange(latest_in_group_[space_.stack_group[block]], block));
  unsettled_ = changed_ = instance_.hull_of(block);
  for (Section x = changed_.first + 1, last = changed_.last; x < last; ++x) --crossing_[x];
  instance_.for_item(block, [&](Index member) {
    level_trail_.push({member, levels_[member]});
    levels_[member] = {kSky, kSky};
    offsets_[member] = offset;
    occupy(member);
  });
  bool fits = true;
  instance_.for_item(block, [&](Index member) {
    const auto [first, last, size] = blocks_[member];
    fits = fits && (space_.plain || settle_rooms(member)) && raise<true>({first, last}, offset, offset + size);
  });
  return fits && settle_floors();
}

bool PartialPlan::leave_hole(SectionRange sections, Height height) {
  begin_step(kNone, kNone);
  unsettled_ = changed_ = sections;
  return raise<false>(sections, kSky, height) && settle_floors();
}

void PartialPlan::undo(std::size_t steps) {
  steps_.unwind(steps, [this](const Step& step) { take_back(step); });
  // Checking every section would cost more than the search, so the effort so far picks one that the last step changed.
  assert(changed_.first == changed_.last || floor_is_exact(changed_.first + ticks_ % (changed_.last - changed_.first)));
}

bool PartialPlan::floor_is_exact(Section section) const {
  Height lowest = kSky;
  for (const Index block : space_.covering[section]) lowest = std::min(lowest, levels_[block].release);
  return floor_[section] == lowest;
}

void PartialPlan::take_back(const Step& step) {
  ticks_ += static_cast<Ticks>(level_trail_.size() - step.levels + grounded_trail_.size() - step.grounded +
                               height_trail_.size() - step.heights);
  Levels* const levels = levels_.data();
  level_trail_.unwind(step.levels, [=](const SavedLevels& saved) { levels[saved.block] = saved.levels; });
  height_trail_.unwind(step.heights, [](const SavedHeight& saved) { *saved.where = saved.value; });
  if (step.block == kNone) return;
  const Height offset = offsets_[step.block];
  grounded_trail_.unwind(step.grounded, [=](Index block) { levels[block] = {offset, offset}; });
  latest_in_group_[space_.stack_group[step.block]] = step.latest_in_group;
  const SectionRange hull = instance_.hull_of(step.block);
  for (Section x = hull.first + 1; x < hull.last; ++x) ++crossing_[x];
  instance_.for_item(step.block, [&](Index member) {
    const auto [first, last, size] = blocks_[member];
    digests_[first] ^= digest_of(member);
    std::fill(floor_.begin() + first, floor_.begin() + last, offset);
    for (Section x = first; x < last; ++x) room_[x] -= size;
  });
}

std::uint32_t PartialPlan::digest(SectionRange part) const {
  return std::reduce(digests_.begin() + part.first, digests_.begin() + part.last, 0U, std::bit_xor());
}

// Moves the floor and the room of the block's sections past it.
void PartialPlan::occupy(Index block) {
  const auto [first, last, size] = blocks_[block];
  ticks_ += last - first;
  digests_[first] ^= digest_of(block);
  std::fill(floor_.begin() + first, floor_.begin() + last, offsets_[block] + size);
  for (Section x = first; x < last; ++x) room_[x] += size;
}

// With padding or obstacles, the room does not simply rise by the block's size, so it is computed again.
bool PartialPlan::settle_rooms(Index block) {
  const auto [first, last, size] = blocks_[block];
  ticks_ += Ticks{4} * (last - first);
  for (Section x = first; x < last; ++x) {
    set(rest_[x], rest_[x] - space_.padded_size(block));
    if (space_.padding(block) == most_padding_[x]) set(most_padding_[x], most_padding_in(x, most_padding_[x]));
    set(room_[x], room_in(x));
    if (offsets_[block] + size > room_[x]) return fail(x);
  }
  return true;
}

Height PartialPlan::most_padding_in(Section section, Height at_most) {
  Height most = 0;
  for (const Index block : space_.covering[section]) {
    if (most == at_most) break;
    ++ticks_;
    if (open(block)) most = std::max(most, space_.padding(block));
  }
  return most;
}

// Treats the open blocks as divisible, and packs them from the capacity downwards, around the obstacles.
Height PartialPlan::room_in(Section section) const {
  if (!rules_.spatial_bounds || rest_[section] == 0) return capacity_;
  Height level = capacity_ + most_padding_[section];
  Height rest = rest_[section];
  if (!instance_.obstacles.empty()) {
    const std::span<const AddressRange> occupied = space_.obstacles.occupied[section];
    for (auto range = occupied.rbegin(); range != occupied.rend() && range->high > level - rest; ++range) {
      if (range->low >= level) continue;
      rest -= std::max<Height>(level - range->high, 0);
      level = range->low;
    }
  }
  return level - rest;
}

// Raises to `height` the release of every open block that meets the sections, and with kSupports its support too.
// `ground` is the offset of the block just placed, or kSky.
template <bool kSupports>
bool PartialPlan::raise(SectionRange sections, Height ground, Height height) {
  const std::span<const Index> entering = space_.covering[sections.first];
  const Index begin = space_.first_block[sections.first + 1];
  const Index end = space_.first_block[sections.last];
  const std::size_t count = entering.size() + (end - begin);
  ticks_ += static_cast<Ticks>(count);
  const std::size_t saved_before = level_trail_.size();
  const std::size_t grounded_before = grounded_trail_.size();

  Levels* const levels = levels_.data();
  SavedLevels* saved = level_trail_.room_for(count);
  Index* grounded = grounded_trail_.room_for(count);
  Height tallest = 0;
  SectionRange unsettled = unsettled_;
  const auto lower = [=](Index block) { return (kSupports ? levels[block].support : levels[block].release) < height; };
  const auto push_up = [&, blocks = blocks_](Index block) {
    const int on_the_ground = static_cast<int>(levels[block].support == ground) & (levels[block].release == ground);
    *saved = {block, levels[block]};
    *grounded = block;
    saved += 1 - on_the_ground;
    grounded += on_the_ground;
    levels[block].release = std::max(levels[block].release, height);
    if (kSupports) levels[block].support = height;
    tallest = std::max(tallest, blocks[block].size);
    unsettled.include(blocks[block].first, blocks[block].last);
  };
  for_each_where(
      0, static_cast<Index>(entering.size()), [&](Index at) { return lower(entering[at]); },
      [&](Index at) { push_up(entering[at]); });
  for_each_where(begin, end, lower, push_up);
  level_trail_.keep_until(saved);
  grounded_trail_.keep_until(grounded);
  const std::size_t saved_end = level_trail_.size();
  ticks_ += 2 * static_cast<Ticks>(saved_end - saved_before + grounded_trail_.size() - grounded_before);
  unsettled_ = unsettled;
  if (instance_.unconstrained()) return height + tallest <= capacity_ || fail(sections.first);

  bool fits = true;
  const auto clear_the_way = [&](Index block) {
    const Height start = space_.lowest_start(block, height);
    instance_.for_item(block, [&](Index member) {
      ticks_ += 4;
      if (member != block) level_trail_.push({member, levels[member]});
      levels[member].release = std::max(levels[member].release, start);
      if (kSupports) levels[member].support = std::max(levels[member].support, start);
      unsettled_.include(blocks_[member].first, blocks_[member].last);
      fits = fits && instance_.top_of(member, start) <= capacity_;
    });
  };
  for (std::size_t at = saved_before; fits && at < saved_end; ++at) clear_the_way(level_trail_[at].block);
  for (std::size_t at = grounded_before; fits && at < grounded_trail_.size(); ++at) clear_the_way(grounded_trail_[at]);
  if (!fits) return fail(sections.first);
  changed_.include(unsettled_.first, unsettled_.last);
  return true;
}

bool PartialPlan::settle_floors() {
  ticks_ += unsettled_.last - unsettled_.first;
  bool fits = true;
  Index latest = witness_[unsettled_.first];
  for_each_where(
      unsettled_.first, unsettled_.last, [&](Section x) { return levels_[witness_[x]].release != floor_[x]; },
      [&](Section x) {
        if (levels_[latest].release == floor_[x] && blocks_[latest].covers(x)) {
          witness_[x] = latest;
        } else if (fits) {
          fits = settle_floor(x);
          latest = witness_[x];
        }
      });
  return fits;
}

bool PartialPlan::settle_floor(Section section) {
  const std::span<const Index> covering = space_.covering[section];
  const Height before = floor_[section];
  const Levels* const levels = levels_.data();
  Height floor = kSky;
  Height lowest_support = kSky;
  for (const Index& block : covering) {
    if (levels[block].release == before) {
      ticks_ += 4 + (&block - covering.data());
      witness_[section] = block;
      return true;
    }
    floor = std::min(floor, levels[block].release);
    lowest_support = std::min(lowest_support, levels[block].support);
  }
  ticks_ += 4 + 2 * std::ssize(covering);
  if (floor != kSky && floor > room_[section]) return fail(section);
  set(floor_[section], floor);
  changed_.include(section, section + 1);
  if (covering.empty()) return true;
  witness_[section] = *std::ranges::find_if(covering, [&](Index block) { return levels[block].release == floor; });
  if (!rules_.dominance || lowest_support == floor) return true;
  const auto dominated = [&](Index block) {
    return levels[block].support + blocks_[block].size <= floor && fits_in_a_hole(block);
  };
  return std::ranges::none_of(covering, dominated) || fail(kNone);
}

// The item could lie at its support, wholly in space that has been given up: a plan with it higher is not canonical.
bool PartialPlan::fits_in_a_hole(Index block) const {
  bool fits = true;
  instance_.for_item(block, [&](Index member) {
    const Height top = levels_[member].support + blocks_[member].size;
    for (Section x = blocks_[member].first; fits && x < blocks_[member].last; ++x) fits = top <= floor_[x];
  });
  return fits;
}

}  // namespace snugfit

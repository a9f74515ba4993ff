// MiniMalloc (Moffitt, ASPLOS 2023): a depth-first search that places buffers in rising order of offset, each as low as
// those before it allow. The engine's own search branches on valleys instead, so no setting of it would be this one.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/lowering/sections.h"
#include "tools/baselines/algorithms.h"

namespace snugfit::baseline {
namespace {

// Each node keeps a list of the open blocks, and the search recurses once for each block.
constexpr Index kMostBlocks = 4000;

using Blocks = std::vector<Index>;

class Search {
 public:
  enum class Outcome { kFound, kNoFit, kStopped };

  Search(const Job& job, const Conflicts& conflicts, Height capacity, Ticks& ticks, Ticks until)
      : job_(job),
        instance_(job.instance),
        conflicts_(conflicts),
        capacity_(capacity),
        ticks_(ticks),
        until_(until),
        lowest_(instance_.size()),
        placed_(instance_.size()),
        rank_(instance_.size()),
        floor_(instance_.sections),
        rest_(section_loads(instance_)),
        covering_(instance_.sections) {
    for (Index b = 0; b < instance_.size(); ++b) {
      lowest_[b] = instance_.align_up(b, 0);
      for (Section x = instance_.blocks[b].first; x < instance_.blocks[b].last; ++x) covering_[x].push_back(b);
    }
  }

  // Tries three static orders in turn, with twice the nodes each time round.
  Offsets run() {
    Blocks all(instance_.size());
    std::iota(all.begin(), all.end(), 0);
    for (;; ++turn_) {
      rank(all);
      nodes_left_ = std::int64_t{2} * instance_.size() << (turn_ / 3);
      const Outcome outcome = solve_parts(all, {0, 0});
      if (outcome == Outcome::kFound) return lowest_;
      if (outcome == Outcome::kNoFit || spent()) return {};
      undo(0);
    }
  }

 private:
  using Key = std::pair<Height, Height>;  // an offset, and a rank

  [[nodiscard]] bool spent() const { return ticks_ >= until_ || job_.options.interrupt.due(); }
  [[nodiscard]] Key key_of(Index block) const { return {lowest_[block], rank_[block]}; }
  void set(Height& cell, Height value) { trail_.emplace_back(&cell, std::exchange(cell, value)); }
  void undo(std::size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) *trail_.back().first = trail_.back().second;
  }

  // By lifetime, area, and the most that is still to be placed in any of the block's sections.
  void rank(std::span<const Index> open) {
    std::vector<std::pair<std::array<double, 3>, Index>> keys;
    for (const Index b : open) {
      const auto [first, last, size] = instance_.blocks[b];
      const double width = -job_.lifetime_of(b);
      const double area = width * static_cast<double>(size);
      const double total = -static_cast<double>(*std::max_element(rest_.begin() + first, rest_.begin() + last));
      const std::array<double, 3> orders[] = {{width, area, total}, {total, area, width}, {total, width, area}};
      keys.emplace_back(orders[turn_ % 3], b);
      ticks_ += 60 + last - first;
    }
    std::ranges::sort(keys);
    for (Height at = 0; at < std::ssize(keys); ++at) set(rank_[keys[at].second], at);
  }

  // Stretches of time that no open block joins are ranked afresh and solved apart. `open` is in the instance's order.
  Outcome solve_parts(std::span<const Index> open, Key after) {
    for (std::size_t first = 0, last = 0; first < open.size(); first = last) {
      SectionRange hull{instance_.blocks[open[first]].first, instance_.blocks[open[first]].last};
      for (; last < open.size() && instance_.blocks[open[last]].first < hull.last; ++last) {
        hull.include(hull.first, instance_.blocks[open[last]].last);
      }
      const std::span<const Index> part = open.subspan(first, last - first);
      const bool split = part.size() < open.size();
      if (split) rank(part);
      const Outcome outcome = solve(part, hull, split ? Key{0, 0} : after);
      if (outcome != Outcome::kFound) return outcome;
    }
    return Outcome::kFound;
  }

  Outcome solve(std::span<const Index> open, SectionRange hull, Key after) {
    if (nodes_left_-- == 0 || spent()) return Outcome::kStopped;
    // A block that starts at or above another's top would leave room for that one below it.
    Height lowest_top = kSky;
    for (const Index b : open) lowest_top = std::min(lowest_top, lowest_[b] + instance_.blocks[b].size);
    Blocks candidates;
    std::ranges::copy_if(open, std::back_inserter(candidates),
                         [&](Index b) { return key_of(b) >= after && lowest_[b] < lowest_top; });
    std::ranges::sort(candidates, {}, [&](Index b) { return key_of(b); });
    ticks_ += 100 + 10 * std::ssize(open);

    for (const Index block : candidates) {
      const std::size_t mark = trail_.size();
      const bool covered = place(block);
      if (fits(hull, lowest_[block])) {
        Blocks rest(open.begin(), open.end());
        std::erase(rest, block);
        if (const Outcome outcome = solve_parts(rest, key_of(block)); outcome != Outcome::kNoFit) return outcome;
      }
      undo(mark);
      if (!covered) break;  // nothing can lie on it, so placing it later gains nothing
    }
    return Outcome::kNoFit;
  }

  // Returns whether any open block meets it.
  bool place(Index block) {
    const Block& shape = instance_.blocks[block];
    const Height top = lowest_[block] + shape.size;
    set(placed_[block], 1);
    SectionRange changed{shape.first, shape.last};
    bool covered = false;
    for (const Index other : conflicts_[block]) {
      covered = covered || placed_[other] == 0;
      if (placed_[other] != 0 || lowest_[other] >= top) continue;
      set(lowest_[other], instance_.align_up(other, top));
      changed.include(instance_.blocks[other].first, instance_.blocks[other].last);
    }
    for (Section x = changed.first; x < changed.last; ++x) {
      Height floor = kSky;
      for (const Index other : covering_[x]) floor = std::min(floor, placed_[other] == 0 ? lowest_[other] : kSky);
      floor = std::max(floor == kSky ? 0 : floor, shape.covers(x) ? top : 0);
      if (floor > floor_[x]) set(floor_[x], floor);
      if (shape.covers(x)) set(rest_[x], rest_[x] - shape.size);
      ticks_ += 5 + std::ssize(covering_[x]);
    }
    return covered;
  }

  // Every open block will start at or above the last one's offset.
  bool fits(SectionRange hull, Height offset) {
    ticks_ += hull.last - hull.first;
    for (Section x = hull.first; x < hull.last; ++x) {
      if (std::max(floor_[x], offset) + rest_[x] > capacity_) return false;
    }
    return true;
  }

  const Job& job_;
  const Instance& instance_;
  const Conflicts& conflicts_;
  Height capacity_;
  Ticks& ticks_;
  Ticks until_;
  std::int64_t nodes_left_ = 0;
  std::int64_t turn_ = 0;
  // By block, and all of one type so that one trail serves. `lowest_` is its offset, or the lowest still open to it.
  std::vector<Height> lowest_, placed_, rank_;
  std::vector<Height> floor_, rest_;  // by section: where its open blocks start, and their sizes
  std::vector<Blocks> covering_;
  std::vector<std::pair<Height*, Height>> trail_;
};

}  // namespace

Offsets minimalloc(const Job& job) {
  if (job.instance.size() > kMostBlocks) throw Unsupported("takes at most " + std::to_string(kMostBlocks) + " buffers");
  const Conflicts conflicts = conflicts_of(job.instance);
  return fit_or_bisect(job, [&](Height capacity, Ticks& ticks, Ticks until) {
    return Search(job, conflicts, capacity, ticks, until).run();
  });
}

}  // namespace snugfit::baseline

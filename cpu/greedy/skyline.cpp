#include "cpu/greedy/skyline.h"

#include <algorithm>
#include <optional>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "cpu/greedy/occupancy.h"
#include "cpu/greedy/orders.h"
#include "cpu/greedy/rank_tree.h"

namespace snugfit {
namespace {

constexpr int kSkylineStepsBetweenPolls = 1024;  // how often the budget and the interrupt are read

// The blocks that an obstacle keeps from the floor, each waiting for the height at which it is clear.
class Waiting {
 public:
  explicit Waiting(Index blocks) : leaves_(blocks), earliest_(2 * static_cast<std::size_t>(blocks), kSky) {}

  void set(Index block, Height height) {
    Index node = leaves_ + block;
    earliest_[node] = height;
    for (; node > 1; node /= 2) earliest_[node / 2] = std::min(earliest_[node], earliest_[node ^ 1]);
  }

  // Wakes the blocks in [begin, end) that wait for `floor` or less. Returns the least height that the rest wait for.
  template <class Wake>
  Height wake(Index begin, Index end, Height floor, Wake wake_block) {
    Height least = kSky;
    for_nodes(leaves_, begin, end, [&](Index root) {
      while (earliest_[root] <= floor) {
        Index node = root;
        while (node < leaves_) node = 2 * node + static_cast<Index>(earliest_[2 * node] > floor);
        set(node - leaves_, kSky);
        wake_block(node - leaves_);
      }
      least = std::min(least, earliest_[root]);
    });
    return least;
  }

 private:
  Index leaves_;
  std::vector<Height> earliest_;
};

class Skyline {
 public:
  // A `base` must be above every obstacle and head.
  Skyline(const Instance& instance, const Order& order, std::optional<Height> base)
      : instance_(instance),
        order_(order),
        first_block_(first_blocks(instance)),
        entries_(rank_items()),
        tree_(entries_),
        offsets_(instance.size()),
        left_to_place_(instance.size()),
        ahead_{{0, instance.sections, base.value_or(0)}} {
    if (!base && (!instance.obstacles.empty() || !instance.head.empty())) {
      obstacles_.emplace(instance);
      waiting_.emplace(instance.size());
    }
  }

  // Gives up past `budget`, or past `grace` if interrupted.
  Construction run(Ticks grace, Ticks budget, const Interrupt& interrupt) {
    Ticks steps = 0;
    const auto ticks = [&] {
      return steps * (obstacles_ ? 120 : 40) + tree_.ticks() + (obstacles_ ? obstacles_->ticks() : 0);
    };
    while (left_to_place_ > 0) {
      if (++steps % kSkylineStepsBetweenPolls == 0 && (ticks() > budget || (ticks() > grace && interrupt.due())))
        return {{}, ticks()};
      fill(next_valley());
    }
    return {std::move(offsets_), ticks()};
  }

 private:
  struct Plateau {
    Section first, last;
    Height floor;
  };

  // Only an item's first block is ranked, and it stands for the whole.
  [[nodiscard]] std::vector<RankTree::Entry> rank_items() const {
    std::vector<RankTree::Entry> entries(instance_.size());
    for (Index rank = 0; rank < instance_.size(); ++rank) entries[order_[rank]].rank = rank;
    for (Index b = 0; b < instance_.size(); ++b) {
      if (const Index next = instance_.sibling_of(b); next > b) {
        entries[next] = {};
      } else {
        entries[next].last = instance_.blocks[b].last;
      }
    }
    return entries;
  }

  // The plateaus behind the cursor step down towards it, so a valley is met when the next one ahead is higher.
  Plateau next_valley() {
    while (true) {
      Plateau here = ahead_.back();
      ahead_.pop_back();
      for (; !behind_.empty() && behind_.back().floor == here.floor; behind_.pop_back())
        here.first = behind_.back().first;
      for (; !ahead_.empty() && ahead_.back().floor == here.floor; ahead_.pop_back()) here.last = ahead_.back().last;
      if (!behind_.empty() && behind_.back().floor < here.floor) {
        ahead_.push_back(here);
        ahead_.push_back(behind_.back());
        behind_.pop_back();
      } else if (!ahead_.empty() && ahead_.back().floor < here.floor) {
        behind_.push_back(here);
      } else {
        return here;
      }
    }
  }

  void fill(const Plateau& valley) {
    const Index begin = first_block_[valley.first];
    const Index end = first_block_[valley.last];
    Height wall = std::min(behind_.empty() ? kSky : behind_.back().floor, ahead_.empty() ? kSky : ahead_.back().floor);
    if (waiting_)
      wall = std::min(wall, waiting_->wake(begin, end, valley.floor, [&](Index b) { tree_.set(b, entries_[b]); }));
    const Index rank = tree_.best(begin, end, valley.last);
    if (rank == RankTree::kAbsent) {
      ahead_.push_back({valley.first, valley.last, wall});
      return;
    }
    const auto block = static_cast<Index>(order_[rank]);
    const Height offset = instance_.align_up(block, valley.floor);
    tree_.set(block, {});
    if (const Height clear =
            obstacles_ ? obstacles_->lowest_free(block, std::max(offset, instance_.head_of(block))) : offset;
        clear > offset) {
      waiting_->set(block, clear);
      ahead_.push_back(valley);
      return;
    }
    Plateau top{instance_.blocks[block].first, 0, 0};
    instance_.for_item(block, [&](Index member) {
      offsets_[member] = offset;
      --left_to_place_;
      top.last = instance_.blocks[member].last;
      top.floor = std::max(top.floor, offset + instance_.blocks[member].size);
    });
    if (top.last < valley.last) ahead_.push_back({top.last, valley.last, valley.floor});
    ahead_.push_back(top);
    if (valley.first < top.first) ahead_.push_back({valley.first, top.first, valley.floor});
  }

  const Instance& instance_;
  const Order& order_;
  std::vector<Index> first_block_;
  std::vector<RankTree::Entry> entries_;
  RankTree tree_;
  std::optional<Occupancy> obstacles_;
  std::optional<Waiting> waiting_;
  Offsets offsets_;
  Index left_to_place_;
  std::vector<Plateau> behind_;
  std::vector<Plateau> ahead_;  // the nearest last
};

Ticks budget_of(const Instance& instance) {
  return tuning::kSkylineEffort + tuning::kSkylineEffortPerBlock * instance.size();
}

}  // namespace

Construction skyline(const Instance& instance, const Order& order, const Interrupt& interrupt) {
  return Skyline(instance, order, std::nullopt).run(0, budget_of(instance), interrupt);
}

// The fallback ranks by start. The first block that fits a valley is then the best, which keeps each tree query short.
Construction sure_skyline(const Instance& instance, const Order& order, const Interrupt& interrupt) {
  const Ticks grace = tuning::kSkylineGrace + tuning::kSkylineGracePerBlock * instance.size();
  Construction tried = Skyline(instance, order, std::nullopt).run(grace, budget_of(instance), interrupt);
  if (!tried.offsets.empty()) return tried;
  Height base = instance.head.empty() ? 0 : std::ranges::max(instance.head);
  for (const Obstacle& obstacle : instance.obstacles) base = std::max(base, obstacle.high);
  Construction made = Skyline(instance, rank_blocks(instance, Ranking::kStart), base).run(kSky, kSky, {});
  made.ticks += tried.ticks;
  return made;
}

}  // namespace snugfit

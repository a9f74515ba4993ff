#include "solver/pools/eviction.h"

#include <algorithm>
#include <cassert>
#include <queue>
#include <tuple>
#include <utility>

#include "core/lowering/load_ledger.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "partition/span_index.h"

namespace snugfit {
namespace {

constexpr int kMovesPerPoll = 64;  // of the interrupt

Height held_by(const Instance& instance, Index block) {
  return instance.blocks[block].size - instance.hollow_of(block);
}

// By block: the first block of its item.
std::vector<Index> items_of(const Instance& instance) {
  std::vector<Index> item(instance.size(), kNone);
  for (Index b = 0; b < instance.size(); ++b) {
    if (item[b] == kNone) instance.for_item(b, [&](Index member) { item[member] = b; });
  }
  return item;
}

// Starts from a greedy choice. A move forces an evicted item in, evicts others until the load fits, and takes back
// whatever then has room.
class EvictionSearch {
 public:
  EvictionSearch(const Instance& instance, std::span<const Cost> prices, std::span<const Height> room,
                 std::uint64_t seed)
      : instance_(instance),
        prices_(prices),
        item_(items_of(instance)),
        index_(instance.blocks),
        excess_(excess_over(room)),
        evicted_(instance.size()),
        random_(seed) {
    for (Index b = 0; b < instance.size(); ++b) {
      if (item_[b] == b && prices[b] != kMustStay && overload_of(b).value > 0) contested_.push_back(b);
    }
  }

  Eviction run(Cost enough, Ticks effort, const Interrupt& interrupt) {
    // Keeping what ends first is exact when items are small against the capacity, and the dearest when they are not.
    const auto by_end = [&](Index item) { return std::pair<Cost, Cost>(instance_.hull_of(item).last, -prices_[item]); };
    const auto by_price = [&](Index item) {
      return std::pair<Cost, Cost>(-prices_[item], instance_.hull_of(item).last);
    };
    const Cost dearest_first = keep_in_order(by_price);
    if (keep_in_order(by_end) > dearest_first) keep_in_order(by_price);

    std::vector<bool> best = evicted_;
    const Cost greedy_price = price_;
    Cost best_price = price_;
    const Ticks start = ticks_;
    effort = std::min(effort, tuning::kEvictionEffortPerPair * std::ssize(contested_) *
                                  std::min<Ticks>(std::ssize(contested_), tuning::kEvictionMostPartners));
    const Cost heat = price_ / std::max<Cost>(std::ranges::count(evicted_, true), 1) / tuning::kEvictionHeatParts;
    for (int moves = 1; price_ > enough && ticks_ - start < effort && (moves % kMovesPerPoll != 0 || !interrupt.due());
         ++moves) {
      const Index item = contested_[random_.below(contested_.size())];
      ticks_ += 10;
      if (!evicted_[item]) continue;
      const Cost before = price_;
      const Cost allowed = random_.below(heat / 16 * (16 - (ticks_ - start) / (effort / 16 + 1)) + 1);
      changed_.clear();
      if (!force_in(item) || price_ > before + allowed) {
        undo();
      } else if (price_ > before && before < best_price) {
        best_price = before;
        best = evicted_;
        for (const Index changed : changed_) best[changed].flip();
        ticks_ += instance_.size() / 64;
      }
    }
    if (price_ < best_price) best = evicted_;
    for (Index b = 0; b < instance_.size(); ++b) best[b] = best[item_[b]];
    return {std::move(best), ticks_, std::min(price_, best_price) < greedy_price};
  }

 private:
  [[nodiscard]] std::vector<Height> excess_over(std::span<const Height> room) const {
    std::vector<Height> excess = section_loads(instance_);
    for (Section x = 0; x < instance_.sections; ++x) excess[x] -= room[x];
    return excess;
  }

  // Where the item's sections are fullest, with the item counted in.
  LoadLedger::Highest overload_of(Index item) {
    LoadLedger::Highest worst{-kSky, 0};
    instance_.for_item(item, [&](Index b) {
      ticks_ += 90;
      LoadLedger::Highest highest = excess_.highest(instance_.blocks[b].first, instance_.blocks[b].last);
      if (evicted_[item]) highest.value += held_by(instance_, b);
      if (highest.value > worst.value) worst = highest;
    });
    return worst;
  }

  void flip(Index item) {
    const int sign = evicted_[item] ? 1 : -1;
    evicted_[item].flip();
    price_ -= sign * prices_[item];
    changed_.push_back(item);
    instance_.for_item(item, [&](Index b) {
      ticks_ += 90;
      excess_.add(instance_.blocks[b].first, instance_.blocks[b].last, sign * held_by(instance_, b));
    });
  }

  void undo() {
    for (std::size_t at = changed_.size(); at-- > 0;) flip(changed_[at]);
  }

  template <class Key>
  Cost keep_in_order(Key key) {
    std::vector<std::pair<std::pair<Cost, Cost>, Index>> order;
    for (const Index item : contested_) {
      if (!evicted_[item]) flip(item);
      order.emplace_back(key(item), item);
    }
    std::ranges::sort(order);
    for (const auto& entry : order) {
      if (overload_of(entry.second).value <= 0) flip(entry.second);
    }
    return price_;
  }

  // The item with the best relief per price in the section, favouring those that cover more of `hull`, with noise.
  Index pick_victim(LoadLedger::Highest overload, Index newcomer, SectionRange hull) {
    Index victim = kNone;
    int best = 0;
    const int noise = kLogOfTwo << random_.below(3);
    index_.for_meeting({overload.section, overload.section + 1}, [&](Index b) {
      ticks_ += 12;
      if (evicted_[item_[b]] || prices_[b] == kMustStay || item_[b] == newcomer) return;
      const Block& block = instance_.blocks[b];
      const int score = log_of(std::min(held_by(instance_, b), overload.value)) - log_of(prices_[b] + 1) +
                        log_of(std::min(block.last, hull.last) - std::max(block.first, hull.first)) / 2 +
                        random_.below(noise);
      if (victim == kNone || score > best) std::tie(victim, best) = std::pair(item_[b], score);
    });
    return victim;
  }

  bool force_in(Index newcomer) {
    const SectionRange hull = instance_.hull_of(newcomer);
    SectionRange freed = hull;
    flip(newcomer);
    for (LoadLedger::Highest overload = overload_of(newcomer); overload.value > 0; overload = overload_of(newcomer)) {
      const Index victim = pick_victim(overload, newcomer, hull);
      if (victim == kNone || changed_.size() > tuning::kEvictionMostVictims) return false;
      flip(victim);
      freed.include(instance_.hull_of(victim).first, instance_.hull_of(victim).last);
    }
    waiting_.clear();
    index_.for_meeting(freed, [&](Index b) {
      ticks_ += 6;
      if (evicted_[item_[b]]) waiting_.emplace_back(-log_of(prices_[b] + 1) - random_.below(kLogOfTwo), item_[b]);
    });
    for (; waiting_.size() > tuning::kEvictionMostReturns; waiting_.pop_back())
      waiting_[random_.below(waiting_.size())] = waiting_.back();
    std::ranges::sort(waiting_);
    for (const auto& [rank, item] : waiting_) {
      if (evicted_[item] && overload_of(item).value <= 0) flip(item);
    }
    return true;
  }

  const Instance& instance_;
  std::span<const Cost> prices_;
  std::vector<Index> item_;
  SpanIndex<Block> index_;
  LoadLedger excess_;
  std::vector<bool> evicted_;     // read at an item's first block
  std::vector<Index> contested_;  // the items that may go and are live in an overloaded section
  std::vector<Index> changed_;
  std::vector<std::pair<int, Index>> waiting_;
  Cost price_ = 0;
  Random random_;
  Ticks ticks_ = 0;
};

}  // namespace

Eviction choose_evictions(const Instance& instance, std::span<const Cost> prices, std::span<const Height> room,
                          Cost enough, Ticks effort, std::uint64_t seed, const Interrupt& interrupt) {
  return EvictionSearch(instance, prices, room, seed).run(enough, effort, interrupt);
}

// An item counts as relieving every section from its first block to its last, which can only lower the bound.
Cost least_eviction_price(const Instance& instance, std::span<const Cost> prices, Height capacity, Height unit) {
  const std::vector<Index> item = items_of(instance);
  const std::vector<Height> loads = section_loads(instance);
  std::vector<Height> relief_ending(instance.sections + 1);
  std::priority_queue<std::pair<Section, Height>> live;
  Height relief = 0;
  Height paid = 0;
  Index next = 0;
  for (Section x = 0; x < instance.sections; ++x) {
    relief -= relief_ending[x];
    for (; next < instance.size() && instance.blocks[next].first == x; ++next) {
      assert(prices[next] == prices[item[next]]);
      if (item[next] != next || prices[next] == kMustStay) continue;
      Height reach = 0;
      instance.for_item(next, [&](Index b) { reach = std::max(reach, instance.blocks[b].size); });
      const Section end = instance.hull_of(next).last;
      const Height free = std::max<Height>(reach - prices[next] / unit, 0);  // what its price does not cover
      relief += free;
      relief_ending[end] += free;
      live.emplace(end, reach - free);
    }
    while (loads[x] - relief > capacity && !live.empty() && live.top().first > x) {
      const auto [end, rest] = live.top();
      live.pop();
      const Height taken = std::min(rest, loads[x] - relief - capacity);
      if (taken < rest) live.emplace(end, rest - taken);
      relief += taken;
      relief_ending[end] += taken;
      paid += taken;
    }
  }
  assert(next == instance.size());  // the blocks are in order of first section, so the sweep met them all
  return paid * unit;
}

}  // namespace snugfit

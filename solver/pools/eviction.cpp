#include "solver/pools/eviction.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "core/util/sort.h"
#include "partition/span_index.h"

namespace snugfit {
namespace {

using Item = SpillModel::Item;

constexpr int kMovesPerPoll = 64;  // of the interrupt

// A move forces an evicted item in, evicts others until the load fits, and takes back whatever then has room.
class EvictionSearch {
 public:
  EvictionSearch(const SpillModel& model, const Eviction& start, std::uint64_t seed)
      : items_(model.items), index_(items_), choice_(model, start.evicted), random_(seed) {}

  Eviction run(Cost enough, Ticks effort, const Interrupt& interrupt) {
    Eviction best = choice_.eviction();
    effort = std::min(effort, tuning::kEvictionEffortPerPair * std::ssize(items_) *
                                  std::min<Ticks>(std::ssize(items_), tuning::kEvictionMostPartners));
    const Cost heat =
        best.price / std::max<Cost>(std::ranges::count(best.evicted, true), 1) / tuning::kEvictionHeatParts;
    for (int moves = 1; cost() > enough && spent() < effort && (moves % kMovesPerPoll != 0 || !interrupt.due());
         ++moves) {
      const Index item = random_.below(static_cast<Index>(items_.size()));
      ticks_ += 10;
      if (!choice_.is_evicted(item)) continue;
      const Wide before = cost();
      const Cost allowed = random_.below(heat / 16 * (16 - spent() / (effort / 16 + 1)) + 1);
      changed_.clear();
      if (!force_in(item) || cost() > before + allowed) {
        flip_changed();
      } else if (cost() > before && before < best.cost()) {
        flip_changed();
        best = choice_.eviction();
        flip_changed();
        ticks_ += std::ssize(items_) / 64;
      }
    }
    if (cost() < best.cost()) best = choice_.eviction();
    best.ticks = spent();
    return best;
  }

 private:
  [[nodiscard]] Wide cost() const { return choice_.eviction().cost(); }
  [[nodiscard]] Ticks spent() const { return ticks_ + choice_.eviction().ticks; }

  void flip_changed() {
    for (const Index item : changed_) choice_.flip(item);
  }

  void flip(Index item) {
    choice_.flip(item);
    changed_.push_back(item);
  }

  // The item with the best relief per price in the section, favouring those that cover more of the newcomer, with
  // noise.
  Index pick_victim(LoadLedger::Highest overload, Index newcomer) {
    Index victim = kNone;
    int best = 0;
    const int noise = kLogOfTwo << random_.below(3);
    index_.for_meeting({overload.section, overload.section + 1}, [&](Index other) {
      ticks_ += 12;
      if (choice_.is_evicted(other) || other == newcomer) return;
      const Item& item = items_[other];
      const Section shared = std::min(item.last, items_[newcomer].last) - std::max(item.first, items_[newcomer].first);
      const int score = log_of(std::min(item.size, overload.value)) - log_of(item.price + 1) + log_of(shared) / 2 +
                        random_.below(noise);
      if (victim == kNone || score > best) std::tie(victim, best) = std::pair(other, score);
    });
    return victim;
  }

  bool force_in(Index newcomer) {
    SectionRange freed{items_[newcomer].first, items_[newcomer].last};
    flip(newcomer);
    for (auto overload = choice_.overload_of(newcomer); overload.value > 0; overload = choice_.overload_of(newcomer)) {
      const Index victim = pick_victim(overload, newcomer);
      if (victim == kNone || changed_.size() > tuning::kEvictionMostVictims) return false;
      flip(victim);
      freed.include(items_[victim].first, items_[victim].last);
    }
    waiting_.clear();
    index_.for_meeting(freed, [&](Index item) {
      ticks_ += 6;
      if (!choice_.is_evicted(item)) return;
      waiting_.emplace_back(-log_of(items_[item].price + 1) - random_.below(kLogOfTwo), item);
    });
    for (; waiting_.size() > tuning::kEvictionMostReturns; waiting_.pop_back()) {
      waiting_[random_.below(waiting_.size())] = waiting_.back();
    }
    std::ranges::sort(waiting_);
    for (const auto& [rank, item] : waiting_) {
      if (choice_.overload_of(item).value <= 0) flip(item);
    }
    return true;
  }

  std::span<const Item> items_;
  SpanIndex<Item> index_;
  SpillChoice choice_;
  std::vector<Index> changed_;
  std::vector<std::pair<int, Index>> waiting_;
  Random random_;
  Ticks ticks_ = 0;
};

// Keeping what ends first is exact when items are small against the capacity, and all bytes cost alike.
std::vector<Index> keeping_order(const SpillModel& model) {
  std::vector<Index> order(model.items.size());
  std::iota(order.begin(), order.end(), 0);
  sort_by(order, [&](Index item) { return -model.items[item].price; });
  sort_by(order, [&](Index index) {
    const Item& item = model.items[index];
    if (model.is_priced_by_size) return item.last;
    return log_of(item.size) + log_of(item.last - item.first) / 2 - log_of(item.price + 1);
  });
  return order;
}

SpillChoice keep_in_order(const SpillModel& model, const std::vector<Index>& order) {
  SpillChoice choice(model, std::vector<bool>(order.size(), true));
  for (const Index item : order) {
    if (choice.overload_of(item).value <= 0) choice.flip(item);
  }
  return choice;
}

// Keystones are kept before all others, so that the next pool can hold the rest. Wherever `choice` passes it too much,
// the items with the shortest lives become keystones, as they displace the least. Returns whether there are new ones.
bool add_keystones(const SpillModel& model, SpillChoice choice, SpillChoice& keystones, Ticks& ticks) {
  const SpanIndex<Item> index(model.items);
  bool added = false;
  std::vector<Index> live;
  for (LoadLedger::Highest worst = choice.worst_overflow(); worst.value > 0; worst = choice.worst_overflow()) {
    live.clear();
    index.for_meeting({worst.section, worst.section + 1}, [&](Index item) {
      ticks += 20;
      if (choice.is_evicted(item)) live.push_back(item);
    });
    sort_by(live, [&](Index item) { return model.items[item].last - model.items[item].first; });
    for (const Index item : live) {
      if (worst.value <= 0 || keystones.overload_of(item).value > 0) continue;
      keystones.flip(item);
      choice.flip(item);
      worst.value -= model.items[item].size;
      added = true;
    }
    if (worst.value > 0) break;
  }
  return added;
}

}  // namespace

Eviction round_evictions(const SpillModel& model, std::span<const SpillEstimate::Fate> fates) {
  std::vector<Index> order = keeping_order(model);
  sort_by(order, [&](Index item) { return fates[item]; });
  SpillChoice choice = keep_in_order(model, order);
  if (choice.eviction().overflow == 0) return choice.eviction();

  SpillChoice keystones(model, std::vector<bool>(order.size(), true));
  Eviction best = choice.eviction();
  Ticks ticks = best.ticks;
  for (int round = 0; round < tuning::kKeystoneRounds && best.overflow > 0; ++round) {
    if (!add_keystones(model, choice, keystones, ticks)) break;
    std::ranges::stable_partition(order, [&](Index item) { return !keystones.is_evicted(item); });
    choice = keep_in_order(model, order);
    ticks += choice.eviction().ticks;
    if (choice.eviction().cost() < best.cost()) best = choice.eviction();
  }
  best.ticks = ticks + keystones.eviction().ticks;
  return best;
}

Eviction improve_evictions(const SpillModel& model, const Eviction& start, Cost enough, Ticks effort,
                           std::uint64_t seed, const Interrupt& interrupt) {
  return EvictionSearch(model, start, seed).run(enough, effort, interrupt);
}

}  // namespace snugfit

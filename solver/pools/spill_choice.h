// Which items of a SpillModel are evicted, with the loads that follow, kept up to date as single items come and go.
#pragma once

#include <optional>
#include <vector>

#include "core/lowering/load_ledger.h"
#include "core/lowering/sections.h"
#include "core/util/wide.h"
#include "solver/pools/spill_model.h"

namespace snugfit {

// More than all prices together.
inline constexpr Wide kRuinous = Wide{2} * kMaxTotalBytes;

struct Eviction {
  std::vector<bool> evicted;  // by item
  Cost price = 0;
  Height overflow = 0;  // the most by which a section loses more than it should
  Ticks ticks = 0;

  [[nodiscard]] Wide cost(Height leeway = 0) const { return price + ruin(leeway); }
  [[nodiscard]] Wide ruin(Height leeway) const { return kRuinous * std::max<Height>(overflow - leeway, 0); }
};

class SpillChoice {
 public:
  SpillChoice(const SpillModel& model, std::vector<bool> evicted)
      : items_(model.items), eviction_{std::move(evicted)}, excess_(model.excess) {
    std::vector<Height> lost = sum_over_spans(model.sections(), model.items, [&](Index item) {
      eviction_.price += is_evicted(item) ? items_[item].price : 0;
      return is_evicted(item) ? items_[item].size : 0;
    });
    eviction_.ticks = 10 * std::ssize(items_);
    std::vector<Height> over(lost.size());
    std::ranges::transform(model.excess, lost, over.begin(), std::minus());
    excess_ = LoadLedger(over);
    if (model.most_evicted.empty()) return;
    std::ranges::transform(lost, model.most_evicted, over.begin(), std::minus());
    overflow_.emplace(over);
    sections_ = model.sections();
    eviction_.overflow = std::max<Height>(worst_overflow().value, 0);
  }

  // Where the item's sections are fullest, with the item counted in.
  LoadLedger::Highest overload_of(Index item) {
    eviction_.ticks += 70;
    LoadLedger::Highest highest = excess_.highest(items_[item].first, items_[item].last);
    if (is_evicted(item)) highest.value += items_[item].size;
    return highest;
  }

  // Only if the model limits what is evicted.
  [[nodiscard]] LoadLedger::Highest worst_overflow() const { return overflow_->highest(0, sections_); }

  void flip(Index item) {
    const auto [first, last, size, price, leader] = items_[item];
    const int sign = is_evicted(item) ? 1 : -1;
    eviction_.evicted[item].flip();
    eviction_.price -= sign * price;
    eviction_.ticks += overflow_ ? 180 : 70;
    excess_.add(first, last, sign * size);
    if (!overflow_) return;
    overflow_->add(first, last, -sign * size);
    eviction_.overflow = std::max<Height>(worst_overflow().value, 0);
  }

  [[nodiscard]] bool is_evicted(Index item) const { return eviction_.evicted[item]; }
  [[nodiscard]] const Eviction& eviction() const { return eviction_; }

 private:
  std::span<const SpillModel::Item> items_;
  Eviction eviction_;
  LoadLedger excess_;
  std::optional<LoadLedger> overflow_;
  Section sections_ = 0;
};

}  // namespace snugfit

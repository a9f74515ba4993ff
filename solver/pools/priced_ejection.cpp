#include "solver/pools/priced_ejection.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "core/tuning.h"
#include "core/util/integer_math.h"
#include "core/util/sort.h"
#include "solver/constraints/price_sweep.h"

namespace snugfit {
namespace {

class PricedEjection {
 public:
  PricedEjection(const FillingJob& job, std::vector<Bytes> offsets, std::uint64_t seed)
      : job_(job),
        conflicts_(job.conflicts),
        item_of_(offsets.size(), kNone),
        offsets_(std::move(offsets)),
        choice_(job.model, std::vector<bool>(job.model.items.size())),
        placed_in_(offsets_.size()),
        random_(seed) {
    for (Index item = 0; item < std::ssize(job.model.items); ++item) item_of_[job.model.items[item].leader] = item;
    for (const Index leader : conflicts_.movable()) {
      if (offsets_[leader] != kWaiting && offsets_[leader] <= highest_offset(leader)) continue;
      offsets_[leader] = 0;
      set(leader, kWaiting);
    }
    log_.clear();
  }

  Filling run(Ticks effort, const Interrupt& interrupt) {
    Filling best{offsets_, cost()};
    const auto goes_on = [&] { return cost() > job_.enough && spent() < effort && !interrupt.due(); };
    Cost heat = 0;
    for (int round = 0; goes_on(); ++round) {
      const Ticks begun = spent();
      list_waiting();
      if (homeless_.empty() && strangers_.empty()) break;
      const Ticks until = spent() + tuning::kFillingRoundEffort * (spent() - begun);
      // Each has one try, the dearest first. Then they are drawn, the dearer more often.
      for (std::size_t at = 0; round == 0 && at < homeless_.size() && goes_on(); ++at) move(homeless_[at], 0);
      if (round == 1 && !homeless_.empty())
        heat = std::max<Cost>(job_.prices[homeless_[0]], 0) / tuning::kFillingHeatParts;
      while (round > 0 && spent() < until && goes_on()) {
        const Wide before = cost();
        const Cost most = heat / 16 * (16 - spent() / (effort / 16 + 1));
        move(draw(), random_.below((most >> random_.below(8)) + 1));
        if (cost() <= before || before >= best.cost) continue;
        best = {offsets_, before};
        for (const auto& [leader, old] : std::views::reverse(log_)) best.offsets[leader] = old;
        ticks_ += std::ssize(offsets_) / 2;
      }
    }
    if (cost() < best.cost) best = {offsets_, cost()};
    best.ticks = spent();
    return best;
  }

 private:
  struct Offer {
    Bytes offset = kWaiting;
    Wide price = 0;
  };

  [[nodiscard]] Ticks spent() const { return ticks_ + choice_.eviction().ticks; }
  [[nodiscard]] Wide cost() const { return price_ + choice_.eviction().ruin(job_.model.leeway); }
  [[nodiscard]] Wide price_of(Index leader) const {
    return job_.prices[leader] == kMustStay ? kRuinous : job_.prices[leader];
  }
  [[nodiscard]] Bytes highest_offset(Index leader) const { return job_.capacity - conflicts_.item(leader).extent; }
  [[nodiscard]] bool load_allows(Index leader) {
    return item_of_[leader] == kNone || choice_.overload_of(item_of_[leader]).value <= 0;
  }

  void set(Index leader, Bytes offset) {
    const Bytes old = std::exchange(offsets_[leader], offset);
    log_.emplace_back(leader, old);
    if ((old == kWaiting) == (offset == kWaiting)) return;
    price_ += offset == kWaiting ? price_of(leader) : -price_of(leader);
    if (item_of_[leader] != kNone) choice_.flip(item_of_[leader]);
  }

  void undo() {
    while (!log_.empty()) {
      set(log_.back().first, log_.back().second);
      log_.resize(log_.size() - 2);
    }
  }

  // The homeless are evicted though the load has room for them.
  void list_waiting() {
    homeless_.clear();
    strangers_.clear();
    for (const Index leader : conflicts_.movable()) {
      if (offsets_[leader] != kWaiting || highest_offset(leader) < 0) continue;
      (load_allows(leader) ? homeless_ : strangers_).push_back(leader);
    }
    sort_by(homeless_, [&](Index leader) { return job_.prices[leader] == kMustStay ? -kSky : -job_.prices[leader]; });
    ticks_ += 4 * std::ssize(offsets_) + kMicrosecond;
  }

  Index draw() {
    const bool takes_stranger =
        !strangers_.empty() && (homeless_.empty() || random_.below(tuning::kFillingStrangerParts) == 0);
    const std::vector<Index>& from = takes_stranger ? strangers_ : homeless_;
    Index drawn = from[random_.below(from.size())];
    // The best of a few, by price for the effort.
    const auto worth = [&](Index leader) { return price_of(leader) / (conflicts_.item(leader).neighbours / 256 + 1); };
    for (int rivals = 1 << random_.below(5); --rivals > 0;) {
      const Index rival = from[random_.below(from.size())];
      if (worth(rival) > worth(drawn)) drawn = rival;
      ticks_ += 20;
    }
    ticks_ += 50;
    return drawn;
  }

  [[nodiscard]] Wide with_noise(Wide price, std::uint64_t bits) const {
    return 1 + price + (price * (bits & 255) >> noise_shift_);
  }

  // One end of the cheapest run of offsets that eject the same groups, and of those the shortest. What this move has
  // placed stays.
  Offer cheapest(Index leader) {
    const Conflicts::Item& item = conflicts_.item(leader);
    const Bytes end = highest_offset(leader) + 1;
    ticks_ += conflicts_.list_barriers(leader, offsets_, barriers_);
    const std::uint64_t salt = random_.next();
    const auto price_to_eject = [&](Index other) {
      const bool is_fixed = other == kNone || placed_in_[other] == moves_;
      return is_fixed ? kImmovable : with_noise(price_of(other), mix(salt, other));
    };
    Offer best{kWaiting, kImmovable};
    Bytes least_slack = kSky;
    const Bytes step = item.alignment;
    const std::size_t steps = sweep_.run(barriers_, end, price_to_eject, [&](Bytes from, Bytes to, Wide price) {
      const Bytes low = round_up(from, step, item.phase);
      if (low >= to || price >= kImmovable || std::pair(price, to - low) >= std::pair(best.price, least_slack)) return;
      const bool takes_top = (salt & 1) != 0;
      best = {takes_top ? low + (to - 1 - low) / step * step : low, price};
      least_slack = to - low;
    });
    ticks_ += static_cast<Ticks>(100 + steps * (10 + 4 * std::bit_width(steps)));
    return best;
  }

  // At an offset that cheapest() has just offered. What it ejects joins the queue.
  void place(Index leader, Bytes offset) {
    for (const auto [from, to, other] : barriers_) {
      if (offset < from || offset >= to || offsets_[other] == kWaiting) continue;
      set(other, kWaiting);
      queue_.push_back(other);
    }
    set(leader, offset);
    placed_in_[leader] = moves_;
  }

  void move(Index newcomer, Cost allowed) {
    log_.clear();
    if (offsets_[newcomer] != kWaiting) return;
    ++moves_;
    noise_shift_ = 6 + random_.below(4);
    const Wide before = cost();
    const int longest = 1 + random_.below(tuning::kFillingLongestChain);
    queue_.assign(1, newcomer);
    Wide lost = 0;
    for (int links = 0; !queue_.empty() && queue_.size() <= tuning::kFillingMostEjected; ++links) {
      const auto dearest = std::ranges::max_element(queue_, {}, [&](Index leader) { return price_of(leader); });
      const Index leader = *dearest;
      queue_.erase(dearest);
      const Offer offer = cheapest(leader);
      // Early in the chain a group may eject more than it is worth, since that may find room elsewhere.
      const Wide worth = links == 0
                             ? kImmovable
                             : price_of(leader) * (links < longest && load_allows(leader) ? tuning::kFillingDaring : 1);
      if (offer.offset != kWaiting && offer.price <= worth && links < 4 * tuning::kFillingLongestChain) {
        place(leader, offer.offset);
        continue;
      }
      lost += price_of(leader);
      if (lost > price_of(newcomer) + allowed && cost() > before + allowed) break;
    }
    if (cost() > before + allowed) undo();
  }

  static constexpr Wide kImmovable = kRuinous << 20;

  const FillingJob& job_;
  const Conflicts& conflicts_;
  std::vector<Index> item_of_;  // by leader: its item in the model, if it has one
  std::vector<Bytes> offsets_;
  SpillChoice choice_;
  Wide price_ = 0;
  std::vector<std::pair<Index, Bytes>> log_;  // the old offsets of what this move changed
  std::vector<std::int64_t> placed_in_;       // by leader: the last move that placed it
  std::int64_t moves_ = 0;
  int noise_shift_ = 0;  // prices seem up to 256 >> this times higher

  std::vector<Index> homeless_;
  std::vector<Index> strangers_;
  std::vector<Index> queue_;
  std::vector<Barrier> barriers_;
  PriceSweep<Wide> sweep_;
  Random random_;
  Ticks ticks_ = 0;
};

}  // namespace

Filling eject_by_price(const FillingJob& job, std::vector<Bytes> offsets, Ticks effort, std::uint64_t seed,
                       const Interrupt& interrupt) {
  return PricedEjection(job, std::move(offsets), seed).run(effort, interrupt);
}

}  // namespace snugfit

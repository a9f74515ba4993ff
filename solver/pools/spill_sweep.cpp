#include "solver/pools/spill_sweep.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "core/util/sort.h"
#include "core/util/wide.h"

namespace snugfit {
namespace {

constexpr std::size_t kMostLarge = 64;        // in one state: a word has a bit for each
constexpr std::size_t kMostCopied = 1 << 20;  // entries of new states at one overflow, for memory's sake

// Prices here are in units of fluid.
struct Large {
  Height size = 0;
  Height price = 0;
  Section last = 0;
  Index item = 0;

  [[nodiscard]] bool is_like(const Large& other) const { return size == other.size && price == other.price; }
  // Of items that are alike, the one to evict first comes first.
  [[nodiscard]] bool operator<(const Large& other) const {
    return std::tie(other.size, price, other.last, item) < std::tie(size, other.price, last, other.item);
  }
};

struct Fluid {
  Section last = 0;
  Height size = 0;
};

struct State {
  Height paid = 0;
  Height load = 0;
  Height value = 0;  // the price of all that is held
  Index trail = kNone;
  std::vector<Large> large;
  std::vector<Fluid> fluid;  // the latest first

  void pour(Section last, Height size) {
    if (size == 0) return;
    auto at = fluid.end();
    while (at != fluid.begin() && std::prev(at)->last <= last) --at;
    if (at == fluid.end() || at->last != last) at = fluid.insert(at, {last, 0});
    at->size += size;
    load += size;
    value += size;
  }

  // As much as there is.
  void drain(Height amount) {
    auto at = fluid.begin();
    while (amount > 0 && at != fluid.end()) {
      const Height taken = std::min(amount, at->size);
      amount -= taken;
      load -= taken;
      value -= taken;
      paid += taken;
      at->size -= taken;
      if (at->size == 0) ++at;
    }
    fluid.erase(fluid.begin(), at);
  }

  // Turns a large item into fluid, if it is held.
  bool melt(Large item) {
    const auto held = std::ranges::find(large, item.item, &Large::item);
    if (held == large.end()) return false;
    large.erase(held);
    load -= item.size;
    value -= item.price;
    pour(item.last, std::min(item.size, item.price));
    return true;
  }

  [[nodiscard]] Height fluid_load() const {
    Height size = load;
    for (const Large& held : large) size -= held.size;
    return size;
  }

  void expire(Section now) {
    for (; !fluid.empty() && fluid.back().last <= now; fluid.pop_back()) {
      load -= fluid.back().size;
      value -= fluid.back().size;
    }
    std::erase_if(large, [&](const Large& held) {
      if (held.last > now) return false;
      load -= held.size;
      value -= held.price;
      return true;
    });
  }
};

// A large item that was not kept whole, and the one before it.
struct Step {
  Index item = 0;
  Index previous = kNone;
  SpillEstimate::Fate fate = SpillEstimate::kEvicted;
};

// The item with the median price per byte, of all the bytes that are fluid.
SpillModel::Item typical_fluid(const SpillModel& model, Height least_large) {
  std::vector<SpillModel::Item> fluid;
  std::ranges::copy_if(model.items, std::back_inserter(fluid),
                       [&](const SpillModel::Item& item) { return item.size < least_large && item.price > 0; });
  const auto is_cheaper = [](const SpillModel::Item& a, const SpillModel::Item& b) {
    return Wide{a.price} * b.size < Wide{b.price} * a.size;
  };
  if (!std::ranges::is_sorted(fluid, is_cheaper)) std::ranges::stable_sort(fluid, is_cheaper);
  Height half = 0;
  for (const SpillModel::Item& item : fluid) half += item.size;
  half /= 2;
  for (const SpillModel::Item& item : fluid) {
    half -= item.size;
    if (half < 0) return item;
  }
  return {.size = 1, .price = 1};
}

class Sweep {
 public:
  Sweep(const SpillModel& model, SweepDetail detail, Ticks effort, const Interrupt& interrupt)
      : model_(model),
        detail_(detail),
        effort_(effort),
        interrupt_(interrupt),
        rate_(typical_fluid(model, detail.least_large)),
        states_(1) {}

  SpillEstimate run() {
    const std::vector<Section> lasts = fluid_lasts();
    const std::vector<Height> loads =
        sum_over_spans(model_.sections(), model_.items, [&](Index item) { return model_.items[item].size; });
    ticks_ = 60 * std::ssize(model_.items);
    Index next = 0;
    for (Section x = 0; x < model_.sections() && !must_stop(); ++x) {
      const Height room = std::max<Height>(loads[x] - model_.excess[x], 0);
      for (State& state : states_) {
        state.expire(x);
        ticks_ += 8 + std::ssize(state.large);
      }
      const Index first = next;
      for (; next < std::ssize(model_.items) && model_.items[next].first == x; ++next) {
        if (!is_large(next)) pour(next, lasts[next]);
      }
      for (Index item = first; item < next && !must_stop(); ++item) {
        if (!is_large(item)) continue;
        hold(item);
        relieve(room);
      }
      relieve(room);
    }
    if (stopped_) return {.bound = bound(), .fates = {}, .ticks = ticks_};
    return {bound(), fates(), true, ticks_};
  }

 private:
  // The least that any state has paid is a bound at any point.
  [[nodiscard]] bool must_stop() {
    if (stopped_ || ticks_ <= next_poll_) return stopped_;
    next_poll_ = ticks_ + kBetweenPolls;
    return stopped_ = ticks_ > effort_ || interrupt_.due();
  }

  [[nodiscard]] bool is_large(Index item) const { return model_.items[item].size >= detail_.least_large; }

  [[nodiscard]] Height price_of(Index item) const {
    const Height most = kMaxTotalBytes / std::ssize(model_.items) + model_.items[item].size;
    return static_cast<Height>(std::min<Wide>(Wide{model_.items[item].price} * rate_.size / rate_.price, most));
  }

  // Small items end a little early, together, which keeps the states short.
  [[nodiscard]] std::vector<Section> fluid_lasts() const {
    std::vector<Index> order(model_.items.size());
    std::iota(order.begin(), order.end(), 0);
    if (detail_.tolerance > 0) sort_by(order, [&](Index item) { return model_.items[item].last; });
    std::vector<Section> lasts(order.size());
    Section shared = 0;
    Height early = kSky;
    for (const Index item : order) {
      const SpillModel::Item& own = model_.items[item];
      if (is_large(item)) continue;
      if (own.size > detail_.tolerance - early) {
        shared = own.last;
        early = 0;
      } else {
        early += own.size;
      }
      lasts[item] = shared;
    }
    return lasts;
  }

  void pour(Index item, Section last) {
    if (last <= model_.items[item].first) return;
    const Height size = std::min(model_.items[item].size, price_of(item));
    for (State& state : states_) {
      state.pour(last, size);
      ticks_ += 12 + std::ssize(state.fluid) / 4;
    }
  }

  void melt(State& state, Large item) {
    if (state.melt(item)) record(state, item.item, SpillEstimate::kInPart);
  }

  void record(State& state, Index item, SpillEstimate::Fate fate) {
    steps_.push_back({item, state.trail, fate});
    state.trail = static_cast<Index>(steps_.size()) - 1;
  }

  void hold(Index item) {
    const Large large{model_.items[item].size, price_of(item), model_.items[item].last, item};
    for (State& state : states_) {
      state.large.insert(std::upper_bound(state.large.begin(), state.large.end(), large), large);
      state.load += large.size;
      state.value += large.price;
      if (state.large.size() > kMostLarge) melt(state, state.large.back());
      ticks_ += 20 + std::ssize(state.large);
    }
  }

  // Lists the sets of large items whose eviction leaves an overflow that the fluid can cover, or that is just enough.
  bool list_choices(const State& state, std::size_t from, std::uint64_t chosen, Height over, Height fluid) {
    ticks_ += 4 + std::ssize(state.large) - from;
    if (over <= fluid) choices_.push_back(chosen);
    if (++listed_ > tuning::kSweepMostChildren) return false;
    for (std::size_t at = from; at < state.large.size() && over > 0; ++at) {
      if (at > from && state.large[at].is_like(state.large[at - 1])) continue;
      if (!list_choices(state, at + 1, chosen | std::uint64_t{1} << at, over - state.large[at].size, fluid)) {
        return false;
      }
    }
    return true;
  }

  void choose(State& state, Height room) {
    while (true) {
      choices_.clear();
      listed_ = 0;
      if (list_choices(state, 0, 0, state.load - room, state.fluid_load())) return;
      melt(state, state.large.back());
    }
  }

  void evict(State& state, std::uint64_t chosen, Height room) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < state.large.size(); ++at) {
      const Large held = state.large[at];
      if ((chosen >> at & 1) == 0) {
        state.large[kept++] = held;
        continue;
      }
      state.paid += held.price;
      state.value -= held.price;
      state.load -= held.size;
      record(state, held.item, SpillEstimate::kEvicted);
    }
    state.large.resize(kept);
    state.drain(state.load - room);
    ticks_ += 30 + 2 * std::ssize(state.large) + std::ssize(state.fluid) / 2;
  }

  void relieve(Height room) {
    const auto old_steps = static_cast<Index>(steps_.size());
    const std::size_t parents = states_.size();
    std::size_t copied = 0;
    for (std::size_t parent = 0; parent < parents && !must_stop(); ++parent) {
      const Height over = states_[parent].load - room;
      if (over <= 0 || (over <= detail_.tolerance && over <= states_[parent].fluid_load())) continue;
      choose(states_[parent], room);
      assert(!choices_.empty());
      copied += (choices_.size() - 1) * (8 + states_[parent].large.size() + states_[parent].fluid.size());
      stopped_ = copied > kMostCopied;
      for (const std::uint64_t chosen : std::span(choices_).subspan(1)) {
        if (spare_.empty()) spare_.emplace_back();
        spare_.back() = states_[parent];
        states_.push_back(std::move(spare_.back()));
        spare_.pop_back();
        evict(states_.back(), chosen, room);
      }
      evict(states_[parent], choices_[0], room);
    }
    if (states_.size() == parents || stopped_) return;
    thin_out();
    forget_unused_steps(old_steps);
  }

  // What `a` must pay to hold no more than `b` at any time to come, or anything above `most` if it is above that.
  Height conversion(const State& a, const State& b, Height most, Height allowed) {
    Height price = 0;
    std::uint64_t matched = 0;
    for (const Large& held : a.large) {
      std::size_t match = b.large.size();
      for (std::size_t at = 0; at < b.large.size() && b.large[at].size >= held.size; ++at) {
        ticks_ += 2;
        const Large& other = b.large[at];
        if ((matched >> at & 1) != 0 || other.last < held.last || other.price < held.price) continue;
        // The closest match, so that equal sets always match in full.
        if (match == b.large.size() || other.size < b.large[match].size || other.is_like(b.large[match])) match = at;
      }
      if (match < b.large.size()) {
        matched |= std::uint64_t{1} << match;
        continue;
      }
      price += held.price;
      if (price > most) return kSky;
    }
    if (price == 0) most += allowed;
    Height ahead = 0;
    Height most_ahead = 0;
    auto other = b.fluid.begin();
    for (const Fluid& held : a.fluid) {
      ticks_ += 3;
      for (; other != b.fluid.end() && other->last >= held.last; ++other) ahead -= other->size;
      most_ahead = std::max(most_ahead, ahead += held.size);
      if (price + most_ahead > most) return kSky;
    }
    return price + most_ahead;
  }

  // Whether one of the first `kept` states can stand in for this one, at a loss of at most `allowed`.
  bool is_covered(const State& state, std::size_t kept, Height allowed) {
    State* best = nullptr;
    ticks_ += 10 + 2 * static_cast<Ticks>(kept);
    for (std::size_t at = kept; at-- > 0;) {
      State& other = states_[at];
      const Height saved = state.paid - other.paid;
      if (other.value - state.value > saved + allowed) continue;
      const Height loss = conversion(other, state, saved, allowed) - saved;
      if (loss <= 0) return true;
      if (loss > allowed) continue;
      best = &other;
      allowed = loss;
    }
    if (best) best->paid -= allowed;
    return best != nullptr;
  }

  void drop_covered(Height allowed) {
    std::ranges::stable_sort(states_, {}, [](const State& state) { return std::pair(state.paid, state.value); });
    ticks_ += 80 * std::ssize(states_);
    std::size_t kept = 0;
    for (State& state : states_) {
      if (must_stop() || !is_covered(state, kept, allowed)) std::swap(states_[kept++], state);
    }
    for (; states_.size() > kept; states_.pop_back()) spare_.push_back(std::move(states_.back()));
  }

  // How many different sets of large items the states hold.
  [[nodiscard]] int count_sets() {
    std::vector<std::uint64_t> hashes;
    for (const State& state : states_) {
      std::uint64_t& hash = hashes.emplace_back();
      for (const Large& held : state.large) hash = mix(hash, held.item);
      ticks_ += 30 + 3 * std::ssize(state.large);
    }
    std::ranges::sort(hashes);
    return static_cast<int>(std::ranges::unique(hashes).begin() - hashes.begin());
  }

  // Melts the smallest item that only some of the states hold.
  void melt_disputed() {
    std::vector<Large> disputed;
    for (const State& state : states_) {
      std::ranges::set_symmetric_difference(state.large, states_[0].large, std::back_inserter(disputed), std::less());
      ticks_ += 30 + 8 * std::ssize(state.large);
    }
    const Large item = *std::max_element(disputed.begin(), disputed.end());
    for (State& state : states_) melt(state, item);
  }

  void thin_out() {
    drop_covered(0);
    for (allowed_ /= 4; std::ssize(states_) > detail_.most_states && !must_stop(); drop_covered(allowed_)) {
      if (count_sets() > std::max(detail_.most_states / tuning::kSweepStatesPerSet, 1)) {
        melt_disputed();
      } else {
        allowed_ = std::min(2 * allowed_ + model_.capacity / (1 << 16) + 1, kMaxTotalBytes);
      }
    }
  }

  void forget_unused_steps(Index old_steps) {
    used_.clear();
    for (State& state : states_) {
      const std::size_t begin = used_.size();
      for (; state.trail >= old_steps; state.trail = steps_[state.trail].previous) used_.push_back(steps_[state.trail]);
      for (std::size_t at = begin; at < used_.size(); ++at) {
        used_[at].previous = std::exchange(state.trail, old_steps + static_cast<Index>(at));
      }
    }
    steps_.resize(old_steps);
    steps_.insert(steps_.end(), used_.begin(), used_.end());
  }

  [[nodiscard]] const State& best() const { return *std::ranges::min_element(states_, {}, &State::paid); }

  [[nodiscard]] Cost bound() const {
    return static_cast<Cost>((Wide{std::max<Height>(best().paid, 0)} * rate_.price + rate_.size - 1) / rate_.size);
  }

  [[nodiscard]] std::vector<SpillEstimate::Fate> fates() const {
    std::vector<SpillEstimate::Fate> fates(model_.items.size(), SpillEstimate::kInPart);
    for (Index item = 0; item < std::ssize(fates); ++item) {
      if (is_large(item)) fates[item] = SpillEstimate::kKept;
    }
    for (Index at = best().trail; at != kNone; at = steps_[at].previous) fates[steps_[at].item] = steps_[at].fate;
    return fates;
  }

  const SpillModel& model_;
  SweepDetail detail_;
  Ticks effort_;
  const Interrupt& interrupt_;
  SpillModel::Item rate_;  // so much fluid has this price
  std::vector<State> states_;
  std::vector<State> spare_;  // for their memory
  std::vector<Step> steps_;
  std::vector<Step> used_;
  std::vector<std::uint64_t> choices_;
  int listed_ = 0;
  Height allowed_ = 0;  // the loss that last made the states few enough
  Ticks ticks_ = 0;
  Ticks next_poll_ = kBetweenPolls;
  bool stopped_ = false;
};

}  // namespace

SpillEstimate sweep_spills(const SpillModel& model, SweepDetail detail, Ticks effort, const Interrupt& interrupt) {
  return Sweep(model, detail, effort, interrupt).run();
}

}  // namespace snugfit

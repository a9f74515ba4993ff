#include "solver/order/set_search.h"

#include <bit>

#include "core/util/integer_math.h"
#include "solver/order/back_frontier.h"
#include "solver/order/frontier.h"

namespace snugfit::order {
namespace {

using Key = DeadSets::Key;

constexpr std::size_t kFirstSlots = 1 << 8;
constexpr std::size_t kMostSlots = 1 << 22;
constexpr std::size_t kProbes = 8;
constexpr Ticks kPerStep = 30;  // run and undone
constexpr Ticks kPerLink = 5;
constexpr Ticks kPerLook = 3;  // at a ready step
constexpr Ticks kPerSet = 30;

template <class AnyFrontier>
class SetSearch {
 public:
  SetSearch(const LoadGraph& graph, std::span<const Index> names, DeadSets& dead)
      : graph_(graph), dead_(dead), frontier_(graph), ready_(graph.size() / 64 + 1), ticks_(graph.pass()) {
    for (Index step = 0; step < graph.size(); ++step) {
      const Index name = names[frontier_.step_of(step)];
      keys_.push_back({mix(1, name), mix(mix(2, 0), name)});
      if (frontier_.is_ready(step)) set_ready(step);
    }
  }

  SetOutcome run(Ticks effort, const Interrupt& interrupt) {
    run_free_steps();
    choices_.push_back({depth(), frontier_.live()});
    for (Ticks poll = 0; !choices_.empty() && depth() < graph_.size() && ticks_ < effort;) {
      if (ticks_ >= poll) {
        if (interrupt.due()) break;
        poll = ticks_ + kBetweenPolls;
      }
      advance();
    }
    return {depth() == graph_.size() ? frontier_.order() : Order(), choices_.empty(), ticks_};
  }

 private:
  struct Choice {
    Index depth = 0;
    Bytes live = 0;
    Index next = 0;  // the least step still to be tried
  };

  [[nodiscard]] Index depth() const { return static_cast<Index>(frontier_.done().size()); }
  [[nodiscard]] bool fits(Index step) const { return frontier_.load_of(step) <= dead_.limit(); }
  void set_ready(Index step) { ready_[step / 64] |= std::uint64_t{1} << step % 64; }
  void clear_ready(Index step) { ready_[step / 64] &= ~(std::uint64_t{1} << step % 64); }

  // The first ready step from `from` on that is wanted, or kNone.
  template <class Wanted>
  Index find_ready(Index from, Wanted wanted) {
    std::uint64_t mask = ~std::uint64_t{0} << from % 64;
    for (Index word = from / 64; word < std::ssize(ready_); ++word, ++ticks_, mask = ~std::uint64_t{0}) {
      for (std::uint64_t bits = ready_[word] & mask; bits != 0; bits &= bits - 1) {
        ticks_ += kPerLook;
        if (const Index step = word * 64 + std::countr_zero(bits); wanted(step)) return step;
      }
    }
    return kNone;
  }

  void toggle(Index step) { key_ = {key_.low ^ keys_[step].low, key_.high ^ keys_[step].high}; }

  void run_step(Index step) {
    clear_ready(step);
    toggle(step);
    frontier_.run(step, [&](Index other) { set_ready(other); });
    ticks_ +=
        kPerStep + kPerLink * (std::ssize(graph_.reads[frontier_.step_of(step)]) + std::ssize(frontier_.next_of(step)));
  }

  void undo_to(Index wanted) {
    while (depth() > wanted) {
      const Index step = frontier_.done().back();
      for (const Index next : frontier_.next_of(step)) clear_ready(frontier_.step_of(next));
      set_ready(step);
      toggle(step);
      frontier_.undo();
    }
  }

  void run_free_steps() {
    const auto is_free = [&](Index step) { return frontier_.change_of(step) <= 0 && fits(step); };
    for (Index step = find_ready(0, is_free); step != kNone;) {
      run_step(step);
      const Index later = find_ready(step, is_free);
      step = later == kNone ? find_ready(0, is_free) : later;
    }
  }

  // Whether the steps since the choice leave no more live, and all depend on the first of them. Then no set between the
  // two has fewer live bytes than this one, so whatever can be done from there can be done from here.
  [[nodiscard]] bool is_as_good_as(const Choice& choice) {
    if (frontier_.live() > choice.live) return false;
    const auto since = std::span(frontier_.done()).subspan(choice.depth);
    ++stamp_;
    for (const Index step : since) {
      if (step != since[0] && stamps_[step] != stamp_) return false;
      for (const Index next : frontier_.next_of(step)) stamps_[frontier_.step_of(next)] = stamp_;
    }
    return true;
  }

  void advance() {
    Choice& choice = choices_.back();
    undo_to(choice.depth);
    const Index step = find_ready(choice.next, [&](Index ready) { return fits(ready); });
    if (step == kNone) {
      dead_.insert(key_);
      choices_.pop_back();
      return;
    }
    run_step(step);
    run_free_steps();
    choice.next = is_as_good_as(choice) ? graph_.size() : step + 1;
    ticks_ += kPerSet;
    if (!dead_.contains(key_)) choices_.push_back({depth(), frontier_.live()});
  }

  const LoadGraph& graph_;
  DeadSets& dead_;
  AnyFrontier frontier_;
  std::vector<std::uint64_t> ready_;  // a bit for each step
  std::vector<Key> keys_;
  Key key_{1, 1};  // of the finished steps; an empty slot has 0
  std::vector<Choice> choices_;
  std::vector<std::int64_t> stamps_ = std::vector<std::int64_t>(graph_.size());
  std::int64_t stamp_ = 0;
  Ticks ticks_;
};

}  // namespace

void DeadSets::set_limit(Bytes limit) {
  if (limit > limit_) *this = DeadSets(way_);
  limit_ = limit;
}

// The key's own slot, or an empty one, or one to overwrite.
std::size_t DeadSets::slot_of(const Key& key) const {
  const std::size_t mask = table_.size() - 1;
  for (std::size_t probe = 0; probe < kProbes; ++probe) {
    const std::size_t slot = (key.low + probe) & mask;
    if (table_[slot] == key || table_[slot] == Key()) return slot;
  }
  return (key.low + key.high % kProbes) & mask;
}

void DeadSets::insert(const Key& key) {
  if (2 * ++count_ > table_.size() && table_.size() < kMostSlots) {
    const std::vector<Key> old = std::exchange(table_, std::vector<Key>(std::max(kFirstSlots, 4 * table_.size())));
    for (const Key& known : old) {
      if (known != Key()) table_[slot_of(known)] = known;
    }
  }
  table_[slot_of(key)] = key;
}

SetOutcome search_sets(const LoadGraph& graph, std::span<const Index> names, DeadSets& dead, Ticks effort,
                       const Interrupt& interrupt) {
  if (dead.way() == Way::kBackward) return SetSearch<BackFrontier>(graph, names, dead).run(effort, interrupt);
  return SetSearch<Frontier>(graph, names, dead).run(effort, interrupt);
}

}  // namespace snugfit::order

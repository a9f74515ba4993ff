// The baselines that search for a good order in which to run first fit.
#include <functional>
#include <numeric>
#include <tuple>

#include "core/util/integer_math.h"
#include "tools/baselines/algorithms.h"

namespace snugfit::baseline {
namespace {

struct Attempt {
  Order order;
  Offsets offsets;
  Height peak = kSky;
  std::vector<std::size_t> highest{};  // the places in the order of the items that reach the peak

  [[nodiscard]] auto cost() const { return std::pair(peak, highest.size()); }
};

Attempt attempt(const Job& job, Order order, Ticks& ticks) {
  Construction made = first_fit_items(job, order);
  ticks += made.ticks + 20 * std::ssize(order);
  Attempt result{std::move(order), std::move(made.offsets)};
  if (result.offsets.empty()) return result;
  result.peak = job.instance.peak_of(result.offsets);
  for (std::size_t at = 0; at < result.order.size(); ++at) {
    bool reaches = false;
    job.instance.for_item(static_cast<Index>(result.order[at]), [&](Index block) {
      reaches = reaches || job.instance.top_of(block, result.offsets[block]) == result.peak;
    });
    if (reaches) result.highest.push_back(at);
  }
  return result;
}

template <class List>
auto any_from(const List& list, Random& random) {
  return list[random.below(list.size())];
}

// Moves items in an order. An alias class is one item already. The stages of a pipeline are separated from one
// another, so an item takes along those that it is separated from.
class Mover {
 public:
  explicit Mover(const Job& job) : leader_of_(job.lowered.buffer_of), partners_(job.problem.buffers()) {
    for (const auto [first, second] : job.problem.separations) {
      const Index a = job.lowered.groups.leader_of(first);
      const Index b = job.lowered.groups.leader_of(second);
      partners_[a].push_back(b);
      partners_[b].push_back(a);
    }
  }

  void move(Order& order, std::size_t from, std::size_t to) const {
    std::vector<bool> moves(partners_.size());
    const Index leader = leader_of_[order[from]];
    moves[leader] = true;
    for (const Index partner : partners_[leader]) moves[partner] = true;
    const auto stays = [&](std::uint32_t item) { return !moves[leader_of_[item]]; };
    const auto middle = order.begin() + static_cast<std::ptrdiff_t>(to);
    std::stable_partition(order.begin(), middle, stays);
    std::stable_partition(middle, order.end(), std::not_fn(stays));
  }

 private:
  const std::vector<Index>& leader_of_;
  std::vector<std::vector<Index>> partners_;  // by leader
};

// Two blocks to swap: one that conflicts with `block` and comes before it, and another such, or three times in four a
// neighbour's neighbour that comes before that neighbour.
std::optional<std::pair<Index, Index>> choose_swap(const Conflicts& conflicts, std::span<const std::size_t> place_of,
                                                   Index block, Random& random, Ticks& ticks) {
  std::vector<Index> near;
  std::vector<Index> far;
  for (const Index neighbour : conflicts[block]) {
    if (place_of[neighbour] < place_of[block]) near.push_back(neighbour);
    for (const Index next : conflicts[neighbour]) {
      if (place_of[next] < place_of[neighbour]) far.push_back(next);
    }
    ticks += 3 * std::ssize(conflicts[neighbour]);
  }
  if (near.empty()) return std::nullopt;
  const Index first = any_from(near, random);
  std::erase(near, first);
  std::erase(far, first);
  if (near.empty() && far.empty()) return std::nullopt;
  const bool reach_far = near.empty() || (!far.empty() && random.below(4) > 0);
  return std::pair(first, any_from(reach_far ? far : near, random));
}

}  // namespace

// Descends by moving one item at a time. When that stalls, it shakes the best order and descends again.
Offsets iterated_local_search(const Job& job) {
  constexpr int kPatience = 200;
  constexpr int kShakes = 3;
  Random random(job.options.seed);
  const Mover mover(job);
  Ticks ticks = 0;
  Attempt best = attempt(job, items_by_size(job), ticks);
  const auto unfinished = [&] { return !best.offsets.empty() && best.peak > job.enough() && !job.spent(ticks); };
  if (unfinished()) {
    Order by_lifetime = best.order;
    std::ranges::stable_sort(by_lifetime, std::greater(), [&](auto item) { return job.lifetime_of(item); });
    if (Attempt other = attempt(job, std::move(by_lifetime), ticks); other.cost() < best.cost())
      best = std::move(other);
  }
  const std::size_t items = best.order.size();
  Attempt current = best;
  for (int stalled = 0; items > 1 && unfinished();) {
    const bool shake = ++stalled > kPatience;
    Order order = shake ? best.order : current.order;
    if (!shake && random.below(2) == 0) {
      const std::size_t from = any_from(current.highest, random);
      mover.move(order, from, random.below(from + 1));
    } else {
      for (int move = 0; move < (shake ? kShakes : 1); ++move) {
        const std::size_t from = random.below(items);
        mover.move(order, from, random.below(items + 1));
      }
    }
    Attempt next = attempt(job, std::move(order), ticks);
    if (next.offsets.empty()) continue;
    if (shake || next.cost() < current.cost()) stalled = 0;
    if (shake || next.cost() <= current.cost()) current = std::move(next);
    if (current.cost() < best.cost()) best = current;
  }
  return std::move(best.offsets);
}

// TVM's USMP hill climb. Like it, this returns the last order that it accepted.
Offsets hill_climb(const Job& job) {
  constexpr int kAttempts = 500;
  const Conflicts conflicts = conflicts_of(job.instance);
  Order order(job.instance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::uint32_t block) {
    return std::tuple(job.instance.blocks[block].size, conflicts[block].size(), job.lowered.buffer_of[block]);
  });
  Random random(job.options.seed);
  Ticks ticks = 0;
  Attempt current = attempt(job, std::move(order), ticks);
  if (current.offsets.empty()) return {};
  std::vector<std::size_t> place_of(current.order.size());
  for (int round = 1; round < kAttempts && current.peak > job.enough() && !job.spent(ticks); ++round) {
    for (std::size_t at = 0; at < place_of.size(); ++at) place_of[current.order[at]] = at;
    const auto highest = static_cast<Index>(current.order[any_from(current.highest, random)]);
    const auto swap = choose_swap(conflicts, place_of, highest, random, ticks);
    if (!swap) continue;
    order = current.order;
    std::swap(order[place_of[swap->first]], order[place_of[swap->second]]);
    Attempt next = attempt(job, std::move(order), ticks);
    if (next.offsets.empty()) continue;
    // A worse plan has a chance, in whole percent, that falls with each round.
    const double loss = static_cast<double>(next.peak - current.peak) / static_cast<double>(next.peak);
    if (loss < 0 || random.below(100) < static_cast<int>(50 * loss / round)) current = std::move(next);
  }
  return std::move(current.offsets);
}

}  // namespace snugfit::baseline

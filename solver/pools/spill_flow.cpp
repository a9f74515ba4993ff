#include "solver/pools/spill_flow.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "core/util/wide.h"

namespace snugfit {
namespace {

constexpr int kScaleStep = 4;
constexpr int kFinestScale = 1 << 16;  // of the capacity; a pool of fewer units is solved exactly
constexpr Height kUnbounded = 2 * kMaxTotalBytes;
constexpr int kDetourFactor = 4;  // what leaving a section overloaded costs, in the highest price per byte

class Flow {
 public:
  explicit Flow(const SpillModel& model)
      : model_(model),
        nodes_(model.sections() + 1),
        surplus_(nodes_),
        potential_(nodes_),
        distance_(nodes_, kSky),
        entry_(nodes_) {
    const Cost dearest = choose_scale();
    std::vector<Edge> edges;
    edges.reserve(model.items.size() + 2 * model.excess.size());
    for (const SpillModel::Item& item : model.items) {
      edges.push_back({item.first, item.last, item.size, std::min(density_of(item), dearest)});
    }
    for (Section x = 0; x < model.sections(); ++x) {
      surplus_[x] += model.excess[x];
      surplus_[x + 1] -= model.excess[x];
      edges.push_back({x, x + 1, kUnbounded, kDetourFactor * dearest});
      edges.push_back({x + 1, x, kUnbounded, 0});
    }
    link(edges);
  }

  SpillEstimate run(Ticks effort, const Interrupt& interrupt) {
    const Height finest = std::max<Height>(model_.capacity / kFinestScale, 1);
    Height scale = finest;
    while (scale < model_.capacity / kScaleStep / kScaleStep) scale *= kScaleStep;
    SpillEstimate estimate{.fates = {}, .finished = true};
    for (; scale >= finest && estimate.finished; scale /= kScaleStep) {
      estimate.finished = balance(scale, effort, interrupt);
      estimate.bound = std::max(estimate.bound, bound());
      if (estimate.finished) estimate.fates = fates(scale);
    }
    estimate.ticks = ticks_;
    return estimate;
  }

 private:
  struct Edge {
    Section from, to;
    Height room;
    Cost cost;
  };
  struct Arc {
    Section to = 0;
    Index reverse = 0;
    Height room = 0;
    Cost cost = 0;
  };

  [[nodiscard]] Cost density_of(const SpillModel::Item& item) const {
    return static_cast<Cost>(std::min<Wide>(((Wide{item.price} << shift_) + item.size - 1) / item.size, kSky));
  }

  // Prices per unit are scaled up as far as the sums along any path allow. Returns the highest.
  Cost choose_scale() {
    const Cost most = kMaxTotalBytes / kDetourFactor / nodes_ / 64;
    shift_ = 60;
    for (const SpillModel::Item& item : model_.items) {
      while (shift_ > 0 && (Wide{item.price} << shift_) > Wide{most} * item.size) --shift_;
    }
    return most;
  }

  void link(const std::vector<Edge>& edges) {
    first_arc_.assign(nodes_ + 1, 0);
    for (const Edge& edge : edges) {
      ++first_arc_[edge.from];
      ++first_arc_[edge.to];
    }
    for (Section node = 0; node < nodes_; ++node) first_arc_[node + 1] += first_arc_[node];
    arcs_.resize(2 * edges.size());
    for (const Edge& edge : edges) {
      const Index forward = --first_arc_[edge.from];
      const Index backward = --first_arc_[edge.to];
      arcs_[forward] = {edge.to, backward, edge.room, edge.cost};
      arcs_[backward] = {edge.from, forward, 0, -edge.cost};
      if (arc_of_.size() < model_.items.size()) arc_of_.push_back(forward);
    }
    ticks_ += 20 * std::ssize(arcs_);
  }

  [[nodiscard]] Cost reduced_cost(Section from, const Arc& arc) const {
    return arc.cost + (potential_[from] - potential_[arc.to]);
  }

  void push(Arc& arc, Height amount) {
    arc.room -= amount;
    arcs_[arc.reverse].room += amount;
    surplus_[arcs_[arc.reverse].to] -= amount;
    surplus_[arc.to] += amount;
  }

  // One phase, which sees only amounts of at least `scale`. Returns false if it was cut short.
  bool balance(Height scale, Ticks effort, const Interrupt& interrupt) {
    for (Section node = 0; node < nodes_; ++node) {
      for (Index a = first_arc_[node]; a < first_arc_[node + 1]; ++a) {
        if (arcs_[a].room >= scale && reduced_cost(node, arcs_[a]) < 0) push(arcs_[a], arcs_[a].room);
      }
    }
    ticks_ += 4 * std::ssize(arcs_);
    auto sinks = std::ranges::count_if(surplus_, [&](Height surplus) { return surplus <= -scale; });
    for (Section source = 0; source < nodes_; ++source) {
      while (surplus_[source] >= scale && sinks > 0) {
        if (ticks_ > effort || interrupt.due()) return false;
        const Section sink = find_sink(source, scale);
        augment(source, sink);
        if (surplus_[sink] > -scale) --sinks;
      }
    }
    return true;
  }

  // Dijkstra's search, which leaves the path's arcs with no reduced cost.
  Section find_sink(Section source, Height scale) {
    const auto reach = [&](Section node, Cost distance, Index arc) {
      if (distance_[node] == kSky) reached_.push_back(node);
      distance_[node] = distance;
      entry_[node] = arc;
    };
    reach(source, 0, kNone);
    level_.assign(1, source);
    heap_.clear();
    Section node = source;
    for (std::size_t at = 0; surplus_[node] > -scale;) {
      if (at == level_.size()) {
        std::ranges::pop_heap(heap_, std::greater());
        const auto [distance, nearest] = heap_.back();
        heap_.pop_back();
        ticks_ += 30;
        if (distance == distance_[nearest]) level_.push_back(nearest);
        continue;
      }
      node = level_[at++];
      ticks_ += 10 + 4 * (first_arc_[node + 1] - first_arc_[node]);
      for (Index a = first_arc_[node]; a < first_arc_[node + 1]; ++a) {
        const Arc& arc = arcs_[a];
        if (arc.room < scale) continue;
        const Cost further = reduced_cost(node, arc);
        if (distance_[node] + further >= distance_[arc.to]) continue;
        reach(arc.to, distance_[node] + further, a);
        if (further == 0) {
          level_.push_back(arc.to);
          continue;
        }
        heap_.emplace_back(distance_[arc.to], arc.to);
        std::ranges::push_heap(heap_, std::greater());
        ticks_ += 10;
      }
    }
    const Cost length = distance_[node];
    for (const Section other : reached_)
      potential_[other] -= std::max<Cost>(length - std::exchange(distance_[other], kSky), 0);
    reached_.clear();
    return node;
  }

  void augment(Section source, Section sink) {
    const auto before = [&](Section node) { return arcs_[arcs_[entry_[node]].reverse].to; };
    Height amount = std::min(surplus_[source], -surplus_[sink]);
    for (Section node = sink; node != source; node = before(node)) amount = std::min(amount, arcs_[entry_[node]].room);
    for (Section node = sink; node != source; node = before(node)) push(arcs_[entry_[node]], amount);
  }

  // An item that is too small for the phase to see goes by the potentials.
  [[nodiscard]] std::vector<SpillEstimate::Fate> fates(Height scale) const {
    std::vector<SpillEstimate::Fate> fates;
    for (const Index index : arc_of_) {
      const Arc& arc = arcs_[index];
      const Arc& back = arcs_[arc.reverse];
      const bool is_seen = arc.room + back.room >= scale;
      const bool is_evicted = is_seen ? arc.room == 0 : reduced_cost(back.to, arc) < 0;
      const bool is_kept = is_seen && back.room == 0;
      fates.push_back(is_kept ? SpillEstimate::kKept : is_evicted ? SpillEstimate::kEvicted : SpillEstimate::kInPart);
    }
    return fates;
  }

  // Each section pays for its excess at its own price, and each item gives back what it would be overpaid.
  [[nodiscard]] Cost bound() {
    std::vector<Cost> prices_before{0};
    Wide value = 0;
    for (Section x = 0; x < model_.sections(); ++x) {
      const Cost price = std::max<Cost>(potential_[x + 1] - potential_[x], 0);
      prices_before.push_back(prices_before.back() + price);
      value += Wide{price} * model_.excess[x];
    }
    for (const SpillModel::Item& item : model_.items) {
      const Wide paid = Wide{item.size} * (prices_before[item.last] - prices_before[item.first]);
      value -= std::max<Wide>(paid - (Wide{item.price} << shift_), 0);
    }
    ticks_ += 5 * (nodes_ + std::ssize(model_.items));
    return static_cast<Cost>(std::clamp<Wide>(-(-value >> shift_), 0, kMaxTotalBytes));
  }

  const SpillModel& model_;
  Section nodes_;
  int shift_ = 0;
  std::vector<Index> first_arc_;  // by node
  std::vector<Arc> arcs_;
  std::vector<Index> arc_of_;  // by item
  std::vector<Height> surplus_;
  std::vector<Cost> potential_;

  std::vector<Cost> distance_;
  std::vector<Index> entry_;
  std::vector<Section> reached_;
  std::vector<Section> level_;  // in the order in which they are settled
  std::vector<std::pair<Cost, Section>> heap_;
  Ticks ticks_ = 0;
};

}  // namespace

SpillEstimate flow_spills(const SpillModel& model, Ticks effort, const Interrupt& interrupt) {
  return Flow(model).run(effort, interrupt);
}

}  // namespace snugfit

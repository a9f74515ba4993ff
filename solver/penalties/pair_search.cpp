#include "solver/penalties/pair_search.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/tuning.h"

namespace snugfit {

PairCdcl::PairCdcl(const PairGraph& graph, const Instance& instance)
    : graph_(graph), model_(learner_, graph, instance), cost_(learner_.add_integer(0, kNoPlan)) {
  std::vector<cdcl::Summand> excess = model_.penalties();
  excess.push_back({1, cdcl::negated(cost_)});
  learner_.require_sum(std::move(excess), 0);
}

Ticks PairCdcl::run(PairIncumbent& incumbent, const PairGoal& goal, Ticks effort, const Interrupt& interrupt) {
  using Verdict = cdcl::Solver::Verdict;
  Ticks ticks = 0;
  for (Verdict verdict = Verdict::kSolved;
       verdict == Verdict::kSolved && incumbent.cost > std::max(incumbent.bound, goal.enough);) {
    if (const Cost most = std::min(incumbent.cost - 1, goal.most); most < most_) {
      most_ = most;
      learner_.require_any({cdcl::at_most(cost_, most)});
      model_.suggest(incumbent.offsets);
    }
    verdict = learner_.run(effort - ticks, interrupt);
    ticks += learner_.take_ticks();
    if (verdict == Verdict::kRefuted) incumbent.bound = std::max(incumbent.bound, most_ + 1);
    if (verdict != Verdict::kSolved) continue;
    incumbent.offsets = model_.offsets();
    incumbent.cost = graph_.cost_of(incumbent.offsets);
    assert(incumbent.bound <= incumbent.cost && incumbent.cost <= most_);
  }
  return ticks;
}

RussianDolls::RussianDolls(const PairGraph& graph) : graph_(graph), doll_(graph.size() - 1) {
  if (graph.size() > tuning::kDollsMostNodes || !list_offsets()) {
    offsets_.clear();
    return;
  }
  for (const std::vector<Height>& offsets : offsets_) {
    prices_.emplace_back(offsets.size());
    broken_.emplace_back(offsets.size());
  }
  cheapest_.resize(graph.size());
  least_from_.resize(graph.size() + 1);
  placed_.resize(graph.size());
  best_.resize(graph.size());
}

bool RussianDolls::list_offsets() {
  offsets_.resize(graph_.size());
  std::vector<std::pair<Index, Height>> found;
  const auto add = [&](Index node, Height height) {
    const Height offset = graph_.nodes[node].align_up(std::max<Height>(height, 0));
    if (offset > graph_.nodes[node].highest) return true;
    const auto at = std::ranges::lower_bound(offsets_[node], offset);
    if (at != offsets_[node].end() && *at == offset) return true;
    offsets_[node].insert(at, offset);
    found.emplace_back(node, offset);
    return offsets_[node].size() <= tuning::kDollsMostOffsets;
  };
  for (Index node = 0; node < graph_.size(); ++node) add(node, 0);
  while (!found.empty()) {
    const auto [node, offset] = found.back();
    found.pop_back();
    for (const Link& link : graph_.nodes[node].links) {
      ticks_ += 10;
      if (!add(link.other, offset - link.low)) return false;
    }
  }
  return true;
}

// Adds or takes back what the node, where it is placed, costs each offset of the later nodes.
void RussianDolls::charge(Index node, int sign) {
  for (const Link& link : graph_.nodes[node].links) {
    if (link.other < node) continue;
    const std::vector<Height>& offsets = offsets_[link.other];
    std::vector<Cost>& prices = prices_[link.other];
    std::vector<Index>& broken = broken_[link.other];
    Cost cheapest = kNoPlan;
    for (std::size_t at = 0; at < offsets.size(); ++at) {
      if (link.broken_at(placed_[node] - offsets[at])) {
        broken[at] += link.cost == kHard ? sign : 0;
        prices[at] += link.cost == kHard ? 0 : sign * link.cost;
      }
      if (broken[at] == 0) cheapest = std::min(cheapest, prices[at]);
    }
    cheapest_[link.other] = cheapest;
    ticks_ += 8 + 2 * std::ssize(offsets);
  }
}

// Returns false if the effort ran out.
bool RussianDolls::descend(Index node, Cost paid) {
  if (node == graph_.size()) {
    best_ = placed_;
    best_cost_ = paid;
    return true;
  }
  const Ticks before = std::exchange(ticks_, ticks_ + 20 + graph_.size() - node);
  if (ticks_ >= effort_ || ((before ^ ticks_) >> 14 != 0 && interrupt_->due())) return false;
  Cost later = 0;
  for (Index other = node + 1; other < graph_.size() && later < kNoPlan; ++other) later += cheapest_[other];
  later = std::min(later, kNoPlan);
  // Links from this node to later ones are in neither `paid` nor `later`, so the doll that starts here bounds them too,
  // unless it is the one being solved.
  const Cost within = least_from_[node == doll_ ? node + 1 : node];
  const std::size_t count = offsets_[node].size();
  const std::size_t guess = std::ranges::lower_bound(offsets_[node], best_[node]) - offsets_[node].begin();
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t at = (guess + step) % count;
    if (broken_[node][at] > 0 || later >= best_cost_ - (paid + prices_[node][at] + within)) continue;
    placed_[node] = offsets_[node][at];
    charge(node, 1);
    const bool finished = descend(node + 1, paid + prices_[node][at]);
    charge(node, -1);
    if (!finished) return false;
  }
  return true;
}

Ticks RussianDolls::run(PairIncumbent& incumbent, Ticks effort, const Interrupt& interrupt) {
  effort_ = effort;
  interrupt_ = &interrupt;
  for (; incumbent.bound < incumbent.cost; --doll_) {
    best_cost_ = incumbent.cost == kNoPlan ? kNoPlan : graph_.cost_of(incumbent.offsets, doll_);
    if (incumbent.cost != kNoPlan && doll_ == graph_.size() - 1) best_ = incumbent.offsets;
    const bool finished = descend(doll_, 0);
    if (doll_ == 0 && best_cost_ < incumbent.cost) {
      incumbent.offsets = best_;
      incumbent.cost = best_cost_;
    }
    if (!finished) break;
    assert(best_cost_ >= least_from_[doll_ + 1]);  // a doll holds the last one
    least_from_[doll_] = best_cost_;
    incumbent.bound = std::max(incumbent.bound, best_cost_);
  }
  return std::exchange(ticks_, 0);
}

}  // namespace snugfit

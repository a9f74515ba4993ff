// TelaMalloc (Maas, Beaugnon, Chauhan and Ilbeyi, ASPLOS 2023): heuristics choose each placement, and a constraint
// solver says whether the rest can still fit. Bounds propagation stands in for its CP-SAT. The search is incomplete.
#include <array>
#include <numeric>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "tools/baselines/algorithms.h"

namespace snugfit::baseline {
namespace {

// The depths of the two latest placements that a fact rests on.
struct Reason {
  Index latest = kNone;
  Index second = kNone;

  Reason operator|(Reason other) const {
    const Index top = std::max(latest, other.latest);
    return {top, std::max(latest == top ? second : latest, other.latest == top ? other.second : other.latest)};
  }
};

// The offsets that each block can still take. Of two blocks in conflict, one must lie below the other.
class Domains {
 public:
  Domains(const Instance& instance, const Conflicts& conflicts, Height capacity, Ticks& ticks)
      : instance_(instance),
        conflicts_(conflicts),
        ticks_(ticks),
        bounded_(capacity < kMaxTotalBytes),
        queued_(instance.size()) {
    for (Index b = 0; b < instance.size(); ++b) domains_.push_back({instance.align_up(b, 0), capacity - size_of(b)});
  }

  [[nodiscard]] bool placed(Index block) const { return domains_[block].depth != kNone; }
  [[nodiscard]] Height offset_of(Index block) const { return domains_[block].low; }
  [[nodiscard]] std::size_t mark() const { return trail_.size(); }
  void undo(std::size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) domains_[trail_.back().first] = trail_.back().second;
  }

  // Puts the block at its lowest feasible offset. Returns the reason if that leaves some block with none.
  std::optional<Reason> place(Index block, Index depth) {
    const Reason own{depth};
    Domain domain = domains_[block];
    Reason why = domain.why_low | own;
    below_.clear();
    for (const Index other : conflicts_[block]) {
      if (placed(other)) below_.emplace_back(offset_of(other), other);
    }
    std::ranges::sort(below_);
    ticks_ += 100 + 3 * std::ssize(conflicts_[block]) + 30 * std::ssize(below_);
    for (const auto& [offset, other] : below_) {
      if (offset >= domain.low + size_of(block)) break;
      if (offset + size_of(other) <= domain.low) continue;
      domain.low = instance_.align_up(block, offset + size_of(other));
      why = why | Reason{domains_[other].depth};
    }
    if (domain.low > domain.high) return why | domain.why_high;
    update(block, {domain.low, domain.low, own, own, depth});
    return bounded_ ? propagate() : std::nullopt;
  }

 private:
  struct Domain {
    Height low = 0, high = 0;
    Reason why_low{}, why_high{};
    Index depth = kNone;  // at which it was placed
  };

  [[nodiscard]] Height size_of(Index block) const { return instance_.blocks[block].size; }

  void update(Index block, const Domain& domain) {
    trail_.emplace_back(block, std::exchange(domains_[block], domain));
    if (!queued_[block]) queue_.push_back(block);
    queued_[block] = true;
  }

  // If `upper` cannot lie below `lower`, it lies above it.
  std::optional<Reason> order(Index lower, Index upper) {
    if (domains_[upper].low + size_of(upper) <= domains_[lower].high) return std::nullopt;
    Domain under = domains_[lower];
    Domain over = domains_[upper];
    const Reason forced = over.why_low | under.why_high;
    const Height low = instance_.align_up(upper, under.low + size_of(lower));
    if (low > over.high) return forced | under.why_low | over.why_high;
    if (low > over.low) update(upper, {low, over.high, forced | under.why_low, over.why_high, over.depth});
    const Height high = over.high - size_of(lower);
    if (high < under.high) update(lower, {under.low, high, under.why_low, forced | over.why_high, under.depth});
    return std::nullopt;
  }

  std::optional<Reason> propagate() {
    std::optional<Reason> conflict;
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows meanwhile.
    for (std::size_t next = 0; next < queue_.size(); ++next) {
      const Index block = queue_[next];
      queued_[block] = false;
      for (const Index other : conflicts_[block]) {
        if (!conflict) conflict = order(block, other);
        if (!conflict) conflict = order(other, block);
        if (conflict) break;
        ticks_ += 6;
      }
    }
    queue_.clear();
    return conflict;
  }

  const Instance& instance_;
  const Conflicts& conflicts_;
  Ticks& ticks_;
  bool bounded_;  // if not, nothing can fail, and so nothing needs propagating
  std::vector<Domain> domains_;
  std::vector<std::pair<Index, Domain>> trail_;
  std::vector<Index> queue_;
  std::vector<bool> queued_;
  std::vector<std::pair<Height, Index>> below_;
};

// A phase is the blocks that are live in one stretch of time whose load reaches a share of the capacity, and that are
// in no earlier phase. The shares go from 100% down to 20%, and then one phase takes the rest.
std::vector<Index> phases_of(const Instance& instance, Height capacity) {
  const std::vector<Height> loads = section_loads(instance);
  std::vector<Index> phase_of(instance.size(), kNone);
  Index phases = 0;
  for (const int tenths : {10, 9, 8, 7, 6, 5, 4, 3, 2, 0}) {
    std::vector<Height> earliness(loads.size(), -kSky);  // minus the number of the section's stretch
    for (std::size_t x = 0; x < loads.size(); ++x) {
      if (loads[x] < capacity / 10 * tenths + capacity % 10 * tenths / 10) continue;
      earliness[x] = x > 0 && earliness[x - 1] != -kSky ? earliness[x - 1] : -phases++;
    }
    const std::vector<Height> earliest = max_by_block(instance, earliness);
    for (Index b = 0; b < instance.size(); ++b) {
      if (phase_of[b] == kNone && earliest[b] != -kSky) phase_of[b] = static_cast<Index>(-earliest[b]);
    }
  }
  return phase_of;
}

class BacktrackingSearch {
 public:
  BacktrackingSearch(const Job& job, const Conflicts& conflicts, Height capacity, Ticks& ticks)
      : job_(job), ticks_(ticks), domains_(job.instance, conflicts, capacity, ticks) {
    const std::vector<Index> phase_of = phases_of(job.instance, capacity);
    for (std::size_t measure = 0; measure < kMeasures; ++measure) {
      std::vector<Index>& ranking = rankings_[measure];
      ranking.resize(job.instance.size());
      std::iota(ranking.begin(), ranking.end(), 0);
      std::ranges::stable_sort(ranking, {}, [&](Index block) {
        const double lifetime = job.lifetime_of(block);
        const auto size = static_cast<double>(job.instance.blocks[block].size);
        return std::pair(phase_of[block], -std::array{lifetime, size, lifetime * size}[measure]);
      });
    }
    ticks_ += Ticks{1500} * job.instance.size();
  }

  // No offsets if it runs out of choices or of time.
  Offsets run(Ticks until) {
    descend({});
    while (std::ssize(steps_) <= job_.instance.size()) {
      if (ticks_ >= until || job_.options.interrupt.due()) return {};
      Step& step = steps_.back();
      if (step.tried == step.candidates.size()) {
        if (steps_.size() == 1) return {};
        jump_back();
        continue;
      }
      domains_.undo(step.mark);
      const auto conflict = domains_.place(step.candidates[step.tried++], static_cast<Index>(steps_.size() - 1));
      if (conflict) {
        step.conflict = *conflict;
      } else {
        descend(step.cursors);
      }
    }
    Offsets offsets(job_.instance.size());
    for (Index b = 0; b < job_.instance.size(); ++b) offsets[b] = domains_.offset_of(b);
    return offsets;
  }

 private:
  static constexpr std::size_t kMeasures = 3;  // lifetime, size and area
  static constexpr std::size_t kMostCandidates = 16;
  static constexpr std::int64_t kStuckAfter = 100;
  using Cursors = std::array<std::size_t, kMeasures>;

  struct Step {
    Cursors cursors;  // the first block in each ranking that is not yet placed
    std::size_t mark;
    std::int64_t backtracks_before;
    std::vector<Index> candidates{};
    std::size_t tried = 0;
    Reason conflict{};
  };

  void descend(Cursors cursors) {
    Step& step = steps_.emplace_back(Step{cursors, domains_.mark(), backtracks_});
    if (std::ssize(steps_) > job_.instance.size()) return;
    for (std::size_t measure = 0; measure < kMeasures; ++measure) {
      while (domains_.placed(rankings_[measure][step.cursors[measure]])) ++step.cursors[measure];
      const Index block = rankings_[measure][step.cursors[measure]];
      if (std::ranges::count(step.candidates, block) == 0) step.candidates.push_back(block);
    }
  }

  // Goes to the second-latest placement in the last conflict, where the blocks that failed here are tried next.
  void jump_back() {
    const Step failed = std::move(steps_.back());
    steps_.pop_back();
    ++backtracks_;
    std::size_t depth = steps_.size() - 1;
    if (failed.conflict.second != kNone) depth = std::min<std::size_t>(depth, failed.conflict.second);
    // After too many backtracks under one step, it leaves that step's subtree.
    const auto stuck = std::ranges::partition_point(
        steps_, [&](const Step& step) { return backtracks_ - step.backtracks_before > kStuckAfter; });
    if (stuck != steps_.begin() && backtracks_ % kStuckAfter == 0) {
      depth = std::min<std::size_t>(depth, stuck - steps_.begin() - 1);
    }
    steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(depth) + 1, steps_.end());
    Step& step = steps_.back();
    step.conflict = {};
    auto next = static_cast<std::ptrdiff_t>(step.tried);
    for (const Index block : failed.candidates) {
      if (step.candidates.size() == kMostCandidates || std::ranges::count(step.candidates, block) > 0) continue;
      step.candidates.insert(step.candidates.begin() + next++, block);
    }
  }

  const Job& job_;
  Ticks& ticks_;
  Domains domains_;
  std::array<std::vector<Index>, kMeasures> rankings_;  // by phase, and then by the measure
  std::vector<Step> steps_;
  std::int64_t backtracks_ = 0;
};

}  // namespace

Offsets telamalloc(const Job& job) {
  const Conflicts conflicts = conflicts_of(job.instance);
  return fit_or_bisect(job, [&](Height capacity, Ticks& ticks, Ticks until) {
    return BacktrackingSearch(job, conflicts, capacity, ticks).run(until);
  });
}

}  // namespace snugfit::baseline

#include "test/support/model_oracle.h"

#include <algorithm>
#include <numeric>

namespace snugfit::test {
namespace {

bool listed(const std::vector<BufferPair>& pairs, std::size_t a, std::size_t b) {
  return std::ranges::any_of(pairs, [&](BufferPair p) { return std::minmax(p.first, p.second) == std::minmax(a, b); });
}

ByteRange held(const Problem& problem, std::size_t b, Time t) {
  if (t < problem.lower[b] || t >= problem.upper[b]) return {};
  for (const Gap& gap : problem.gaps) {
    if (gap.buffer == b && gap.lower <= t && t < gap.upper) return {gap.low, gap.high};
  }
  return {0, problem.size[b]};
}

bool over_before(const Clocks& clocks, std::size_t a, std::size_t b) {
  for (std::size_t stream = 0; stream < clocks.streams; ++stream) {
    if (clocks.upper_of(a)[stream] > clocks.lower_of(b)[stream]) return false;
  }
  return true;
}

class Judge {
 public:
  Judge(const Problem& problem, std::span<const Term> terms)
      : problem_(problem), terms_(terms), group_(problem.buffers()) {
    std::iota(group_.begin(), group_.end(), 0);
    for (const Alias& alias : problem.aliases) {
      std::ranges::replace(group_, std::size_t{group_[alias.buffer]}, std::size_t{group_[alias.base]});
    }
  }

  // Whether the plan's last buffer breaks no rule, by itself or with an earlier one.
  [[nodiscard]] bool admits(std::span<const Placement> plan) const {
    const std::size_t b = plan.size() - 1;
    const Bytes offset = plan[b].offset;
    const Bytes end = offset + problem_.size[b];
    const Pool& pool = problem_.pool(plan[b].pool);
    const auto reserved = [&](ByteRange range) { return std::max(range.begin, offset) < std::min(range.end, end); };
    if (std::ranges::count(problem_.pools_of(b), plan[b].pool) == 0 || end > pool.capacity.value_or(end) ||
        (pool.base + offset) % problem_.alignment_of(b) != 0 || (pool.base + offset) % pool.alignment != 0 ||
        (problem_.pin_of(b) != kNoOffset && problem_.pin[b] != offset) ||
        std::ranges::any_of(pool.reserved, reserved)) {
      return false;
    }
    for (const auto [view, base, displacement] : problem_.aliases) {
      if (std::max(view, base) != b) continue;
      if (plan[view].pool != plan[base].pool || plan[view].offset != plan[base].offset + displacement) return false;
    }
    for (std::size_t a = 0; a < b; ++a) {
      if (touch(plan, a, b) && clash(plan, a, b)) return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<Cost> values(std::span<const Placement> plan) const {
    TermValues all;
    for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
      Bytes peak = 0;
      for (const ByteRange range : problem_.pool(pool).reserved) peak = std::max(peak, range.end);
      for (std::size_t b = 0; b < plan.size(); ++b) {
        if (plan[b].pool != pool) continue;
        peak = std::max(peak, plan[b].offset + problem_.size[b]);
        const bool priced = !problem_.spill_cost.empty() && problem_.spill_cost[b] >= 0;
        const Cost cost = priced ? problem_.spill_cost[b] : problem_.size[b];
        for (int rank = 0; problem_.pools_of(b)[rank] != pool; ++rank) all[Term::kSpill] += cost;
      }
      all[Term::kTotalPeak] += peak;
      all[Term::kMaxPeak] = std::max(all[Term::kMaxPeak], peak);
    }
    for (const auto [a, b, cost] : problem_.penalties) {
      if (std::max(a, b) >= plan.size() || !touch(plan, a, b) || group_[a] == group_[b]) continue;
      if (!live_together(problem_, a, b) || excluded(problem_, a, b)) all[Term::kReuseCost] += cost;
    }
    std::vector<Cost> values;
    for (const Term term : terms_) values.push_back(all[term]);
    return values;
  }

 private:
  static bool meet(Placement a, ByteRange of_a, Placement b, ByteRange of_b) {
    return a.pool == b.pool &&
           std::max(a.offset + of_a.begin, b.offset + of_b.begin) < std::min(a.offset + of_a.end, b.offset + of_b.end);
  }

  [[nodiscard]] bool touch(std::span<const Placement> plan, std::size_t a, std::size_t b) const {
    return meet(plan[a], {0, problem_.size[a]}, plan[b], {0, problem_.size[b]});
  }

  [[nodiscard]] bool clash(std::span<const Placement> plan, std::size_t a, std::size_t b) const {
    if (listed(problem_.separations, a, b)) return true;
    if (group_[a] == group_[b]) return false;
    if (std::ranges::count(problem_.exclusive, a) + std::ranges::count(problem_.exclusive, b) > 0) return true;
    if (excluded(problem_, a, b)) return false;
    for (const auto [buffer, other, distance] : problem_.may_share) {
      if (std::minmax(buffer, other) != std::minmax(a, b)) continue;
      const Bytes below = plan[other].offset - plan[buffer].offset;
      if (distance == MayShare::kSameOffset ? below == 0 : below >= distance) return false;
    }
    if (problem_.has_clocks()) return live_together(problem_, a, b);
    for (Time t = problem_.lower[a]; t < problem_.upper[a]; ++t) {
      if (meet(plan[a], held(problem_, a, t), plan[b], held(problem_, b, t))) return true;
    }
    return false;
  }

  const Problem& problem_;
  std::span<const Term> terms_;
  std::vector<std::size_t> group_;
};

class Enumeration {
 public:
  Enumeration(const Problem& problem, std::span<const Term> terms) : problem_(problem), judge_(problem, terms) {
    // Enough to stack everything over the highest pin or reserved range, at alignments that combine to at most 12.
    for (const Bytes size : problem.size) highest_ += size + (problem.alignment.empty() ? 1 : 11);
  }

  Truth run() {
    extend();
    return {steps_left_ > 0, best_};
  }

 private:
  void extend() {
    const std::vector<Cost> values = judge_.values(plan_);
    if (best_ && values >= *best_) return;  // no term falls as buffers are added
    if (plan_.size() == problem_.buffers()) {
      best_ = values;
      return;
    }
    for (const PoolIndex pool : problem_.pools_of(plan_.size())) {
      for (Bytes offset = 0; offset <= problem_.pool(pool).capacity.value_or(highest_) && --steps_left_ > 0; ++offset) {
        plan_.push_back({pool, offset});
        if (judge_.admits(plan_)) extend();
        plan_.pop_back();
      }
    }
  }

  const Problem& problem_;
  Judge judge_;
  Bytes highest_ = 10;
  std::vector<Placement> plan_;
  std::optional<std::vector<Cost>> best_;
  int steps_left_ = 60'000;
};

void add_pools(Problem& problem, ModelFeatures features, Random& random) {
  problem.pools.resize(features.pools ? 1 + static_cast<int>(features.flexible) + random.below(2) : 1);
  for (Pool& pool : problem.pools) {
    if (random.below(4) > 0) pool.capacity = (features.flexible ? 3 : 6) + random.below(8);
    if (!features.pools) continue;
    if (random.below(3) == 0) pool.base = random.below(4);
    if (random.below(5) == 0) pool.alignment = 2;
    const Bytes begin = random.below(3);
    if (random.below(4) == 0) pool.reserved.push_back({begin, begin + 1 + (begin < 2 ? random.below(2) : 0)});
  }
  for (std::size_t b = 0; problem.pools.size() > 1 && b < problem.buffers(); ++b) {
    std::vector<PoolIndex>& allowed = problem.allowed_pools.emplace_back(problem.pools.size());
    std::iota(allowed.begin(), allowed.end(), 0);
    if (random.below(3) == 0) std::swap(allowed[0], allowed[random.below(allowed.size())]);
    if (!features.flexible || problem.pin_of(b) != kNoOffset || random.below(5) == 0) allowed.resize(1);
  }
}

// Most entries lie within an arm of the one before.
void add_branches(Problem& problem, Random& random) {
  std::vector<std::size_t> all(problem.buffers());
  std::iota(all.begin(), all.end(), 0);
  for (int count = random.below(4); count > 0; --count) {
    const bool nested = !problem.branches.empty() && random.below(3) > 0;
    const std::vector<std::size_t> candidates = nested ? problem.branches.back()[0] : all;
    Branch branch(2 + random.below(2));
    for (const std::size_t b : candidates) {
      if (random.below(4) > 0) branch[random.below(2) == 0 ? 0 : random.below(branch.size())].push_back(b);
    }
    if (!branch[1].empty() && random.below(10) == 0) branch[1].push_back(branch[1][0]);
    problem.branches.push_back(branch);
  }
  if (random.below(2) == 0) std::ranges::reverse(problem.branches);
}

// Each stream sees the lifetimes a little differently.
void replace_times_by_clocks(Problem& problem, Random& random) {
  Clocks& clocks = problem.clocks;
  clocks.streams = 1 + random.below(3);
  for (std::size_t b = 0; b < problem.buffers(); ++b) {
    for (std::size_t stream = 0; stream < clocks.streams; ++stream) {
      const Time lag = random.below(3) == 0 ? random.below(4) : 0;
      clocks.lower.push_back(problem.lower[b] - lag);
      clocks.upper.push_back(random.below(3) == 0 ? problem.lower[b] - lag : problem.upper[b] - lag);
    }
  }
  problem.lower.clear();
  problem.upper.clear();
  problem.gaps.clear();
}

}  // namespace

bool live_together(const Problem& problem, std::size_t a, std::size_t b) {
  if (const Clocks& clocks = problem.clocks; problem.has_clocks()) {
    return problem.size[a] > 0 && problem.size[b] > 0 && !over_before(clocks, a, a) && !over_before(clocks, b, b) &&
           !over_before(clocks, a, b) && !over_before(clocks, b, a);
  }
  const auto holds = [&](std::size_t buffer, Time t) {
    return held(problem, buffer, t).begin < held(problem, buffer, t).end;
  };
  for (Time t = problem.lower[a]; t < problem.upper[a]; ++t) {
    if (holds(a, t) && holds(b, t)) return true;
  }
  return false;
}

bool excluded(const Problem& problem, std::size_t a, std::size_t b) {
  for (const Branch& branch : problem.branches) {
    const auto arm_of = [&](std::size_t buffer) {
      return std::ranges::find_if(branch, [&](const auto& arm) { return std::ranges::count(arm, buffer) > 0; });
    };
    if (arm_of(a) != branch.end() && arm_of(b) != branch.end() && arm_of(a) != arm_of(b)) return true;
  }
  return listed(problem.exclusions, a, b);
}

std::optional<std::vector<Cost>> judge(const Problem& problem, std::span<const Placement> plan,
                                       std::span<const Term> terms) {
  const Judge judge(problem, terms);
  for (std::size_t placed = 1; placed <= plan.size(); ++placed) {
    if (!judge.admits(plan.first(placed))) return std::nullopt;
  }
  return judge.values(plan);
}

Truth enumerate(const Problem& problem, std::span<const Term> terms) { return Enumeration(problem, terms).run(); }

Problem random_buffers(Random& random) {
  Problem problem;
  const bool aligned = random.below(3) == 0;
  const bool pinned = random.below(3) == 0;
  const bool gapped = random.below(3) == 0;
  for (std::size_t b = 0, buffers = 2 + random.below(6); b < buffers; ++b) {
    const Time lower = random.below(6);
    const Time length = random.below(20) == 0 ? 0 : 1 + random.below(4);
    const Bytes size = random.below(20) == 0 ? 0 : 1 + random.below(random.below(3) == 0 ? 6 : 3);
    problem.lower.push_back(lower);
    problem.upper.push_back(lower + length);
    problem.size.push_back(size);
    if (aligned) problem.alignment.push_back(random.below(2) == 0 ? 1 : 1 + random.below(4));
    if (pinned) problem.pin.push_back(random.below(4) == 0 ? random.below(6) : kNoOffset);
    if (!gapped || length == 0 || random.below(2) == 0) continue;
    const Time from = lower + random.below(length);
    const Bytes low = random.below(size + 1);
    problem.gaps.push_back({b, from, from + 1, low, random.below(2) == 0 ? low : low + random.below(size - low + 1)});
  }
  return problem;
}

void constrain(Problem& problem, ModelFeatures features, Random& random) {
  add_pools(problem, features, random);
  const auto pairs = [&](bool wanted, int most) {
    std::vector<BufferPair> drawn(wanted ? random.below(most + 1) : 0);
    for (auto& [a, b] : drawn) {
      a = random.below(problem.buffers());
      b = (a + 1 + random.below(problem.buffers() - 1)) % problem.buffers();
    }
    return drawn;
  };
  const std::size_t favourite = std::ranges::max_element(problem.size) - problem.size.begin();
  for (auto [view, base] : pairs(features.aliases, 3)) {
    if (view != favourite && random.below(2) == 0) base = favourite;
    problem.aliases.push_back(
        {view, base, random.below(std::max<Bytes>(problem.size[base] - problem.size[view], 0) + 1)});
    if (problem.pools.size() > 1 && problem.pin_of(view) == kNoOffset && random.below(4) > 0) {
      problem.allowed_pools[view] = problem.allowed_pools[base];
    }
  }
  problem.separations = pairs(features.relations, 4);
  problem.exclusions = pairs(features.relations, 5);
  if (features.relations && random.below(4) == 0) problem.exclusive.push_back(random.below(problem.buffers()));
  for (const auto [a, b] : pairs(features.penalties, 14)) problem.penalties.push_back({a, b, random.below(4)});
  for (const auto [a, b] : pairs(features.may_share, 7)) {
    problem.may_share.push_back({a, b, random.below(2) == 0 ? MayShare::kSameOffset : random.below(4)});
  }
  if (features.branches) add_branches(problem, random);
  if (features.clocks) replace_times_by_clocks(problem, random);
  for (std::size_t b = 0; features.spill_costs && b < problem.buffers(); ++b) {
    problem.spill_cost.push_back(random.below(8) - 1);
  }

  if (random.below(3) == 0) return;
  std::vector terms{Term::kTotalPeak, Term::kMaxPeak, Term::kReuseCost, Term::kSpill, Term::kOverflow};
  for (int count = 1 + random.below(4); count > 0; --count) {
    std::swap(terms.back(), terms[random.below(terms.size())]);
    problem.objective.push_back(terms.back());
    terms.pop_back();
  }
}

}  // namespace snugfit::test

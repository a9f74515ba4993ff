#include "tools/baselines/job.h"

#include <tuple>

#include "cpu/greedy/first_fit.h"
#include "tools/metrics/layout.h"

namespace snugfit::baseline {

double Job::lifetime_of(Index block) const {
  const Index buffer = lowered.buffer_of[block];
  return duration_of(problem.lower[buffer], problem.upper[buffer]);
}

Order items_by_size(const Job& job) {
  const Instance& instance = job.instance;
  std::vector<std::tuple<Height, double, Index, Index>> keys;
  std::vector<bool> seen(instance.size());
  for (Index block = 0; block < instance.size(); ++block) {
    if (seen[block]) continue;
    Height extent = 0;
    instance.for_item(block, [&](Index member) {
      seen[member] = true;
      extent = std::max(extent, instance.blocks[member].size);
    });
    keys.emplace_back(-extent, -job.lifetime_of(block), job.lowered.buffer_of[block], block);
  }
  std::ranges::sort(keys);
  Order items;
  for (const auto& key : keys) items.push_back(std::get<3>(key));
  return items;
}

Construction first_fit_items(const Job& job, const Order& items) {
  Order blocks;
  blocks.reserve(job.instance.size());
  for (const std::uint32_t item : items) {
    job.instance.for_item(static_cast<Index>(item), [&](Index block) { blocks.push_back(block); });
  }
  return first_fit(job.instance, blocks, {}, job.options.interrupt);
}

Conflicts conflicts_of(const Instance& instance) {
  constexpr std::int64_t kMostConflicts = 30'000'000;
  // Blocks are in order of their first section, so those that start during one follow it directly.
  const auto end_of = [&](Index block) {
    const auto& blocks = instance.blocks;
    return std::ranges::lower_bound(blocks, blocks[block].last, {}, &Block::first) - blocks.begin();
  };
  std::int64_t pairs = 0;
  for (Index block = 0; block < instance.size(); ++block) pairs += end_of(block) - block - 1;
  if (pairs > kMostConflicts) {
    throw Unsupported("needs a conflict graph, and this one has more than " + std::to_string(kMostConflicts) +
                      " edges");
  }
  Conflicts conflicts(instance.size());
  for (Index block = 0; block < instance.size(); ++block) {
    for (Index later = block + 1, end = static_cast<Index>(end_of(block)); later < end; ++later) {
      conflicts[block].push_back(later);
      conflicts[later].push_back(block);
    }
  }
  return conflicts;
}

Offsets fit_or_bisect(const Job& job, const Fitter& fit) {
  constexpr Ticks kProbes = 6;
  constexpr Ticks kLongestFirstPlan = 10'000 * kMillisecond;
  Ticks ticks = 0;
  if (job.capacity) return *job.capacity < job.lowered.load ? Offsets() : fit(*job.capacity, ticks, job.options.work);
  // With room for anything, the first descent succeeds.
  Offsets best = fit(kMaxTotalBytes, ticks, std::max(job.options.work, kLongestFirstPlan));
  if (best.empty()) return {};
  for (Height low = job.enough(), high = job.instance.peak_of(best); low < high && !job.spent(ticks);) {
    const Height middle = low + (high - low) / 2;
    if (Offsets found = fit(middle, ticks, ticks + job.options.work / kProbes); found.empty()) {
      low = middle + 1;
    } else {
      high = job.instance.peak_of(found);
      best = std::move(found);
    }
  }
  return best;
}

}  // namespace snugfit::baseline

#include "core/subproblem.h"

#include <algorithm>
#include <iterator>

#include "core/util/gather.h"

namespace snugfit {
namespace {

constexpr std::size_t kLeftOut = -1;

// The entries whose buffers, named by `members`, are all kept.
template <class Entry, class... Members>
std::vector<Entry> renumber(const std::vector<Entry>& entries, std::span<const std::size_t> position,
                            Members... members) {
  std::vector<Entry> kept;
  for (Entry entry : entries) {
    ((entry.*members = position[entry.*members]), ...);
    if (((entry.*members != kLeftOut) && ...)) kept.push_back(entry);
  }
  return kept;
}

std::vector<std::size_t> renumber(const std::vector<std::size_t>& buffers, std::span<const std::size_t> position) {
  std::vector<std::size_t> kept;
  for (const std::size_t buffer : buffers) {
    if (position[buffer] != kLeftOut) kept.push_back(position[buffer]);
  }
  return kept;
}

// Without the arms that are left empty, and the choices that are left with one arm.
std::vector<Branch> renumber(const std::vector<Branch>& branches, std::span<const std::size_t> position) {
  std::vector<Branch> kept;
  for (const Branch& branch : branches) {
    Branch arms;
    for (const std::vector<std::size_t>& arm : branch) {
      if (std::vector<std::size_t> members = renumber(arm, position); !members.empty()) {
        arms.push_back(std::move(members));
      }
    }
    if (arms.size() > 1) kept.push_back(std::move(arms));
  }
  return kept;
}

Clocks clocks_of(const Clocks& whole, std::span<const std::size_t> buffers) {
  Clocks some;
  some.streams = whole.streams;
  for (const std::size_t buffer : buffers) {
    std::ranges::copy(whole.lower_of(buffer), std::back_inserter(some.lower));
    std::ranges::copy(whole.upper_of(buffer), std::back_inserter(some.upper));
  }
  return some;
}

Problem without_pools(const Problem& whole, std::span<const std::size_t> buffers) {
  Problem some;
  for (const auto column : {&Problem::lower, &Problem::upper, &Problem::size, &Problem::alignment, &Problem::pin,
                            &Problem::hint, &Problem::spill_cost}) {
    some.*column = gather_column(whole.*column, buffers);
  }
  std::vector<std::size_t> position(whole.buffers(), kLeftOut);
  for (std::size_t at = 0; at < buffers.size(); ++at) position[buffers[at]] = at;
  some.gaps = renumber(whole.gaps, position, &Gap::buffer);
  some.aliases = renumber(whole.aliases, position, &Alias::buffer, &Alias::base);
  some.separations = renumber(whole.separations, position, &BufferPair::first, &BufferPair::second);
  some.exclusions = renumber(whole.exclusions, position, &BufferPair::first, &BufferPair::second);
  some.penalties = renumber(whole.penalties, position, &Penalty::first, &Penalty::second);
  some.may_share = renumber(whole.may_share, position, &MayShare::buffer, &MayShare::other);
  some.exclusive = renumber(whole.exclusive, position);
  some.branches = renumber(whole.branches, position);
  if (whole.has_clocks()) some.clocks = clocks_of(whole.clocks, buffers);
  some.objective = whole.objective;
  return some;
}

}  // namespace

Problem subproblem(const Problem& whole, std::span<const std::size_t> buffers) {
  Problem some = without_pools(whole, buffers);
  some.pools = whole.pools;
  some.allowed_pools = gather_column(whole.allowed_pools, buffers);
  some.hint_pool = gather_column(whole.hint_pool, buffers);
  return some;
}

Problem pool_problem(const Problem& whole, std::span<const std::size_t> buffers, PoolIndex pool) {
  Problem some = without_pools(whole, buffers);
  some.pools = {whole.pool(pool)};
  // An offset in another pool says nothing about this one.
  for (std::size_t at = 0; at < some.hint.size() && !whole.hint_pool.empty(); ++at) {
    if (const PoolIndex hinted = whole.hint_pool[buffers[at]]; hinted != -1 && hinted != pool)
      some.hint[at] = kNoOffset;
  }
  return some;
}

}  // namespace snugfit

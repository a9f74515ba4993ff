#include "core/graph/in_place.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <tuple>

#include "core/lowering/alias_groups.h"

namespace snugfit {
namespace {

constexpr std::size_t kNoBase = -1;
constexpr std::size_t kDeepestView = 64;  // bases further up are not looked for; aliases may even form a loop

// The buffers that aliases put at one address, and how long those written so far stay live.
class SameStarts {
 public:
  SameStarts(const Problem& problem, const AliasGroups& groups, const Clocks& times) : groups_(groups) {
    for (const Alias& alias : problem.aliases) {
      for (const std::size_t buffer : {alias.buffer, alias.base}) {
        if (problem.size[buffer] > 0)
          members_.push_back({{start_of(buffer), times.lower[buffer]}, times.upper[buffer]});
      }
    }
    std::ranges::sort(members_, {}, &Member::key);
    for (std::size_t at = 1; at < members_.size(); ++at) {
      if (members_[at].key.first != members_[at - 1].key.first) continue;
      members_[at].latest_upper = std::max(members_[at].latest_upper, members_[at - 1].latest_upper);
    }
  }

  [[nodiscard]] bool any_outlives(std::size_t buffer, Time position) const {
    const auto past = std::ranges::upper_bound(members_, Key{start_of(buffer), position}, {}, &Member::key);
    return past != members_.begin() && past[-1].key.first == start_of(buffer) && past[-1].latest_upper > position + 1;
  }

 private:
  using Start = std::pair<Index, Bytes>;
  using Key = std::pair<Start, Time>;
  struct Member {
    Key key;
    Time latest_upper = 0;
  };

  [[nodiscard]] Start start_of(std::size_t buffer) const {
    return {groups_.leader_of(buffer), groups_.shift_of(buffer)};
  }

  const AliasGroups& groups_;
  std::vector<Member> members_;
};

std::vector<std::size_t> bases_above(std::size_t view, const std::vector<std::size_t>& bases) {
  std::vector<std::size_t> above;
  for (std::size_t base = bases[view]; base != kNoBase && base != view && above.size() < kDeepestView;
       base = bases[base]) {
    above.push_back(base);
  }
  return above;
}

// What lets the output overlap `base`, which starts `rise` bytes below the input, only where the entry puts it.
std::optional<MayShare> passed_on(const Problem& problem, const MayShare& entry, std::size_t base, Bytes rise) {
  if (rise < 0) return std::nullopt;  // the aliases contradict each other
  const bool base_ends_higher = problem.size[base] > rise + problem.size[entry.other];
  if (base_ends_higher && problem.size[entry.buffer] > problem.size[entry.other]) return std::nullopt;
  if (rise == 0) return MayShare{entry.buffer, base, entry.distance};
  if (entry.distance == MayShare::kSameOffset && !base_ends_higher) return MayShare{base, entry.buffer, rise};
  return std::nullopt;
}

}  // namespace

std::vector<MayShare> applicable_in_place(const Problem& problem, const Lifetimes& sequence, const Lifetimes& streams) {
  const std::vector<Operator>& operators = problem.graph.operators;
  std::vector<MayShare> applicable;
  if (std::ranges::all_of(operators, [](const Operator& op) { return op.in_place.empty(); })) return applicable;
  const AliasGroups groups(problem);
  const SameStarts same_starts(problem, groups, sequence.buffers);
  std::vector<std::size_t> bases(problem.buffers(), kNoBase);
  for (const Alias& alias : problem.aliases) bases[alias.buffer] = alias.base;
  std::vector<bool> is_output(problem.buffers());
  for (const std::size_t buffer : problem.graph.outputs) is_output[buffer] = true;
  std::vector<std::size_t> last_marked_reader(problem.buffers(), operators.size());

  for (std::size_t index = 0; index < operators.size(); ++index) {
    for (const std::size_t buffer : operators[index].reads) last_marked_reader[buffer] = index;
    const auto is_read_last = [&](std::size_t buffer) {
      return last_marked_reader[buffer] == index && !is_output[buffer] &&
             std::ranges::equal(streams.buffers.upper_of(buffer), streams.finished_of(index), std::less_equal());
    };
    for (const MayShare& entry : operators[index].in_place) {
      if (!is_read_last(entry.other) || groups.leader_of(entry.buffer) == groups.leader_of(entry.other)) continue;
      if (same_starts.any_outlives(entry.other, sequence.finished[index] - 1)) continue;
      applicable.push_back(entry);
      for (const std::size_t base : bases_above(entry.other, bases)) {
        const Bytes rise = groups.shift_of(entry.other) - groups.shift_of(base);
        const std::optional<MayShare> passed = passed_on(problem, entry, base, rise);
        if (passed && is_read_last(base)) applicable.push_back(*passed);
      }
    }
  }
  const auto key = [](const MayShare& entry) { return std::tuple(entry.buffer, entry.other, entry.distance); };
  std::ranges::sort(applicable, {}, key);
  applicable.erase(std::ranges::unique(applicable, {}, key).begin(), applicable.end());
  return applicable;
}

}  // namespace snugfit

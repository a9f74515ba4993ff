#include "solver/order/load_model.h"

#include <numeric>

#include "core/graph/dependencies.h"
#include "core/lowering/alias_groups.h"
#include "core/util/integer_math.h"

namespace snugfit::order {
namespace {

// Past this mean for each member and each of their readers, an alias group is sliced more coarsely, and members count
// only for the slices that they cover whole.
constexpr std::ptrdiff_t kSlicesPerUse = 256;

// Leaves no two buffers that may share bytes while they are live, other than by aliases and `in_place`.
bool leave_out_sharers(const Problem& problem, std::vector<Bytes>& sizes) {
  bool any = false;
  const auto leave_out = [&](std::size_t buffer) { any |= std::exchange(sizes[buffer], 0) != 0; };
  const auto bytes_of = [&](const std::vector<std::size_t>& arm) {
    return std::accumulate(arm.begin(), arm.end(), Bytes{0}, [&](Bytes sum, std::size_t b) { return sum + sizes[b]; });
  };
  for (const Branch& branch : problem.branches) {
    std::vector<Bytes> arms(branch.size());
    std::ranges::transform(branch, arms.begin(), bytes_of);
    const std::ptrdiff_t heaviest = std::ranges::max_element(arms) - arms.begin();
    for (std::ptrdiff_t arm = 0; arm < std::ssize(branch); ++arm) {
      if (arm != heaviest) std::ranges::for_each(branch[arm], leave_out);
    }
  }
  for (const auto [a, b] : problem.exclusions) leave_out(sizes[a] < sizes[b] ? a : b);
  for (const auto [a, b, distance] : problem.may_share) leave_out(sizes[a] < sizes[b] ? a : b);
  return any;
}

class Modeller {
 public:
  Modeller(const Problem& problem, std::span<const std::size_t> order, std::vector<Bytes> sizes, Counting counting)
      : problem_(problem),
        order_(order),
        sizes_(std::move(sizes)),
        counting_(counting),
        groups_(problem),
        writers_(problem.buffers(), kNone),
        lives_to_end_(problem.buffers()),
        is_exclusive_(problem.buffers()),
        line_read_by_(order.size(), kNone) {
    if (counting == Counting::kAtLeast) model_.leaves_out = leave_out_sharers(problem, sizes_);
    for (const std::size_t buffer : problem.graph.outputs) lives_to_end_[buffer] = true;
    for (const std::size_t buffer : problem.exclusive) is_exclusive_[buffer] = true;
  }

  LoadModel build(Bytes unit) {
    add_steps(unit);
    std::vector<std::pair<Index, Index>> memberships;
    for (Index buffer = 0; buffer < buffers(); ++buffer) {
      if (sizes_[buffer] > 0) memberships.emplace_back(groups_.leader_of(buffer), buffer);
    }
    const Lists<Index> members(buffers(), memberships);
    for (Index leader = 0; leader < buffers(); ++leader) {
      const std::span<const Index> group = members[leader];
      if (group.size() == 1) add_slice(group, sizes_[group[0]]);
      if (group.size() > 1) add_group({group.begin(), group.end()});
    }
    // An output that adds no bytes, such as a view of an input, saves none by running in place.
    for (Step& step : model_.graph.steps) step.overlap = std::min(step.overlap, step.hill);
    model_.graph.link();
    return std::move(model_);
  }

 private:
  [[nodiscard]] Index buffers() const { return static_cast<Index>(problem_.buffers()); }
  [[nodiscard]] const Operator& operator_at(Index step) const { return problem_.graph.operators[order_[step]]; }

  void add_steps(Bytes unit) {
    const auto steps = static_cast<Index>(order_.size());
    std::vector<Index> step_of(steps);
    std::vector<Index> shared_at(buffers(), kNone);  // by group
    std::vector<std::pair<Index, Index>> edges;
    std::vector<std::pair<Index, Read>> reads;
    for (Index step = 0; step < steps; ++step) {
      const Operator& op = operator_at(step);
      step_of[order_[step]] = step;
      for (const MayShare& entry : op.in_place) {
        if (overlap_of(entry, unit) > 0) shared_at[groups_.leader_of(entry.other)] = step;
      }
      for (const std::size_t buffer : op.reads) {
        const bool in_place = shared_at[groups_.leader_of(buffer)] == step;
        reads.push_back({static_cast<Index>(buffer), {step, in_place ? Release::kInPlace : Release::kAfter}});
        if (writers_[buffer] != kNone) edges.emplace_back(writers_[buffer], step);
      }
      for (const std::size_t other : op.after) edges.emplace_back(step_of[other], step);
      for (const std::size_t buffer : op.writes) writers_[buffer] = step;
      model_.graph.steps.push_back({.overlap = most_overlap(op.in_place, unit)});
    }
    model_.graph.successors = successors_from(steps, edges);
    readers_ = {buffers(), reads};
  }

  // The bytes at the output's top, or all of them, that the entry lets an input cover.
  [[nodiscard]] Bytes reach_of(const MayShare& entry, Bytes unit) const {
    return std::max<Bytes>(sizes_[entry.buffer] - round_up(std::max<Bytes>(entry.distance, 0), unit), 0);
  }

  // By the input's stated size: where it is left out, its base may still hold those bytes.
  [[nodiscard]] Bytes overlap_of(const MayShare& entry, Bytes unit) const {
    if (groups_.leader_of(entry.buffer) == groups_.leader_of(entry.other)) return 0;
    return std::min(reach_of(entry, unit), round_up(problem_.size[entry.other], unit));
  }

  // An output at the offset of one input is at no other's, but it may lie below several.
  [[nodiscard]] Bytes most_overlap(std::vector<MayShare> entries, Bytes unit) const {
    std::ranges::sort(entries, {}, &MayShare::buffer);
    Bytes total = 0;
    for (auto entry = entries.begin(); entry != entries.end();) {
      const std::size_t output = entry->buffer;
      Bytes at_one_offset = 0;
      Bytes below = 0;
      Bytes reach = 0;
      for (; entry != entries.end() && entry->buffer == output; ++entry) {
        const Bytes overlap = overlap_of(*entry, unit);
        if (entry->distance == MayShare::kSameOffset) {
          at_one_offset = std::max(at_one_offset, overlap);
        } else if (overlap > 0) {
          below = std::min(below + overlap, sizes_[output]);
          reach = std::max(reach, reach_of(*entry, unit));
        }
      }
      total += std::min(sizes_[output], at_one_offset + std::min(below, reach));
    }
    return total;
  }

  // Each stretch of addresses between the members' ends is held by the members that cover it.
  void add_group(std::vector<Index> members) {
    std::ranges::stable_sort(members, {}, [&](Index member) { return writers_[member]; });
    std::vector<Bytes> cuts;
    for (const Index member : members) {
      cuts.insert(cuts.end(), {groups_.shift_of(member), groups_.shift_of(member) + sizes_[member]});
    }
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    const auto slices_of = [&](Index member) {
      const Bytes low = groups_.shift_of(member);
      return Range{static_cast<Index>(std::ranges::lower_bound(cuts, low) - cuts.begin()),
                   static_cast<Index>(std::ranges::upper_bound(cuts, low + sizes_[member]) - cuts.begin()) - 1};
    };
    const auto is_too_fine = [&] {
      std::ptrdiff_t excess = 0;
      for (const Index member : members) {
        excess += (slices_of(member).size() - kSlicesPerUse) * (1 + std::ssize(readers_[member]));
      }
      return excess > 0;
    };
    while (is_too_fine()) {
      for (std::size_t at = 0; at <= cuts.size() / 2; ++at) cuts[at] = cuts[std::min(2 * at, cuts.size() - 1)];
      cuts.resize(cuts.size() / 2 + 1);
    }
    std::vector<std::pair<Index, Index>> coverings;
    for (const Index member : members) {
      const Range slices = slices_of(member);
      for (Index slice = slices.begin; slice < slices.end; ++slice) coverings.emplace_back(slice, member);
    }
    const Lists<Index> covering(static_cast<Index>(cuts.size()) - 1, coverings);
    for (Index slice = 0; slice < covering.rows(); ++slice) {
      if (!covering[slice].empty()) add_slice(covering[slice], cuts[slice + 1] - cuts[slice]);
    }
  }

  // A member whose writer reads another carries on that one's hold. The members come in the order of their writers.
  void add_slice(std::span<const Index> members, Bytes bytes) {
    if (std::ranges::any_of(members, [&](Index member) { return is_exclusive_[member]; })) {
      model_.graph.start += bytes;
      return;
    }
    if (members.size() == 1) return add_hold(members, bytes);
    std::vector<std::vector<Index>> lines;
    for (const Index member : members) {
      Index line = writers_[member] == kNone ? kNone : line_read_by_[writers_[member]];
      if (line == kNone && member != members[0] && writers_[member] == writers_[members[0]]) line = 0;
      if (line == kNone) {
        line = static_cast<Index>(lines.size());
        lines.emplace_back();
      }
      lines[line].push_back(member);
      for (const Read& reader : readers_[member]) line_read_by_[reader.index] = line;
    }
    for (const Index member : members) {
      for (const Read& reader : readers_[member]) line_read_by_[reader.index] = kNone;
    }
    if (counting_ == Counting::kAtLeast && lines.size() > 1) {
      model_.leaves_out = true;
      lines.resize(1);
    }
    for (const std::vector<Index>& line : lines) add_hold(line, bytes);
  }

  void add_hold(std::span<const Index> line, Bytes bytes) {
    LoadGraph& graph = model_.graph;
    const Index writer = writers_[line[0]];
    const bool to_end = std::ranges::any_of(line, [&](Index member) { return lives_to_end_[member]; });
    scratch_.clear();
    for (const Index member : line) scratch_.insert(scratch_.end(), readers_[member].begin(), readers_[member].end());
    const bool outlives_writer = to_end || !scratch_.empty();
    if (writer == kNone) {
      (outlives_writer ? graph.start : model_.unused) += bytes;
    } else {
      graph.steps[writer].hill += bytes;
      if (outlives_writer) graph.steps[writer].kept += bytes;
    }
    if (to_end || scratch_.empty()) return;
    std::ranges::sort(scratch_, {}, &Read::index);
    scratch_.erase(std::ranges::unique(scratch_, {}, &Read::index).begin(), scratch_.end());
    graph.holds.push_back({bytes, writer});
    for (const Read& reader : scratch_) graph.readers.add(reader);
    graph.readers.end_row();
  }

  const Problem& problem_;
  std::span<const std::size_t> order_;
  std::vector<Bytes> sizes_;
  Counting counting_;
  AliasGroups groups_;
  // By buffer.
  std::vector<Index> writers_;
  Lists<Read> readers_;
  std::vector<bool> lives_to_end_;
  std::vector<bool> is_exclusive_;

  std::vector<Index> line_read_by_;  // by step, while a slice is being added
  std::vector<Read> scratch_;
  LoadModel model_;
};

}  // namespace

LoadModel load_model(const Problem& problem, std::span<const std::size_t> order, std::vector<Bytes> sizes,
                     Counting counting, Bytes unit) {
  return Modeller(problem, order, std::move(sizes), counting).build(unit);
}

}  // namespace snugfit::order

#include "solver/constraints/overlays.h"

#include <algorithm>
#include <map>

#include "core/lowering/group_shapes.h"
#include "core/lowering/range_max.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

constexpr int kMostPairsCompared = 4'096;  // for one overlay

struct Candidate {
  Alias alias;
  Bytes load;  // the highest while both are live
};

// Buffers that move as one.
struct Shape {
  std::multimap<Section, Index> members;  // by the end of their lifetimes
  Bytes low = 0;                          // its addresses, from the point that its members' levels count from
  Bytes high = 0;
  Bytes alignment = 1;  // of that point
  Bytes phase = 0;
  bool fixed = false;  // pinned, or with an exclusive member
};

class Overlays {
 public:
  Overlays(const Problem& problem, const Lowered& lowered)
      : problem_(problem),
        lowered_(lowered),
        permissions_(problem),
        separated_(partners_in(problem.buffers(), problem.separations)),
        shapes_(problem.buffers()),
        shape_of_(problem.buffers()),
        level_(problem.buffers()) {
    const Pieces pieces = cut_into_pieces(problem);
    hulls_ = hulls_of(problem.buffers(), pieces);
    loads_ = loads_of(merge_groups(problem, lowered.groups, pieces));
    const Anchors& anchors = lowered.anchors;
    for (Index buffer = 0; buffer < std::ssize(shapes_); ++buffer) {
      const Index leader = shape_of_[buffer] = lowered.groups.leader_of(buffer);
      level_[buffer] = lowered.groups.shift_of(buffer);
      Shape& shape = shapes_[leader];
      shape.members.emplace(hulls_[buffer].last, buffer);
      shape.high = std::max(shape.high, level_[buffer] + problem.size[buffer]);
      shape.alignment = anchors.alignment.empty() ? 1 : anchors.alignment[leader];
      shape.phase = anchors.phase_of(leader);
      shape.fixed = anchors.pin_of(leader) != kNoOffset;
    }
    for (const std::size_t buffer : problem.exclusive) shapes_[shape_of_[buffer]].fixed = true;
  }

  std::vector<Alias> choose(Bytes threshold, Bytes bound) {
    std::vector<Alias> exempt;
    std::vector<Alias> at_one_offset;
    std::vector<Alias> at_a_distance;
    exempt.reserve(lowered_.unused.pairs.size());
    for (const auto [a, b] : lowered_.unused.pairs) exempt.push_back({a, b});
    for (const auto [buffer, other, distance] : problem_.may_share)
      (distance > 0 ? at_a_distance : at_one_offset).push_back({other, buffer, std::max<Bytes>(distance, 0)});

    std::vector<Candidate> candidates = above(threshold, exempt);
    sort_by(candidates, [&](const Candidate& candidate) { return -likeness(candidate.alias); });
    for (const Candidate& candidate : candidates) try_to_join(candidate.alias, kSky);

    // In order of time, a long chain has few members that are still live.
    candidates = above(threshold, at_one_offset);
    sort_by(candidates, [&](const Candidate& candidate) { return -saving(candidate.alias); });
    sort_by(candidates, [&](const Candidate& candidate) { return shared(candidate.alias).first; });
    for (const Candidate& candidate : candidates) try_to_join(candidate.alias, kSky);

    // A chain of these walks down the addresses. It pays while it spans less than the load that it relieves.
    candidates = above(std::max(threshold, bound), at_a_distance);
    sort_by(candidates, [&](const Candidate& candidate) { return -saving(candidate.alias); });
    sort_by(candidates, [](const Candidate& candidate) { return -candidate.load; });
    for (const Candidate& candidate : candidates) try_to_join(candidate.alias, candidate.load);
    return std::move(chosen_);
  }

 private:
  [[nodiscard]] SectionRange shared(const Alias& pair) const {
    const SectionRange a = hulls_[pair.buffer];
    const SectionRange b = hulls_[pair.base];
    return {std::max(a.first, b.first), std::min(a.last, b.last)};
  }

  [[nodiscard]] Bytes saving(const Alias& pair) const {
    return std::min(problem_.size[pair.buffer], problem_.size[pair.base] - pair.displacement);
  }

  // The share of their bounding box that both hold, in units of 2^-40.
  [[nodiscard]] std::int64_t likeness(const Alias& pair) const {
    SectionRange hull = hulls_[pair.buffer];
    hull.include(hulls_[pair.base].first, hulls_[pair.base].last);
    const auto area = [](SectionRange span, Bytes size) {
      return (span.last - span.first) * static_cast<double>(size);
    };
    const Bytes larger = std::max(problem_.size[pair.buffer], problem_.size[pair.base]);
    return static_cast<std::int64_t>(area(shared(pair), saving(pair)) / area(hull, larger) * 0x1p40);
  }

  [[nodiscard]] std::vector<Candidate> above(Bytes threshold, std::vector<Alias> pairs) const {
    std::erase_if(pairs,
                  [&](const Alias& pair) { return shared(pair).first >= shared(pair).last || saving(pair) <= 0; });
    Instance meetings;
    meetings.sections = static_cast<Section>(loads_.size());
    for (const Alias& pair : pairs) meetings.blocks.push_back({shared(pair).first, shared(pair).last});
    const std::vector<Bytes> loads = max_by_block(meetings, loads_);
    std::vector<Candidate> candidates;
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      if (loads[at] > threshold) candidates.push_back({pairs[at], loads[at]});
    }
    return candidates;
  }

  // Whether every member of `mover` may be where it would be, with its levels raised by `rise` to those of `host`.
  [[nodiscard]] bool may_join(Index mover, Index host, Bytes rise) const {
    const std::vector<Bytes>& size = problem_.size;
    int compared = 0;
    for (const auto& [end, ours] : shapes_[mover].members) {
      const Index member = ours;
      const auto distance_to = [&](Index other) { return level_[member] + rise - level_[other]; };
      for (const Index other : separated_[member]) {
        if (shape_of_[other] == host && -size[member] < distance_to(other) && distance_to(other) < size[other])
          return false;
      }
      const auto& theirs = shapes_[host].members;
      for (auto next = theirs.upper_bound(hulls_[member].first); next != theirs.end(); ++next) {
        const Index other = next->second;
        bool refused = ++compared > kMostPairsCompared;
        if (hulls_[member].meets(hulls_[other]) && !permissions_.exempts(member, other)) {
          permissions_.for_forbidden(member, other, {-size[member], size[other]}, [&](Distances forbidden) {
            refused = refused || (forbidden.low < distance_to(other) && distance_to(other) < forbidden.high);
          });
        }
        if (refused) return false;
      }
    }
    return true;
  }

  void try_to_join(Alias alias, Bytes extent_below) {
    Index mover = shape_of_[alias.buffer];
    Index host = shape_of_[alias.base];
    if (mover == host || shapes_[mover].fixed || shapes_[host].fixed) return;
    const auto [finer, coarser] = std::minmax(shapes_[mover].alignment, shapes_[host].alignment);
    if (coarser % finer != 0) return;
    const Bytes between = level_[alias.base] - level_[alias.buffer];
    const Bytes phase = ((shapes_[mover].phase - shapes_[host].phase) % finer + finer) % finer;
    Bytes rise = between + alias.displacement;
    rise += ((phase - rise) % finer + finer) % finer;
    alias.displacement = rise - between;
    if (shapes_[mover].members.size() > shapes_[host].members.size()) {
      std::swap(mover, host);
      rise = -rise;
    }
    Shape& from = shapes_[mover];
    Shape& into = shapes_[host];
    const Bytes low = std::min(into.low, from.low + rise);
    const Bytes high = std::max(into.high, from.high + rise);
    const bool overlap = alias.displacement < problem_.size[alias.base];
    if (!overlap || high - low >= extent_below || !may_join(mover, host, rise)) return;

    chosen_.push_back(alias);
    into.low = low;
    into.high = high;
    if (from.alignment > into.alignment) {
      into.alignment = from.alignment;
      into.phase = ((from.phase - rise) % from.alignment + from.alignment) % from.alignment;
    }
    for (const auto& [end, member] : from.members) {
      shape_of_[member] = host;
      level_[member] += rise;
    }
    into.members.merge(from.members);
  }

  const Problem& problem_;
  const Lowered& lowered_;
  Permissions permissions_;
  Lists<Index> separated_;
  std::vector<SectionRange> hulls_;
  std::vector<Bytes> loads_;
  std::vector<Shape> shapes_;
  std::vector<Index> shape_of_;  // by buffer
  std::vector<Bytes> level_;     // by buffer: its offset within its shape
  std::vector<Alias> chosen_;
};

}  // namespace

std::vector<Alias> choose_overlays(const Problem& problem, const Lowered& lowered, Bytes threshold, Bytes bound) {
  if (problem.may_share.empty() && lowered.unused.pairs.empty()) return {};
  return Overlays(problem, lowered).choose(threshold, bound);
}

}  // namespace snugfit

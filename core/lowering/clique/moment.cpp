#include "core/lowering/clique/moment.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>

#include "core/lowering/clique/stacking.h"
#include "core/util/disjoint_sets.h"

namespace snugfit::clique {
namespace {

constexpr Ticks kTicksPerCall = 150;
constexpr Ticks kTicksPerVertex = 25;
constexpr Ticks kTicksPerLink = 3;
constexpr int kDeepest = 200;             // so that the stack stays small
constexpr std::size_t kMostStacked = 16;  // views of one byte; more are left out, so that their pairs stay few

void keep_heavier(Subset& best, Subset other) {
  if (other.bytes > best.bytes) best = std::move(other);
}

}  // namespace

MomentSearch::MomentSearch(const Sharing& sharing, Meter& meter)
    : sharing_(sharing),
      meter_(meter),
      id_of_(sharing.problem.buffers()),
      sightings_(sharing.problem.branches.size()) {}

Subset MomentSearch::heaviest(std::span<const Held> held, std::span<const Leeway> pairs) {
  if (held.empty()) return {};
  held_ = held;
  position_.resize(held.size());
  const Vertices vertices = link(pairs);
  meter_.spend(held.size() + pairs.size(), kTicksPerVertex);
  reserve_ = std::max<Ticks>(meter_.left / 2, 0);
  Subset found = solve(vertices, 0);
  meter_.fell_short |= meter_.left <= reserve_;
  for (Index& member : found.members) member = held[member].buffer;
  return found;
}

MomentSearch::Vertices MomentSearch::link(std::span<const Leeway> pairs) {
  Vertices vertices;
  for (Index id = 0; id < std::ssize(held_); ++id) {
    id_of_[held_[id].buffer] = id;
    vertices.push_back({id, held_[id].bytes()});
  }
  const auto aliases = overlapping_aliases(vertices);
  const auto for_each_link = [&](auto visit) {
    const auto present = [&](Index buffer) {
      return id_of_[buffer] < std::ssize(held_) && held_[id_of_[buffer]].buffer == buffer;
    };
    for (const Leeway& pair : pairs) {
      if (!present(pair.buffer) || !present(pair.other)) continue;
      const Leeway local{id_of_[pair.buffer], id_of_[pair.other], pair.distance};
      const Bytes overlap = pair.overlap(held_[local.buffer], held_[local.other]);
      if (overlap > 0) visit(local, pair.distance == Leeway::kAnywhere ? Kind::kExclusion : Kind::kMayShare, overlap);
    }
    for (const auto& [lower, higher] : aliases) {
      const Bytes rise = sharing_.groups.shift_of(held_[higher].buffer) - sharing_.groups.shift_of(held_[lower].buffer);
      visit(Leeway{lower, higher}, Kind::kAlias,
            std::min(held_[lower].high - rise, held_[higher].high) - held_[higher].low);
    }
  };
  first_link_.assign(held_.size() + 1, 0);
  for_each_link([&](const Leeway& pair, Kind, Bytes) {
    ++first_link_[pair.buffer];
    ++first_link_[pair.other];
  });
  std::inclusive_scan(first_link_.begin(), first_link_.end(), first_link_.begin());
  links_.resize(first_link_.back());
  may_share_.clear();
  for_each_link([&](const Leeway& pair, Kind kind, Bytes overlap) {
    if (overlap == std::min(held_[pair.buffer].bytes(), held_[pair.other].bytes())) overlap = kWhole;
    links_[--first_link_[pair.buffer]] = {pair.other, kind, overlap};
    links_[--first_link_[pair.other]] = {pair.buffer, kind, overlap};
    if (kind == Kind::kMayShare) may_share_.push_back(pair);
  });
  std::ranges::sort(may_share_, {}, &Leeway::buffer);
  merge_parallel_links();
  return vertices;
}

// Each pair has the one that starts lower first. Takes the weight from views that lie under too many others.
std::vector<std::pair<Index, Index>> MomentSearch::overlapping_aliases(Vertices& vertices) const {
  std::vector<std::tuple<Index, Bytes, Bytes, Index>> views;  // leader, begin, minus the end, id
  for (const Vertex& vertex : vertices) {
    const auto [buffer, low, high] = held_[vertex.id];
    const Bytes shift = sharing_.groups.shift_of(buffer);
    if (sharing_.aliased(buffer))
      views.emplace_back(sharing_.groups.leader_of(buffer), shift + low, -shift - high, vertex.id);
  }
  std::ranges::sort(views);
  meter_.spend(views.size(), 4 * kTicksPerVertex);
  std::vector<std::pair<Index, Index>> pairs;
  decltype(views) open;
  for (const auto& view : views) {
    std::erase_if(open, [&](const auto& other) {
      return std::get<0>(other) != std::get<0>(view) || -std::get<2>(other) <= std::get<1>(view);
    });
    if (open.size() == kMostStacked) {
      vertices[std::get<3>(view)].weight = 0;
      continue;
    }
    for (const auto& other : open) pairs.emplace_back(std::get<3>(other), std::get<3>(view));
    open.push_back(view);
  }
  return pairs;
}

// Any one entry for a pair suffices, so the most generous counts.
void MomentSearch::merge_parallel_links() {
  std::vector<std::size_t> place(held_.size());
  std::size_t end = 0;
  for (std::size_t id = 0; id < held_.size(); ++id) {
    const std::size_t begin = end;
    for (const Link link : links_of(static_cast<Index>(id))) {
      std::size_t& at = place[link.to];
      if (at < begin || at >= end || links_[at].to != link.to) links_[at = end++] = link;
      links_[at] = {link.to, std::max(links_[at].kind, link.kind), std::max(links_[at].overlap, link.overlap)};
    }
    first_link_[id] = begin;
  }
  first_link_.back() = end;
}

void MomentSearch::for_each_neighbour(const Vertices& set, Index at, auto visit) {
  const std::span<const Link> links = links_of(set[at].id);
  meter_.spend(links.size(), kTicksPerLink);
  for (const Link& link : links) {
    const Index other = position_[link.to];
    if (other < std::ssize(set) && set[other].id == link.to) visit(other, link);
  }
}

Index MomentSearch::look_at(const Vertices& set) {
  ++looks_;
  meter_.left -= kTicksPerCall;
  meter_.spend(set.size(), kTicksPerVertex);
  Index widest = kNone;
  for (Index at = 0; at < std::ssize(set); ++at) {
    position_[set[at].id] = at;
    meter_.spend(arms_of(set[at].id).size(), 2 * kTicksPerLink);
    for (const auto [choice, arm] : arms_of(set[at].id)) {
      Sighting& seen = sightings_[choice];
      if (seen.look != looks_) seen = {.look = looks_, .first = at, .arm = arm};
      ++seen.members;
      seen.split |= seen.arm != arm;
      if (seen.split && (widest == kNone || seen.members > sightings_[widest].members)) widest = choice;
    }
  }
  return widest;
}

Subset MomentSearch::solve(const Vertices& set, int depth) {
  Vertices useful;
  std::ranges::copy_if(set, std::back_inserter(useful), [](const Vertex& vertex) { return vertex.weight > 0; });
  look_at(useful);
  DisjointSets components(useful.size());
  for (Index at = 0; at < std::ssize(useful); ++at) {
    for_each_neighbour(useful, at, [&](Index other, const Link&) { components.join(at, other); });
    for (const ArmOf arm : arms_of(useful[at].id)) {
      if (sightings_[arm.choice].split) components.join(at, sightings_[arm.choice].first);
    }
  }
  // A component is named by its first vertex, which goes in last.
  std::vector<Vertices> parts(useful.size());
  Subset all;
  for (std::size_t at = useful.size(); at-- > 0;) {
    const std::size_t first = components.find(at);
    if (first == at && parts[at].empty()) {
      all.bytes += useful[at].weight;
      all.members.push_back(useful[at].id);
      continue;
    }
    parts[first].push_back(useful[at]);
    if (first == at) all.add(solve_connected(std::move(parts[at]), depth + 1));
  }
  return all;
}

Subset MomentSearch::solve_connected(Vertices set, int depth) {
  const Index choice = look_at(set);
  // A pair costs as little done well as done greedily.
  if (set.size() > 2 && (meter_.left <= reserve_ || depth > kDeepest)) return take_greedily(std::move(set));
  if (choice != kNone) return try_each_arm(set, choice, depth);
  if (auto found = lay_out(set)) return std::move(*found);
  if (auto found = fold_leaves(set, depth)) return std::move(*found);
  if (auto found = try_each_rival(set, depth)) return std::move(*found);
  return branch_on_hub(std::move(set), depth);
}

Subset MomentSearch::try_each_arm(const Vertices& set, Index choice, int depth) {
  Vertices part;
  std::vector<std::pair<Index, Vertex>> inside;
  for (const Vertex& vertex : set) {
    const std::span<const ArmOf> arms = arms_of(vertex.id);
    const auto arm = std::ranges::find(arms, choice, &ArmOf::choice);
    if (arm == arms.end()) {
      part.push_back(vertex);
    } else {
      inside.emplace_back(arm->arm, vertex);
    }
  }
  std::ranges::stable_sort(inside, {}, &std::pair<Index, Vertex>::first);
  const std::size_t outside = part.size();
  Subset best;
  for (auto next = inside.begin(); next != inside.end();) {
    part.resize(outside);
    for (const Index arm = next->first; next != inside.end() && next->first == arm; ++next)
      part.push_back(next->second);
    keep_heavier(best, solve(part, depth));
    if (outside > 0 && meter_.left <= reserve_) break;
  }
  return best;
}

// An output can lie on only one of two inputs, which sums over pairs do not see. So small sets are laid out in full.
std::optional<Subset> MomentSearch::lay_out(const Vertices& set) {
  if (set.size() < 3 || set.size() > Stacking::kMost) return std::nullopt;
  Stacking stacking;
  for (const auto [id, weight] : set) {
    // Less weight means a gap's window, or an overlap with a vertex outside the set.
    if (weight != held_[id].high || weight < sharing_.problem.size[held_[id].buffer]) return std::nullopt;
    stacking.add(weight);
  }
  bool shares = false;
  bool rigid = false;
  Subset all;
  for (Index at = 0; at < std::ssize(set); ++at) {
    all.members.push_back(set[at].id);
    for_each_neighbour(set, at, [&](Index other, const Link& link) {
      shares |= link.kind == Kind::kMayShare;
      rigid |= link.kind == Kind::kAlias;
      if (link.kind == Kind::kExclusion) stacking.allow(at, other, 0);
      for (const Leeway& pair : std::ranges::equal_range(may_share_, set[at].id, {}, &Leeway::buffer)) {
        if (pair.other == link.to) stacking.allow(at, other, pair.distance);
        meter_.left -= kTicksPerLink;
      }
    });
  }
  if (!shares || rigid) return std::nullopt;
  all.bytes = stacking.lowest(meter_);
  return all;
}

// A leaf is taken, unless its one neighbour is and leaves it nothing. So that neighbour pays for what the leaf loses.
std::optional<Subset> MomentSearch::fold_leaves(Vertices set, int depth) {
  struct Fold {
    Index leaf;
    Index neighbour;  // kNone if the leaf is taken in any case
  };
  std::vector<Index> degree(set.size());
  std::vector<Index> leaves;
  for (Index at = 0; at < std::ssize(set); ++at) {
    for_each_neighbour(set, at, [&](Index, const Link&) { ++degree[at]; });
    if (degree[at] == 1) leaves.push_back(at);
  }
  if (leaves.empty()) return std::nullopt;
  std::vector<Fold> folds;
  Bytes folded = 0;
  for (std::size_t next = 0; next < leaves.size(); ++next) {
    const Index leaf = leaves[next];
    const Bytes weight = std::exchange(set[leaf].weight, 0);
    degree[leaf] = kNone;
    Fold fold{set[leaf].id, kNone};
    for_each_neighbour(set, leaf, [&](Index other, const Link& link) {
      if (degree[other] == kNone) return;
      set[other].weight = std::max<Bytes>(set[other].weight - std::min(weight, link.overlap), 0);
      if (link.overlap >= weight) fold.neighbour = link.to;
      if (--degree[other] == 1) leaves.push_back(other);
    });
    folded += weight;
    if (weight > 0) folds.push_back(fold);
  }
  Subset found = solve(set, depth);
  found.bytes += folded;
  look_at(set);
  std::vector<bool> taken(set.size());
  for (const Index id : found.members) taken[position_[id]] = true;
  for (const Fold& fold : std::views::reverse(folds)) {
    if (fold.neighbour != kNone && taken[position_[fold.neighbour]]) continue;
    taken[position_[fold.leaf]] = true;
    found.members.push_back(fold.leaf);
  }
  return found;
}

// Exclusions that amount to a choice: the set falls into rivals, each of which may overlap all the others wholly.
std::optional<Subset> MomentSearch::try_each_rival(const Vertices& set, int depth) {
  std::vector<Index> unreached(set.size());
  std::iota(unreached.begin(), unreached.end(), 0);
  std::vector<Index> excluded_by(set.size(), kNone);
  std::vector<Vertices> rivals;
  while (!unreached.empty()) {
    Vertices& rival = rivals.emplace_back(1, set[unreached.back()]);
    unreached.pop_back();
    for (std::size_t next = 0; next < rival.size() && !unreached.empty(); ++next) {
      const Index at = position_[rival[next].id];
      for_each_neighbour(set, at, [&](Index other, const Link& link) {
        if (link.overlap == kWhole) excluded_by[other] = at;
      });
      const auto reached =
          std::ranges::stable_partition(unreached, [&](Index other) { return excluded_by[other] == at; });
      for (const Index other : reached) rival.push_back(set[other]);
      unreached.erase(reached.begin(), reached.end());
    }
  }
  if (rivals.size() == 1) return std::nullopt;
  Subset best;
  for (const Vertices& rival : rivals) keep_heavier(best, solve(rival, depth));
  return best;
}

Subset MomentSearch::branch_on_hub(Vertices set, int depth) {
  std::vector<Index> degree(set.size());
  for (Index at = 0; at < std::ssize(set); ++at) for_each_neighbour(set, at, [&](Index, const Link&) { ++degree[at]; });
  const auto hub = static_cast<Index>(std::ranges::max_element(degree) - degree.begin());
  Subset with{std::exchange(set[hub].weight, 0), {set[hub].id}};
  Vertices rest = set;
  for_each_neighbour(set, hub, [&](Index other, const Link& link) { rest[other].weight -= link.overlap; });
  with.add(solve(rest, depth));
  keep_heavier(with, solve(set, depth));
  return with;
}

Subset MomentSearch::take_greedily(Vertices set) {
  std::ranges::sort(set, {}, [](const Vertex& vertex) { return std::pair(-vertex.weight, vertex.id); });
  look_at(set);
  const std::int64_t decided = ++looks_;
  Subset taken;
  for (Index at = 0; at < std::ssize(set); ++at) {
    const auto other_arm_taken = [&](ArmOf arm) {
      return sightings_[arm.choice].look == decided && sightings_[arm.choice].arm != arm.arm;
    };
    if (set[at].weight == 0 || std::ranges::any_of(arms_of(set[at].id), other_arm_taken)) continue;
    taken.bytes += set[at].weight;
    taken.members.push_back(set[at].id);
    for (const ArmOf arm : arms_of(set[at].id)) sightings_[arm.choice] = {.look = decided, .arm = arm.arm};
    for_each_neighbour(set, at, [&](Index other, const Link& link) {
      set[other].weight = std::max<Bytes>(set[other].weight - link.overlap, 0);
    });
  }
  return taken;
}

}  // namespace snugfit::clique

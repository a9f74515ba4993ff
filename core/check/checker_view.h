// A plan as the checker sees it, with what says which of its buffers may share bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/problem.h"

namespace snugfit::checking {

using Fault = std::optional<std::string>;

// What lets whole sets of buffers share bytes, so that a search for an overlap can pass over them all at once.
struct Kin {
  static constexpr std::uint32_t kNone = -1;

  std::uint32_t group = kNone;   // of aliases
  std::uint32_t choice = kNone;  // an entry of the branches, whose arms are looked at one by one later

  // What the two have in common.
  [[nodiscard]] Kin with(Kin other) const {
    return {group == other.group ? group : kNone, choice == other.choice ? choice : kNone};
  }
  [[nodiscard]] bool related_to(Kin other) const { return with(other) != Kin{}; }
  bool operator==(const Kin&) const = default;
};

struct Arm {
  std::uint32_t choice = 0;
  std::uint32_t index = 0;

  auto operator<=>(const Arm&) const = default;
};

// Where the lifetimes came from, if from a graph, so that faults can be told in its words.
struct Schedule {
  const Graph* graph = nullptr;
  std::span<const std::size_t> order{};  // none means the listed one
};

class PlanView {
 public:
  PlanView(const Problem& planned, std::span<const Bytes> its_offsets, std::span<const PoolIndex> its_pools,
           Schedule schedule);

  [[nodiscard]] PoolIndex pool_of(std::size_t buffer) const {
    if (!pools_.empty()) return pools_[buffer];
    return problem.allowed_pools.empty() ? 0 : problem.allowed_pools[buffer][0];
  }
  [[nodiscard]] std::size_t group_of(std::size_t buffer) const { return groups_.empty() ? buffer : groups_[buffer]; }
  // The choices are numbered from the largest, so where they nest, the outermost comes first.
  [[nodiscard]] std::span<const Arm> arms_of(std::size_t buffer) const {
    if (arms_.empty()) return {};
    return {arms_.data() + first_arm_[buffer], arms_.data() + first_arm_[buffer + 1]};
  }

  // By an exclusion, or by lying in different arms of a choice.
  [[nodiscard]] bool excluded(std::size_t a, std::size_t b) const;
  // Whether two buffers of different alias groups may overlap as they lie, though they are live together.
  [[nodiscard]] bool permits(std::size_t a, std::size_t b) const;
  [[nodiscard]] bool live_buffers_may_share() const {
    return !groups_.empty() || !exclusions_.empty() || !may_share_.empty() || !arms_.empty();
  }
  [[nodiscard]] std::string describe_time(Time time) const;
  // `when` says how it is known that the two are live together.
  [[nodiscard]] std::string describe_overlap(std::size_t a, std::size_t b, const std::string& when,
                                             ByteRange bytes) const;

  const Problem& problem;
  std::span<const Bytes> offsets;

 private:
  void index_arms();
  // Whether a may_share entry joins the two, in this order, with a distance from `least` to `most`.
  [[nodiscard]] bool lists(std::size_t buffer, std::size_t other, Bytes least, Bytes most) const;
  // Why the entries that join two overlapping buffers do not excuse them; empty if there are none.
  [[nodiscard]] std::string describe_entries(std::size_t a, std::size_t b) const;

  std::span<const PoolIndex> pools_;
  Schedule schedule_;
  std::vector<std::size_t> groups_;                                     // by buffer; empty if there are no aliases
  std::vector<std::pair<std::size_t, std::size_t>> exclusions_;         // sorted, the lower index first
  std::vector<std::tuple<std::size_t, std::size_t, Bytes>> may_share_;  // sorted
  std::vector<std::uint32_t> first_arm_;                                // by buffer
  std::vector<Arm> arms_;
};

// The buffers that one search for an overlap looks at: those of a pool, or those that have their first `depth` arms in
// common. The search passes over pairs whose next choice is the same too, and leaves those to the scopes inside.
struct Scope {
  PoolIndex pool = 0;
  std::size_t depth = 0;
  std::vector<std::uint32_t> members{};  // rising; unused at depth 0

  void for_each(const PlanView& plan, auto visit) const {
    const std::size_t count = depth == 0 ? plan.problem.buffers() : members.size();
    for (std::size_t at = 0; at < count; ++at) {
      if (depth > 0 || plan.pool_of(at) == pool) visit(depth == 0 ? at : members[at]);
    }
  }
  [[nodiscard]] Kin kin_of(const PlanView& plan, std::size_t buffer) const {
    const std::span<const Arm> arms = plan.arms_of(buffer);
    return {static_cast<std::uint32_t>(plan.group_of(buffer)), depth < arms.size() ? arms[depth].choice : Kin::kNone};
  }
  // Adds a scope for each next arm that holds two or more of the buffers.
  void add_inner_scopes(const PlanView& plan, std::vector<Scope>& scopes) const;
};

}  // namespace snugfit::checking

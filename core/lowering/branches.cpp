#include "core/lowering/branches.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include "core/lowering/permissions.h"
#include "core/lowering/sections.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

constexpr int kDeepestSpelled = 32;        // levels of nesting that are sought in exclusions
constexpr std::size_t kFewestSpelled = 4;  // buffers; fewer are cheaper as pairs
constexpr int kMostPasses = 32;            // over the pieces and the arms, in all rounds together
constexpr int kMembersPerAddedPiece = 2;

using Buffers = std::vector<std::size_t>;

// The arms of a choice are the components of the complement of its exclusions, and what is nested in an arm is found in
// the same way: this is how a cograph is taken apart.
class SpelledBranches {
 public:
  explicit SpelledBranches(const Problem& problem)
      : partners_(partners_in(problem.buffers(), problem.exclusions)),
        set_of_(problem.buffers()),
        marked_by_(problem.buffers(), problem.buffers()) {
    Buffers all;
    for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
      if (!partners_[buffer].empty()) all.push_back(buffer);
    }
    search(all, 0);
  }

  std::vector<Branch> found;

 private:
  void search(const Buffers& buffers, int depth) {
    if (depth == kDeepestSpelled) return;
    for (const Buffers& component : components_of(buffers)) {
      if (component.size() < kFewestSpelled) continue;
      const Branch arms = arms_of(component);
      if (arms.size() < 2) continue;
      found.push_back(arms);
      for (const Buffers& arm : arms) search(arm, depth + 1);
    }
  }

  std::vector<Buffers> components_of(const Buffers& buffers) {
    const std::size_t unvisited = ++sets_;
    for (const std::size_t buffer : buffers) set_of_[buffer] = unvisited;
    std::vector<Buffers> components;
    for (const std::size_t start : buffers) {
      if (std::exchange(set_of_[start], 0) != unvisited) continue;
      Buffers& component = components.emplace_back(1, start);
      for (std::size_t next = 0; next < component.size(); ++next) {
        for (const Index partner : partners_[component[next]]) {
          if (set_of_[partner] != unvisited) continue;
          set_of_[partner] = 0;
          component.push_back(partner);
        }
      }
    }
    return components;
  }

  // Each look at a buffer either takes it out of `left` or is paid for by an exclusion.
  Branch arms_of(Buffers left) {
    Branch arms;
    while (!left.empty()) {
      Buffers& arm = arms.emplace_back(1, left.back());
      left.pop_back();
      for (std::size_t next = 0; next < arm.size(); ++next) {
        const std::size_t member = arm[next];
        for (const Index partner : partners_[member]) marked_by_[partner] = member;
        std::erase_if(left, [&](std::size_t other) {
          if (marked_by_[other] != member) arm.push_back(other);
          return marked_by_[other] != member;
        });
      }
    }
    return arms;
  }

  Lists<Index> partners_;
  std::vector<std::size_t> set_of_;
  Buffers marked_by_;
  std::size_t sets_ = 0;
};

// The sections of one choice, and where its copies begin on the longer timeline.
struct Repeat {
  SectionRange span;
  const Branch* choice;
  std::uint64_t begin = 0;

  [[nodiscard]] int copies() const { return static_cast<int>(choice->size()); }
  [[nodiscard]] std::uint64_t at(int copy, Section section) const {
    return begin + static_cast<std::uint64_t>(copy) * (span.last - span.first) + (section - span.first);
  }
};

// One round, which repeats choices that share no section.
class Sequencer {
 public:
  Sequencer(std::size_t buffers, const Pieces& pieces)
      : pieces_(pieces), hulls_(hulls_of(buffers, pieces)), ends_before_(pieces.sections + 2), arm_of_(buffers, kNone) {
    for (const Block& block : pieces.blocks) {
      ++ends_before_[block.first + 1];
      ++ends_before_[block.last + 1];
    }
    std::partial_sum(ends_before_.begin(), ends_before_.end(), ends_before_.begin());
  }

  // From its first section to its last, if any two of its arms meet.
  [[nodiscard]] std::optional<SectionRange> span_of(const Branch& choice) const {
    std::vector<SectionRange> arms;
    for (const Buffers& arm : choice) {
      SectionRange hull{pieces_.sections, 0};
      for (const std::size_t buffer : arm) hull.include(hulls_[buffer].first, hulls_[buffer].last);
      if (hull.first < hull.last) arms.push_back(hull);
    }
    std::ranges::sort(arms, {}, &SectionRange::first);
    if (std::ranges::adjacent_find(arms, &SectionRange::meets) == arms.end()) return std::nullopt;
    return SectionRange{arms[0].first, std::ranges::max(arms, {}, &SectionRange::last).last};
  }

  [[nodiscard]] bool is_taken(SectionRange span) const {
    const Repeat* const before = last_begun_by(span.last - 1);
    return before != nullptr && before->span.meets(span);
  }

  // At most, less what its own size pays for.
  [[nodiscard]] std::int64_t added_pieces(const Branch& choice, SectionRange span) const {
    std::int64_t ends_within = ends_before_[span.last] - ends_before_[span.first + 1];
    std::int64_t members = 0;
    for (const Buffers& arm : choice) {
      members += std::ssize(arm);
      for (const std::size_t buffer : arm) {
        const auto [first, last] = hulls_[buffer];
        if (first < last) ends_within -= (first > span.first ? 1 : 0) + (last < span.last ? 1 : 0);
      }
    }
    return std::max<std::int64_t>(0, ends_within * (std::ssize(choice) - 1) - members / kMembersPerAddedPiece);
  }

  void take(const Branch& choice, SectionRange span) {
    repeats_.emplace(span.first, Repeat{span, &choice});
    for (Index arm = 0; arm < std::ssize(choice); ++arm) {
      for (const std::size_t buffer : choice[arm]) {
        if (hulls_[buffer].first < hulls_[buffer].last) arm_of_[buffer] = arm;
      }
    }
  }

  [[nodiscard]] Pieces run() {
    std::uint64_t added = 0;
    for (auto& [first, repeat] : repeats_) {
      repeat.begin = first + added;
      added = repeat.at(repeat.copies(), first) - repeat.span.last;
    }
    for (Index piece = 0; piece < pieces_.size(); ++piece) copy(piece);
    made_.sections = squeeze(starts_, ends_, made_.blocks);
    return std::move(made_);
  }

 private:
  [[nodiscard]] const Repeat* last_begun_by(Section section) const {
    const auto after = repeats_.upper_bound(section);
    return after == repeats_.begin() ? nullptr : &std::prev(after)->second;
  }

  // For a boundary between sections that is not inside a choice.
  [[nodiscard]] std::uint64_t moved(Section boundary) const {
    const Repeat* const before = last_begun_by(boundary - 1);
    return before == nullptr ? boundary : before->at(before->copies() - 1, boundary);
  }

  [[nodiscard]] const Repeat* around(Section boundary) const {
    const Repeat* const before = last_begun_by(boundary - 1);
    return before != nullptr && boundary < before->span.last ? before : nullptr;
  }

  void copy(Index piece) {
    const auto add = [&](std::uint64_t start, std::uint64_t end) {
      starts_.push_back(start);
      ends_.push_back(end);
      made_.add(pieces_.buffer[piece], pieces_.blocks[piece], pieces_.hollow_of(piece));
    };
    const auto [first, last, size] = pieces_.blocks[piece];
    if (const Index arm = arm_of_[pieces_.buffer[piece]]; arm != kNone) {
      const Repeat& own = *last_begun_by(first);
      add(own.at(arm, first), own.at(arm, last));
      return;
    }
    const Repeat* const starts_in = around(first);
    const Repeat* const ends_in = around(last);
    if (starts_in != nullptr) {
      const Section until = std::min(last, starts_in->span.last);
      const int apart = starts_in->copies() - (starts_in == ends_in ? 0 : 1);
      for (int arm = 0; arm < apart; ++arm) add(starts_in->at(arm, first), starts_in->at(arm, until));
      if (starts_in == ends_in) return;
    }
    add(starts_in != nullptr ? starts_in->at(starts_in->copies() - 1, first) : moved(first),
        ends_in != nullptr ? ends_in->at(0, last) : moved(last));
    for (int arm = 1; ends_in != nullptr && arm < ends_in->copies(); ++arm)
      add(ends_in->at(arm, ends_in->span.first), ends_in->at(arm, last));
  }

  const Pieces& pieces_;
  std::vector<SectionRange> hulls_;
  std::vector<std::int64_t> ends_before_;  // by boundary: the starts and ends of pieces at earlier ones
  std::vector<Index> arm_of_;              // by buffer, in the choices taken
  std::map<Section, Repeat> repeats_;
  Pieces made_;
  std::vector<std::uint64_t> starts_;
  std::vector<std::uint64_t> ends_;
};

std::int64_t members_of(const Branch& choice) {
  std::int64_t members = 0;
  for (const Buffers& arm : choice) members += std::ssize(arm);
  return members;
}

}  // namespace

std::vector<Branch> branches_in_exclusions(const Problem& problem) { return SpelledBranches(problem).found; }

// A choice is larger than those nested in it, so it goes first. Its arms then no longer meet, and what they hold is
// sequenced side by side in the next round.
std::vector<const Branch*> sequence_arms(std::size_t buffers, std::vector<const Branch*> choices,
                                         std::int64_t spare_pieces, Pieces& pieces) {
  sort_by(choices, [](const Branch* choice) { return -members_of(*choice); });
  std::int64_t steps_left = static_cast<std::int64_t>(buffers) + pieces.size() + spare_pieces;
  for (const Branch* choice : choices) steps_left += members_of(*choice);
  steps_left *= kMostPasses;
  std::vector<const Branch*> left_alone;
  while (!choices.empty() && steps_left > 0) {
    Sequencer round(buffers, pieces);
    steps_left -= static_cast<std::int64_t>(buffers) + pieces.size();
    for (const Branch* choice : std::exchange(choices, {})) {
      steps_left -= members_of(*choice);
      const std::optional<SectionRange> span = round.span_of(*choice);
      if (!span) continue;
      if (round.is_taken(*span)) {
        choices.push_back(choice);
      } else if (const std::int64_t added = round.added_pieces(*choice, *span); added <= spare_pieces) {
        spare_pieces -= added;
        round.take(*choice, *span);
      } else {
        left_alone.push_back(choice);
      }
    }
    pieces = round.run();
  }
  left_alone.insert(left_alone.end(), choices.begin(), choices.end());
  return left_alone;
}

}  // namespace snugfit

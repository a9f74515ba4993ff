#include "core/lowering/anchors.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/alignment.h"
#include "core/util/wide.h"

namespace snugfit {
namespace {

using std::to_string;

constexpr Bytes kMostCombinedAlignment = kMaxTotalBytes / 2;

// The offsets that leave `phase` when divided by `step`.
struct Lattice {
  Bytes step = 1;
  Bytes phase = 0;
};

Bytes modulo(Wide value, Bytes step) { return static_cast<Bytes>((value % step + step) % step); }

// The modular inverse, by the extended Euclidean algorithm, of a value coprime to the step.
Bytes inverse(Bytes value, Bytes step) {
  Bytes factor = 1;
  Bytes next_factor = 0;
  for (Bytes divisor = step; divisor != 0;) {
    factor = std::exchange(next_factor, factor - value / divisor * next_factor);
    value = std::exchange(divisor, value % divisor);
  }
  return factor;
}

[[noreturn]] void refuse_alignments(std::size_t buffer) {
  throw InvalidProblem(buffer, "the alignments of aliases and pools combine to more than 2^60 bytes in all");
}

Bytes common_step(Bytes a, Bytes b, std::size_t buffer) {
  if (const std::optional<Bytes> step = checked_lcm(a, b, kMostCombinedAlignment)) return *step;
  refuse_alignments(buffer);
}

// The Chinese remainder theorem.
std::optional<Lattice> intersect(Lattice a, Lattice b, std::size_t buffer) {
  const Bytes common = std::gcd(a.step, b.step);
  if ((b.phase - a.phase) % common != 0) return std::nullopt;
  const Bytes growth = common_step(a.step, b.step, buffer) / a.step;
  const Bytes steps = modulo(Wide{(b.phase - a.phase) / common} * inverse(a.step / common, growth), growth);
  return Lattice{a.step * growth, a.phase + steps * a.step};
}

class GroupAnchors {
 public:
  GroupAnchors(const Problem& problem, const AliasGroups& groups) : problem_(problem), groups_(groups) {}

  Anchors combine() {
    const std::size_t buffers = problem_.buffers();
    anchors_.alignment.assign(buffers, 1);
    anchors_.phase.assign(buffers, 0);
    anchors_.pin.assign(problem_.pin.size(), kNoOffset);
    anchors_.hint.assign(problem_.hint.size(), kNoOffset);
    for (std::size_t buffer = 0; buffer < buffers && !anchors_.contradiction; ++buffer) align(buffer);
    for (std::size_t buffer = 0; buffer < buffers && !anchors_.contradiction; ++buffer) pin(buffer);
    Bytes room = kMostCombinedAlignment;
    for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
      room -= anchors_.alignment[buffer];
      if (room < 0) refuse_alignments(buffer);
      if (problem_.hint_of(buffer) < groups_.shift_of(buffer)) continue;
      anchors_.hint[groups_.leader_of(buffer)] = problem_.hint[buffer] - groups_.shift_of(buffer);
    }
    if (std::ranges::count(anchors_.alignment, 1) == std::ssize(anchors_.alignment)) {
      anchors_.alignment = std::vector<Bytes>();
      anchors_.phase = std::vector<Bytes>();
    }
    return std::move(anchors_);
  }

 private:
  // The offsets of its group at which the buffer is aligned.
  [[nodiscard]] Lattice lattice_of(std::size_t buffer) const {
    const Pool& pool = problem_.pool(0);
    const Bytes step = common_step(problem_.alignment_of(buffer), pool.alignment, buffer);
    return {step, modulo(-Wide{pool.base} - groups_.shift_of(buffer), step)};
  }

  // If a group's constraints cannot all hold, then some two of them cannot.
  template <class Clashes>
  void blame_member(std::size_t buffer, Clashes clashes, const std::string& cause) {
    std::size_t other = groups_.leader_of(buffer);
    while (groups_.leader_of(other) != groups_.leader_of(buffer) || !clashes(other)) ++other;
    anchors_.contradiction = contradiction_between(problem_, buffer, other, cause);
  }

  void align(std::size_t buffer) {
    const Index leader = groups_.leader_of(buffer);
    const Lattice own = lattice_of(buffer);
    if (const auto both = intersect({anchors_.alignment[leader], anchors_.phase[leader]}, own, buffer)) {
      anchors_.alignment[leader] = both->step;
      anchors_.phase[leader] = both->phase;
      return;
    }
    const auto clashes = [&](std::size_t other) {
      const Lattice theirs = lattice_of(other);
      return (theirs.phase - own.phase) % std::gcd(theirs.step, own.step) != 0;
    };
    blame_member(buffer, clashes, "are aliased at a displacement that breaks their alignments");
  }

  void pin(std::size_t buffer) {
    if (problem_.pin_of(buffer) == kNoOffset) return;
    const Index leader = groups_.leader_of(buffer);
    const Bytes offset = problem_.pin[buffer] - groups_.shift_of(buffer);
    const auto misaligned = [&](std::size_t member) {
      const Lattice lattice = lattice_of(member);
      return modulo(offset, lattice.step) != lattice.phase;
    };
    const auto below_zero = [&](std::size_t member) { return offset + groups_.shift_of(member) < 0; };
    const auto pinned = [&](std::size_t member) { return problem_.pin[member] != kNoOffset; };
    if (misaligned(buffer)) {
      anchors_.contradiction = {"buffer " + problem_.quoted_name_of(buffer) + " is pinned at " +
                                    to_string(problem_.pin[buffer]) + ", which breaks its alignment " +
                                    to_string(lattice_of(buffer).step),
                                {buffer}};
    } else if (offset < 0) {
      blame_member(buffer, below_zero, "are aliased, and the pin of one puts the other below offset 0");
    } else if (offset % anchors_.alignment[leader] != anchors_.phase[leader]) {
      blame_member(buffer, misaligned, "are aliased, and the pin of one breaks the alignment of the other");
    } else if (anchors_.pin[leader] != kNoOffset && anchors_.pin[leader] != offset) {
      blame_member(buffer, pinned, "are aliased, but their pins disagree");
    } else {
      anchors_.pin[leader] = offset;
    }
  }

  const Problem& problem_;
  const AliasGroups& groups_;
  Anchors anchors_;
};

}  // namespace

void require_combinable_alignments(const Problem& problem, const AliasGroups& groups) {
  std::vector<Bytes> steps(problem.buffers(), 1);  // by leader
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    Bytes& step = steps[groups.leader_of(buffer)];
    step = common_step(step, problem.alignment_of(buffer), buffer);
  }
  Bytes room = kMostCombinedAlignment;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    Bytes largest = 1;
    for (const PoolIndex pool : problem.pools_of(buffer)) {
      largest = std::max(largest, common_step(steps[buffer], problem.pool(pool).alignment, buffer));
    }
    room -= largest;
    if (room < 0) refuse_alignments(buffer);
  }
}

Anchors anchors_of(const Problem& problem, const AliasGroups& groups) {
  bool as_stated = problem.aliases.empty() && problem.pool(0).base == 0 && problem.pool(0).alignment == 1;
  for (std::size_t buffer = 0; as_stated && buffer < problem.pin.size(); ++buffer) {
    as_stated = problem.pin[buffer] == kNoOffset || problem.pin[buffer] % problem.alignment_of(buffer) == 0;
  }
  if (as_stated) return {problem.alignment, {}, problem.pin, problem.hint, {}};
  return GroupAnchors(problem, groups).combine();
}

}  // namespace snugfit

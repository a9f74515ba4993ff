// A branch and bound for the heaviest clique, on rows of bits. A set of buffers without conflicts can give a clique
// only one member, so covering the weights by such sets bounds it. The buffers are in order of time, which makes those
// sets chains, and the bound nearly exact for lifetimes.

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/lowering/clique/searches.h"
#include "core/rectangles.h"
#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit::clique {
namespace {

using Word = std::uint64_t;
using Bits = std::vector<Word>;
using Row = std::span<Word>;

void set_bit(Row row, std::size_t bit) { row[bit / 64] |= Word{1} << bit % 64; }
void clear_bit(Row row, std::size_t bit) { row[bit / 64] &= ~(Word{1} << bit % 64); }
bool has_bit(Row row, std::size_t bit) { return (row[bit / 64] >> bit % 64 & 1) != 0; }

// `visit` may clear bits that are still to come.
void for_each_bit(Row row, auto visit) {
  for (std::size_t word = 0; word < row.size(); ++word) {
    for (Word rest = row[word]; rest != 0; rest &= (rest - 1) & row[word]) visit(word * 64 + std::countr_zero(rest));
  }
}

class Matrix {
 public:
  explicit Matrix(std::size_t size) : words_((size + 63) / 64), bits_(size * words_) {}

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] Row operator[](std::size_t row) { return {bits_.data() + row * words_, words_}; }
  void join(std::size_t a, std::size_t b) {
    set_bit((*this)[a], b);
    set_bit((*this)[b], a);
  }

 private:
  std::size_t words_;
  Bits bits_;
};

// A buffer, for the longest stretch in which it holds all its bytes.
struct Vertex {
  Index buffer;
  Time lower;
  Time upper;
  Bytes weight;
};

std::vector<Vertex> vertices_of(const Sharing& sharing, Padding padding) {
  const Problem& problem = sharing.problem;
  std::vector<Vertex> vertices;
  for (Index buffer = 0; buffer < std::ssize(problem.size); ++buffer) {
    const Bytes size = problem.size[buffer];
    Vertex vertex{buffer, sharing.lower_of(buffer), sharing.upper_of(buffer), size + padding.after(size)};
    if (!problem.gaps.empty() && !sharing.exclusive(buffer)) {
      const auto length = [](const auto& span) {
        return static_cast<Word>(span.upper) - static_cast<Word>(span.lower);
      };
      vertex.upper = vertex.lower;
      for_each_rectangle(problem, buffer, [&](const Rectangle& held) {
        if (held.high - held.low == size && length(held) > length(vertex))
          vertex = {buffer, held.lower, held.upper, vertex.weight};
      });
    }
    vertices.push_back(vertex);
  }
  sort_by(vertices, &Vertex::lower);
  return vertices;
}

// Joins the vertices whose buffers can have no byte in common.
class Conflicts {
 public:
  Conflicts(const Sharing& sharing, const std::vector<Vertex>& vertices)
      : rows(vertices.size()), vertex_of_(vertices.size()) {
    const Problem& problem = sharing.problem;
    for (std::size_t at = 0; at < vertices.size(); ++at) vertex_of_[vertices[at].buffer] = at;
    for (std::size_t a = 0; a < vertices.size(); ++a) join_to_later(sharing, vertices, a);
    for (const Leeway& pair : sharing.pairs) {
      clear_bit(rows[vertex_of_[pair.buffer]], vertex_of_[pair.other]);
      clear_bit(rows[vertex_of_[pair.other]], vertex_of_[pair.buffer]);
    }
    for (const Branch& branch : problem.branches) part_arms(sharing, branch);
    for (const auto [a, b] : problem.separations) rows.join(vertex_of_[a], vertex_of_[b]);
  }

  Matrix rows;

 private:
  void join_to_later(const Sharing& sharing, const std::vector<Vertex>& vertices, std::size_t a) {
    const bool clocks = sharing.problem.has_clocks();
    const Index first = vertices[a].buffer;
    for (std::size_t b = a + 1;
         b < vertices.size() && (clocks || vertices[b].lower < vertices[a].upper || sharing.exclusive(first)); ++b) {
      const Index second = vertices[b].buffer;
      if (sharing.groups.leader_of(first) == sharing.groups.leader_of(second)) continue;
      if (sharing.exclusive(first) ||
          (clocks ? sharing.live_together(first, second) : vertices[b].lower < vertices[b].upper)) {
        rows.join(a, b);
      }
    }
  }

  void part_arms(const Sharing& sharing, const Branch& branch) {
    const auto for_each_member = [&](const std::vector<std::size_t>& arm, auto visit) {
      for (const std::size_t buffer : arm) {
        if (!sharing.exclusive(static_cast<Index>(buffer))) visit(vertex_of_[buffer]);
      }
    };
    Bits others(rows.words());
    for (const auto& arm : branch) for_each_member(arm, [&](std::size_t vertex) { set_bit(others, vertex); });
    for (const auto& arm : branch) {
      for_each_member(arm, [&](std::size_t vertex) { clear_bit(others, vertex); });
      for_each_member(arm, [&](std::size_t vertex) {
        for (std::size_t word = 0; word < others.size(); ++word) rows[vertex][word] &= ~others[word];
      });
      for_each_member(arm, [&](std::size_t vertex) { set_bit(others, vertex); });
    }
  }

  std::vector<std::size_t> vertex_of_;  // by buffer
};

class Search {
 public:
  Search(const Sharing& sharing, Padding padding, Meter& meter, Clique& best)
      : sharing_(sharing),
        padding_(padding),
        meter_(meter),
        best_(best),
        vertices_(vertices_of(sharing, padding)),
        rows_(Conflicts(sharing, vertices_).rows) {}

  // Takes each vertex in turn as the clique's last, those with the heaviest neighbours first.
  void run() {
    std::vector<std::pair<Bytes, std::size_t>> lasts;
    for (std::size_t last = 0; last < vertices_.size() && meter_.left > 0; ++last) {
      Bits earlier = earlier_neighbours(last);
      lasts.emplace_back(vertices_[last].weight + weight_of(earlier), last);
    }
    std::ranges::sort(lasts, std::greater());
    for (const auto& [ceiling, last] : lasts) {
      if (ceiling <= best_.bytes || meter_.left <= 0) break;
      if (Bits earlier = earlier_neighbours(last); may_beat_its_moment(last, earlier)) search_before(last, earlier);
    }
  }

 private:
  Bits earlier_neighbours(std::size_t last) {
    const Row row = rows_[last].first(last / 64 + 1);
    Bits earlier(row.begin(), row.end());
    earlier.back() &= (Word{1} << last % 64) - 1;
    return earlier;
  }

  Bytes weight_of(Row row) {
    Bytes weight = 0;
    std::size_t steps = row.size();
    for_each_bit(row, [&](std::size_t vertex) {
      weight += vertices_[vertex].weight;
      ++steps;
    });
    meter_.spend(steps, 1);
    return weight;
  }

  // The sweep has seen the cliques whose members are live together, so a better one has a member that ended earlier.
  bool may_beat_its_moment(std::size_t last, Row earlier) {
    if (sharing_.problem.has_clocks() || sharing_.has_arms() || vertices_[last].lower == vertices_[last].upper)
      return true;
    bool may = false;
    Bits common(earlier.size());
    for_each_bit(earlier, [&](std::size_t other) {
      if (may || vertices_[other].upper > vertices_[last].lower) return;
      std::ranges::transform(earlier, rows_[other], common.begin(), std::bit_and());
      may = vertices_[last].weight + vertices_[other].weight + weight_of(common) > best_.bytes;
    });
    return may;
  }

  // Among these few the rows are short.
  void search_before(std::size_t last, Row earlier) {
    local_.clear();
    for_each_bit(earlier, [&](std::size_t vertex) { local_.push_back(vertex); });
    if (!meter_.spend(local_.size() * local_.size() / 2, 1)) return;
    local_rows_ = Matrix(local_.size());
    Bits all(local_rows_.words());
    for (std::size_t a = 0; a < local_.size(); ++a) {
      set_bit(all, a);
      for (std::size_t b = 0; b < a; ++b) {
        if (has_bit(rows_[local_[a]], local_[b])) local_rows_.join(a, b);
      }
    }
    residue_.resize(local_.size());
    members_.assign(1, last);
    extend(all, vertices_[last].weight);
  }

  void extend(Row candidates, Bytes weight) {
    const std::vector<std::pair<std::size_t, Bytes>> order = cover(candidates);
    if (order.empty()) record(weight);
    Bits next(candidates.size());
    for (auto each = order.rbegin(); each != order.rend() && weight + each->second > best_.bytes; ++each) {
      if (meter_.left <= 0) return record(weight);
      clear_bit(candidates, each->first);
      std::ranges::transform(candidates, local_rows_[each->first], next.begin(), std::bit_and());
      members_.push_back(local_[each->first]);
      extend(next, weight + vertices_[members_.back()].weight);
      members_.pop_back();
    }
  }

  // Each candidate, with a ceiling on the cliques among it and those listed before it.
  std::vector<std::pair<std::size_t, Bytes>> cover(Row candidates) {
    std::vector<std::pair<std::size_t, Bytes>> order;
    Bits left(candidates.begin(), candidates.end());
    Bits apart(left.size());
    std::size_t count = 0;
    for_each_bit(left, [&](std::size_t at) {
      residue_[at] = vertices_[local_[at]].weight;
      ++count;
    });
    std::size_t steps = 40;
    for (Bytes ceiling = 0; order.size() < count;) {
      apart = left;
      Bytes least = 2 * kMaxTotalBytes;
      for_each_bit(apart, [&](std::size_t at) {
        for (std::size_t word = at / 64; word < apart.size(); ++word) apart[word] &= ~local_rows_[at][word];
        least = std::min(least, residue_[at]);
        steps += 6 + apart.size();
      });
      ceiling += least;
      for_each_bit(apart, [&](std::size_t at) {
        residue_[at] -= least;
        if (residue_[at] > 0) return;
        clear_bit(left, at);
        order.emplace_back(at, ceiling);
      });
    }
    meter_.spend(steps, 2);
    return order;
  }

  void record(Bytes weight) {
    Bytes spare = 0;
    for (const std::size_t vertex : members_) {
      spare = std::max(spare, padding_.after(sharing_.problem.size[vertices_[vertex].buffer]));
    }
    if (weight - spare <= best_.bytes) return;
    best_ = {.bytes = weight - spare};
    for (const std::size_t vertex : members_) {
      if (vertices_[vertex].weight > 0) best_.buffers.push_back(vertices_[vertex].buffer);
    }
  }

  const Sharing& sharing_;
  Padding padding_;
  Meter& meter_;
  Clique& best_;
  std::vector<Vertex> vertices_;
  Matrix rows_;
  std::vector<std::size_t> local_;  // the vertices that the rows below are of
  Matrix local_rows_{0};
  std::vector<Bytes> residue_;
  std::vector<std::size_t> members_;
};

}  // namespace

void search_conflicts(const Sharing& sharing, Padding padding, Meter& meter, Clique& best) {
  const Problem& problem = sharing.problem;
  if (problem.buffers() > tuning::kConflictMostBuffers) return;
  const Ticks pairs = std::ssize(problem.size) * std::ssize(problem.size);
  Ticks setup = (problem.has_clocks() ? 2 * pairs : pairs / 8) + 2 * std::ssize(problem.separations);
  for (Index buffer = 0; buffer < std::ssize(problem.size); ++buffer) {
    setup += std::ssize(sharing.arms_of(buffer)) * (std::ssize(problem.size) / 64 + 10);
  }
  meter.fell_short |= setup >= meter.left;
  if (setup >= meter.left || !meter.spend(1, setup)) return;
  const Ticks granted = std::min(meter.left, tuning::kConflictEffort + tuning::kConflictEffortPerPair * pairs);
  Meter own{granted, meter.interrupt};
  Search(sharing, padding, own, best).run();
  meter.left -= granted - own.left - own.forfeited;
  meter.fell_short |= own.forfeited > 0;
}

}  // namespace snugfit::clique

#include "core/lowering/pieces.h"

#include <algorithm>

#include "core/lowering/clock_hulls.h"
#include "core/lowering/sections.h"
#include "core/lowering/separations.h"
#include "core/rectangles.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

constexpr std::size_t kMostSteps = 1'000'000'000;  // a LoweringLimit refuses the problem past this much work
constexpr Index kMostAddedPieces = 10'000'000;     // or past this much growth

// The peak, reserved ranges and exclusive buffers go by a buffer's whole size even if it never holds all of it at
// once, so such a buffer gets a section to itself.
void add_whole_sizes(const Problem& problem, Pieces& pieces) {
  const bool idle_buffers_count =
      !problem.pools.empty() || !problem.aliases.empty() || !problem.exclusive.empty() || !problem.penalties.empty();
  if (problem.gaps.empty() && !idle_buffers_count) return;
  std::vector<bool> wanted(problem.buffers(), idle_buffers_count);
  for (const Index buffer : pieces.buffer) wanted[buffer] = true;
  for (Index piece = 0; piece < pieces.size(); ++piece) {
    if (pieces.is_whole(problem, piece)) wanted[pieces.buffer[piece]] = false;
  }
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (!wanted[buffer] || problem.size[buffer] == 0) continue;
    pieces.add(buffer, {pieces.sections, pieces.sections + 1, problem.size[buffer]});
    ++pieces.sections;
  }
}

}  // namespace

Pieces cut_into_pieces(const Problem& problem) {
  Pieces pieces;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> ends;
  const std::size_t most = problem.buffers() + 2 * problem.gaps.size();
  for (auto* times : {&starts, &ends}) times->reserve(most);
  pieces.blocks.reserve(most);
  pieces.buffer.reserve(most);
  const auto add = [&](std::size_t buffer, const Rectangle& held) {
    starts.push_back(signed_key(held.lower));
    ends.push_back(signed_key(held.upper));
    pieces.add(buffer, {.size = held.high}, held.low);
  };
  std::vector<std::size_t> clocked;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.size[buffer] == 0) continue;
    if (!problem.has_clocks()) {
      for_each_rectangle(problem, buffer, [&](const Rectangle& held) { add(buffer, held); });
    } else if (!std::ranges::equal(problem.clocks.lower_of(buffer), problem.clocks.upper_of(buffer))) {
      clocked.push_back(buffer);
    }
  }
  auto buffer = clocked.begin();
  for (const auto [lower, upper] : clock_hulls(problem.clocks, clocked)) {
    add(*buffer, {lower, upper, 0, problem.size[*buffer]});
    ++buffer;
  }
  pieces.sections = squeeze(starts, ends, pieces.blocks);
  return pieces;
}

Lists<Index> pieces_by_buffer(std::size_t buffers, const Pieces& pieces) {
  return {buffers, [&](auto add) {
            for (Index piece = 0; piece < pieces.size(); ++piece) add(pieces.buffer[piece], piece);
          }};
}

std::vector<SectionRange> hulls_of(std::size_t buffers, const Pieces& pieces) {
  std::vector<SectionRange> hulls(buffers, {pieces.sections, 0});
  for (Index piece = 0; piece < pieces.size(); ++piece)
    hulls[pieces.buffer[piece]].include(pieces.blocks[piece].first, pieces.blocks[piece].last);
  return hulls;
}

void add_timeless_pieces(const Problem& problem, std::span<const BufferPair> separations, Pieces& pieces) {
  if (!separations.empty()) add_separations(problem, separations, pieces);
  add_whole_sizes(problem, pieces);
  for (const std::size_t buffer : problem.exclusive) {
    if (problem.size[buffer] > 0) pieces.add(buffer, {0, pieces.sections, problem.size[buffer]});
  }
}

std::vector<Bytes> loads_of(const Pieces& pieces) {
  return sum_over_spans(pieces.sections, pieces.blocks,
                        [&](Index piece) { return pieces.blocks[piece].size - pieces.hollow_of(piece); });
}

Bytes load_of(const Pieces& pieces, Section sections) {
  std::vector<Bytes> loads = loads_of(pieces);
  loads.resize(std::min(sections, pieces.sections));
  return loads.empty() ? 0 : std::ranges::max(loads);
}

Meetings::Meetings(const Problem& problem, const Pieces& pieces, bool whole_pieces_only) : spans_(problem.buffers()) {
  for (Index piece = 0; piece < pieces.size(); ++piece) {
    if (!whole_pieces_only || pieces.is_whole(problem, piece)) {
      spans_[pieces.buffer[piece]].push_back(pieces.blocks[piece]);
    }
  }
  for (std::vector<Block>& spans : spans_) std::ranges::sort(spans, {}, &Block::first);
}

bool Meetings::meet(std::size_t a, std::size_t b) const {
  if (spans_[a].size() > spans_[b].size()) std::swap(a, b);
  return std::ranges::any_of(spans_[a], [&](const Block& span) {
    const auto other = std::ranges::upper_bound(spans_[b], span.first, {}, &Block::last);
    return other != spans_[b].end() && other->first < span.last;
  });
}

void LoweringLimit::spend(std::size_t steps, const Pieces& made, const Pieces& given) {
  steps_ += steps;
  if (steps_ <= kMostSteps && made.size() - given.size() <= kMostAddedPieces) return;
  throw InvalidProblem(std::string("too many buffers with ") + what_ + " are live at once");
}

}  // namespace snugfit

#include "core/lowering/pieces.h"

#include <algorithm>
#include <limits>

#include "core/lowering/exclusions.h"
#include "core/lowering/sections.h"
#include "core/lowering/separations.h"
#include "core/rectangles.h"
#include "core/tuning.h"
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

Pieces cut_into_pieces(const Problem& problem, Fidelity fidelity, bool with_times) {
  Pieces pieces;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> ends;
  const std::size_t most = problem.buffers() + 2 * problem.gaps.size();
  for (auto* times : {&starts, &ends}) times->reserve(most);
  pieces.blocks.reserve(most);
  pieces.buffer.reserve(most);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (problem.size[buffer] == 0) continue;
    for_each_rectangle(problem, buffer, [&](const Rectangle& held) {
      starts.push_back(signed_key(held.lower));
      ends.push_back(signed_key(held.upper));
      pieces.add(buffer, {.size = held.high}, held.low);
    });
  }
  pieces.sections = squeeze(starts, ends, pieces.blocks);
  if (with_times) {
    pieces.times.assign(pieces.sections, std::numeric_limits<Time>::min());
    for (Index piece = 0; piece < pieces.size(); ++piece) {
      Time& time = pieces.times[pieces.blocks[piece].first];
      time = std::max(time, static_cast<Time>(starts[piece] ^ signed_key(0)));
    }
  }
  if (problem.exclusions.empty()) return pieces;
  const std::int64_t most_overlap =
      fidelity == Fidelity::kFull ? tuning::kExclusionFullOverlaps
                                  : tuning::kExclusionBaseOverlaps + pieces.size() / tuning::kExclusionPiecesPerOverlap;
  return honour_exclusions(problem, pieces, most_overlap);
}

Pieces without_denied(Pieces pieces) {
  for (Index piece = 0; !pieces.denied.empty() && piece < pieces.size(); ++piece) {
    if (pieces.denied[pieces.buffer[piece]]) pieces.blocks[piece].last = pieces.blocks[piece].first;
  }
  return pieces;
}

void add_timeless_pieces(const Problem& problem, Pieces& pieces) {
  if (!problem.separations.empty()) add_separations(problem, pieces);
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

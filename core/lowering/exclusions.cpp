#include "core/lowering/exclusions.h"

#include <algorithm>
#include <span>

#include "core/lowering/permissions.h"
#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

class ExclusionCover {
 public:
  ExclusionCover(const Problem& problem, std::span<const BufferPair> exclusions, const Pieces& pieces)
      : given_(pieces),
        partners_(partners_in(problem.buffers(), exclusions)),
        barred_in_(problem.buffers(), kNone),
        met_by_(problem.buffers(), kNone),
        latest_(pieces.size(), kNone) {}

  Pieces run() {
    std::vector<std::vector<Index>> starting(given_.sections);
    for (Index piece = 0; piece < given_.size(); ++piece) {
      if (has_partners(piece)) starting[given_.blocks[piece].first].push_back(piece);
    }
    std::vector<Section> first_copy{0};
    for (Section x = 0; x < given_.sections; ++x) {
      std::erase_if(live_, [&](Index piece) { return given_.blocks[piece].last <= x; });
      live_.insert(live_.end(), starting[x].begin(), starting[x].end());
      cover(starting[x]);
      first_copy.push_back(made_.sections);
    }
    for (Index piece = 0; piece < given_.size(); ++piece) {
      if (has_partners(piece)) continue;
      const auto [first, last, size] = given_.blocks[piece];
      made_.add(given_.buffer[piece], {first_copy[first], first_copy[last], size}, given_.hollow_of(piece));
    }
    return std::move(made_);
  }

 private:
  [[nodiscard]] bool has_partners(Index piece) const { return !partners_[given_.buffer[piece]].empty(); }

  // Covers one given section. Only pairs with a newcomer need a clique, since the others shared an earlier section. But
  // every live piece must be in some clique, to conflict with the buffers that have no exclusion.
  void cover(const std::vector<Index>& newcomers) {
    const Section first = made_.sections;
    cliques_.clear();
    for (const Index piece : newcomers) introduce(piece);
    std::vector<Index> absent = live_;
    const auto present = [&](Index piece) {
      return latest_[piece] != kNone && made_.blocks[latest_[piece]].last > first;
    };
    for (std::erase_if(absent, present); !absent.empty() || cliques_.empty(); std::erase_if(absent, present)) {
      add_section(absent);
    }
  }

  // Adds sections until the piece has met every live piece that it conflicts with.
  void introduce(Index piece) {
    for (const Index partner : partners_[given_.buffer[piece]]) met_by_[partner] = piece;
    std::vector<Index> strangers{piece};
    strangers.insert(strangers.end(), live_.begin(), live_.end());
    for (std::size_t seen = 0;; add_section(strangers)) {
      for (; seen < cliques_.size(); ++seen) {
        limit_.spend(cliques_[seen].size(), made_, given_);
        if (std::ranges::find(cliques_[seen], piece) == cliques_[seen].end()) continue;
        for (const Index member : cliques_[seen]) met_by_[given_.buffer[member]] = piece;
      }
      const auto met = [&](Index other) { return met_by_[given_.buffer[other]] == piece; };
      strangers.erase(std::remove_if(strangers.begin() + 1, strangers.end(), met), strangers.end());
      if (strangers.size() == 1) return;
    }
  }

  // Grows a clique greedily from the wanted pieces, and then from all live ones, because a larger clique bounds better.
  void add_section(const std::vector<Index>& wanted) {
    const Section section = made_.sections++;
    std::vector<Index>& clique = cliques_.emplace_back();
    const auto take = [&](Index piece) {
      const Index buffer = given_.buffer[piece];
      if (barred_in_[buffer] == section) return;
      barred_in_[buffer] = section;
      for (const Index partner : partners_[buffer]) barred_in_[partner] = section;
      limit_.spend(partners_[buffer].size(), made_, given_);
      clique.push_back(piece);
      made_.extend(latest_[piece], buffer, section, given_.blocks[piece].size, given_.hollow_of(piece));
    };
    std::ranges::for_each(wanted, take);
    std::ranges::for_each(live_, take);
    limit_.spend(live_.size(), made_, given_);
  }

  const Pieces& given_;
  Pieces made_;
  LoweringLimit limit_{"temporal exclusions"};
  Lists<Index> partners_;                    // by buffer
  std::vector<Section> barred_in_;           // by buffer
  std::vector<Index> met_by_;                // by buffer
  std::vector<Index> latest_;                // by given piece: the last piece made of it
  std::vector<Index> live_;                  // of the pieces with partners
  std::vector<std::vector<Index>> cliques_;  // those that replace the current section
};

// The cost of honouring an exclusion, mostly the sections that the two lifetimes share. 0 if they share none.
std::int64_t overlap_of(SectionRange a, SectionRange b) {
  const Section shared = std::min(a.last, b.last) - std::max(a.first, b.first);
  const std::int64_t widths = std::int64_t{a.last} - a.first + b.last - b.first;
  return shared <= 0 ? 0 : shared + widths / tuning::kExclusionSectionsPerOverlap;
}

}  // namespace

std::vector<BufferPair> honour_exclusions(const Problem& problem, std::vector<BufferPair> wanted,
                                          std::int64_t most_overlap, bool short_only, Pieces& pieces) {
  const std::vector<SectionRange> hulls = hulls_of(problem.buffers(), pieces);
  const auto overlap = [&](BufferPair pair) { return overlap_of(hulls[pair.first], hulls[pair.second]); };
  std::erase_if(wanted, [&](BufferPair pair) { return overlap(pair) == 0; });
  sort_by(wanted, [&](BufferPair pair) {
    return -std::min(problem.size[pair.first], problem.size[pair.second]) / (overlap(pair) + 1);
  });
  const std::int64_t longest =
      short_only && problem.buffers() >= tuning::kPoolManyBuffers ? tuning::kExclusionShortOverlap : most_overlap;
  std::vector<BufferPair> granted;
  std::vector<BufferPair> denied;
  for (const BufferPair pair : wanted) {
    const bool affordable = overlap(pair) <= std::min(most_overlap, longest);
    (affordable ? granted : denied).push_back(pair);
    if (affordable) most_overlap -= overlap(pair);
  }
  if (!granted.empty()) pieces = ExclusionCover(problem, granted, pieces).run();
  return denied;
}

}  // namespace snugfit

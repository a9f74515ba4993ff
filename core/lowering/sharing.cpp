#include "core/lowering/sharing.h"

#include <algorithm>
#include <tuple>

#include "core/lowering/branches.h"
#include "core/lowering/exclusions.h"
#include "core/lowering/permissions.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

using Hulls = std::vector<SectionRange>;

// Every pair of a small problem that clocks or branches exempt.
void list_exempt_pairs(const Problem& problem, const Hulls& hulls, std::vector<BufferPair>& pairs) {
  const Permissions permissions(problem);
  for (std::size_t a = 0; a < problem.buffers(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (hulls[a].meets(hulls[b]) && permissions.exempts(a, b)) pairs.push_back({a, b});
    }
  }
}

// The arms of a choice are often alike, so each buffer is paired with the nearest in size and time of other arms.
void list_lookalikes(const Problem& problem, const Branch& choice, const Hulls& hulls, std::vector<BufferPair>& pairs) {
  std::vector<std::tuple<Bytes, Section, Section, std::size_t, std::size_t>> members;
  for (std::size_t arm = 0; arm < choice.size(); ++arm) {
    for (const std::size_t buffer : choice[arm])
      members.emplace_back(problem.size[buffer], hulls[buffer].first, hulls[buffer].last, buffer, arm);
  }
  std::ranges::sort(members);
  for (std::size_t at = 0; at < members.size(); ++at) {
    for (std::size_t near = at + 1; near < std::min(members.size(), at + 1 + tuning::kLookalikes); ++near) {
      const BufferPair pair{std::get<3>(members[at]), std::get<3>(members[near])};
      if (std::get<4>(members[at]) != std::get<4>(members[near]) && hulls[pair.first].meets(hulls[pair.second]))
        pairs.push_back(pair);
    }
  }
}

}  // namespace

Unused use_permissions(const Problem& problem, Fidelity fidelity, Pieces& pieces) {
  const bool for_engine = is_for_engine(fidelity);
  const std::vector<Branch> spelled =
      problem.exclusions.empty() ? std::vector<Branch>() : branches_in_exclusions(problem);
  std::vector<const Branch*> choices;
  for (const auto* branches : {&problem.branches, &spelled}) {
    for (const Branch& choice : *branches) choices.push_back(&choice);
  }
  choices = sequence_arms(problem.buffers(), std::move(choices),
                          for_engine ? tuning::kBranchSparePieces : tuning::kBranchFullSparePieces, pieces);

  const Hulls hulls = hulls_of(problem.buffers(), pieces);
  Unused unused;
  std::vector<BufferPair> wanted;
  if (choices.empty() && problem.clocks.streams <= 1) {
    wanted = problem.exclusions;
  } else if (!for_engine && problem.buffers() <= tuning::kListedMostBuffers) {
    list_exempt_pairs(problem, hulls, wanted);
  } else {
    unused.any = true;
    for (const Branch* choice : choices) list_lookalikes(problem, *choice, hulls, unused.pairs);
    unused.pairs.insert(unused.pairs.end(), problem.exclusions.begin(), problem.exclusions.end());
    return unused;
  }
  for (const auto [buffer, other, distance] : problem.may_share) {
    if (!hulls[buffer].meets(hulls[other])) continue;
    fidelity == Fidelity::kForPairs ? wanted.push_back({buffer, other}) : void(unused.any = true);
  }
  const std::int64_t most_overlap =
      for_engine ? tuning::kExclusionBaseOverlaps + pieces.size() / tuning::kExclusionPiecesPerOverlap
                 : tuning::kExclusionFullOverlaps;
  unused.pairs = honour_exclusions(problem, std::move(wanted), most_overlap, for_engine, pieces);
  unused.any = unused.any || !unused.pairs.empty();
  return unused;
}

}  // namespace snugfit

#include "solver/constraints/restrictions.h"

#include <algorithm>
#include <utility>

#include "solver/constraints/overlays.h"

namespace snugfit {

bool Restrictions::may_gain() const {
  return tried_.empty() ||
         std::ranges::any_of(tried_, [&](const Restriction& each) { return each.verdict.bound < pool_.peak(); });
}

void Restrictions::search(Restriction& restriction, bool may_draft, Budget& budget) {
  const std::vector<Alias>& overlays = restriction.overlays;
  if (overlays.empty() && !pool_.is_densely_separated()) {
    restriction.verdict = engine_.run(pool_.problem(), pool_.lowered(), pool_.take_instance(), true, may_draft, budget);
    return;
  }
  Problem stricter = pool_.problem();
  stricter.aliases.insert(stricter.aliases.end(), overlays.begin(), overlays.end());
  Lowered lowered = lower(stricter);
  budget.spend_on_lowering(stricter);
  Instance instance = std::move(lowered.instance);
  restriction.verdict = engine_.run(stricter, lowered, std::move(instance), overlays.empty(), may_draft, budget);
}

void Restrictions::run(Budget& budget) {
  if (!tried_.empty()) {
    const auto promise = [&](const Restriction& each) {
      return each.verdict.bound < pool_.peak() ? each.verdict.peak : kSky;
    };
    search(*std::ranges::min_element(tried_, {}, promise), !std::exchange(drafted_, true), budget);
    return;
  }
  const Bytes bound = pool_.lower_bound();
  tried_.push_back({choose_overlays(pool_.problem(), pool_.lowered(), 0, bound)});
  Budget half = budget.share(tried_[0].overlays.empty() ? 1 : 2);
  search(tried_[0], false, half);
  if (tried_[0].overlays.empty() || engine_.is_settled() || budget.exhausted()) return;
  std::vector<Alias> needed = choose_overlays(pool_.problem(), pool_.lowered(), bound, bound);
  if (needed.size() == tried_[0].overlays.size()) return;
  tried_.push_back({std::move(needed)});
  search(tried_[1], false, budget);
}

}  // namespace snugfit

#include "cpu/cdcl/sums.h"

#include <algorithm>

#include "core/util/wide.h"

namespace snugfit::cdcl {

void Sums::add(std::vector<Summand> summands, Value limit) {
  std::ranges::stable_sort(summands, {}, &Summand::weight);
  std::vector<Side> read(summands.size());
  std::ranges::transform(summands, read.begin(), &Summand::side);
  agenda.add(read);
  sums_.push_back({std::move(summands), limit});
}

bool Sums::propagate(Domains& domains) {
  const int index = agenda.take();
  const Sum& sum = sums_[index];
  domains.ticks += 10 + 4 * std::ssize(sum.summands);
  Wide slack = sum.limit;
  for (const auto [weight, side] : sum.summands) slack -= Wide{weight} * domains.lowest(side);
  for (const auto [weight, side] : sum.summands) {
    if (Wide{weight} * (domains.highest(side) - domains.lowest(side)) <= slack) continue;
    const Value rise = slack < 0 ? -1 : static_cast<Value>(slack / weight);
    if (!domains.raise(at_most(side, domains.lowest(side) + rise), {Reason::kSum, index})) return false;
  }
  return true;
}

// If the implied literal were false, the sum would pass its limit. The excess is spent on weakening the causes, which
// makes the learned clause more general.
void Sums::explain(int sum, Literal implied, int event, Domains& domains, Literals& causes) const {
  const auto& [summands, limit] = sums_[sum];
  const Literal denied = ~implied;
  domains.ticks += 10 * std::ssize(summands);
  Wide excess = -Wide{limit} - 1;
  for (const auto [weight, side] : summands) {
    excess += Wide{weight} * (side == denied.side ? denied.bound : domains.lowest_before(side, event));
  }
  for (const auto [weight, side] : summands) {
    if (side == denied.side) continue;
    const Value bound = domains.lowest_before(side, event);
    const Value risen = bound - domains.lowest_before(side, domains.first_decision());
    const Value given_up = Wide{weight} * risen <= excess ? risen : static_cast<Value>(excess / weight);
    excess -= Wide{weight} * given_up;
    if (given_up < risen) causes.push_back({side, bound - given_up});
  }
}

}  // namespace snugfit::cdcl

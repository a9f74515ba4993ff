#include "solver/order/enumeration.h"

#include "solver/order/frontier.h"

namespace snugfit::order {
namespace {

constexpr Ticks kPerEnumeratedStep = 60;
constexpr int kStepsPerCharge = 64;

bool is_over_before(const Problem& problem, std::size_t a, std::size_t b) {
  if (!problem.has_clocks()) return problem.upper[a] <= problem.lower[b];
  return std::ranges::equal(problem.clocks.upper_of(a), problem.clocks.lower_of(b), std::less_equal());
}

}  // namespace

bool for_each_order(const LoadGraph& graph, const std::function<Bytes()>& limit, Budget& budget,
                    const std::function<bool(const Order&)>& visit) {
  Frontier frontier(graph);
  Index next = 0;
  for (std::int64_t steps = 1;; ++steps) {
    if (steps % kStepsPerCharge == 0) {
      budget.spend("order-enumeration", kStepsPerCharge * (kPerEnumeratedStep + graph.size()));
      if (budget.exhausted()) return false;
    }
    const Order& done = frontier.done();
    if (std::ssize(done) == graph.size() && (!visit(done) || budget.exhausted())) return false;
    const Bytes most = limit();
    while (next < graph.size() && (!frontier.is_ready(next) || frontier.load_of(next) > most)) ++next;
    if (next < graph.size()) {
      frontier.run(std::exchange(next, 0), [](Index /*touched*/) {});
    } else if (done.empty()) {
      return true;
    } else {
      next = done.back() + 1;
      frontier.undo();
    }
  }
}

std::vector<std::int64_t> conflicts_of(const Problem& scheduled) {
  constexpr std::size_t kBitsPerWord = 63;
  std::vector<std::int64_t> words;
  std::size_t pairs = 0;
  for (std::size_t a = 0; a < scheduled.buffers(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (pairs++ % kBitsPerWord == 0) words.push_back(0);
      words.back() = 2 * words.back() + (is_over_before(scheduled, a, b) || is_over_before(scheduled, b, a) ? 0 : 1);
    }
  }
  for (const auto [buffer, other, distance] : scheduled.may_share) {
    words.insert(words.end(), {static_cast<std::int64_t>(buffer), static_cast<std::int64_t>(other), distance});
  }
  return words;
}

}  // namespace snugfit::order

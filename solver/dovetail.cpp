#include "solver/dovetail.h"

#include <algorithm>
#include <vector>

#include "core/tuning.h"
#include "solver/bandit.h"

namespace snugfit {
namespace {

constexpr Ticks kLongestTurn = Budget::kUnlimited / 256;  // growth ends here, clear of overflow

class Dovetail {
 public:
  Dovetail(std::span<const DovetailedSearch> searches, Budget& budget, const std::function<Cost()>& gap)
      : searches_(searches), budget_(budget), gap_(gap), turns_(searches.size()) {
    for (const DovetailedSearch& search : searches) bandit_.add_arm(search.weight, 0);
  }

  void run() {
    for (retire_closed(); !bandit_.all_retired(); retire_closed()) run_turn(bandit_.pick());
  }

 private:
  static constexpr int kRetired = -1;

  void retire(int index) {
    turns_[index] = kRetired;
    bandit_.retire(index);
  }

  void retire_closed() {
    for (int index = 0; index < std::ssize(searches_); ++index) {
      const DovetailedSearch& search = searches_[index];
      const int turn = turns_[index];
      if (turn == kRetired) continue;
      const bool is_owed = turn == 0 && search.needs_first_turn;
      if (!search.is_open(turn) || (!is_owed && budget_.exhausted())) retire(index);
    }
  }

  // The open searches that have had at most this many turns.
  [[nodiscard]] int open_up_to(int turn) const {
    return static_cast<int>(std::ranges::count_if(turns_, [&](int had) { return had != kRetired && had <= turn; }));
  }

  Ticks grown_effort(const DovetailedSearch& search, int turn) {
    Ticks effort = search.base_effort();
    for (; turn > 0 && effort < kLongestTurn; --turn) effort = std::min(effort * search.growth, kLongestTurn);
    if (search.pace != Pace::kStretchedLast) return effort;
    const Ticks ample = effort * search.growth * tuning::kDovetailTurnsAhead;
    const Ticks left = budget_.expected_left(ample);
    return left < ample ? left / 16 * tuning::kDovetailStretch + 1 : effort;
  }

  void run_turn(int index) {
    const DovetailedSearch& search = searches_[index];
    const int turn = turns_[index];
    const bool probes = search.pace == Pace::kProbeThenShare;
    const bool is_last = probes && open_up_to(std::numeric_limits<int>::max()) == 1;
    const bool is_full_share = probes && (turn > 0 || is_last);
    const Ticks effort = is_full_share ? Budget::kUnlimited : grown_effort(search, turn);
    // Those that are still owed this turn get equal parts, so the last of them may take all that the others leave.
    const int parts = std::max(open_up_to(turn), turn > 0 || is_last ? search.later_parts : search.first_parts);

    const Ticks spent_before = budget_.spent();
    const Cost gap_before = gap_ ? gap_() : 0;
    Budget share = budget_.share(parts, effort);
    search.run({turn, effort, share});
    // A first turn counts in full, so that one that gave up at once does not jump the queue.
    const Ticks charged = std::max(budget_.spent() - spent_before, turn == 0 && !is_full_share ? effort : 0);
    bandit_.record(index, charged, gap_ ? gain_of(gap_before, gap_()) : 0);
    ++turns_[index];
    if (is_last) retire(index);
  }

  std::span<const DovetailedSearch> searches_;
  Budget& budget_;
  const std::function<Cost()>& gap_;
  std::vector<int> turns_;  // by search: how many it has had, or kRetired
  Bandit bandit_;
};

}  // namespace

void dovetail(std::span<const DovetailedSearch> searches, Budget& budget, const std::function<Cost()>& gap) {
  Dovetail(searches, budget, gap).run();
}

}  // namespace snugfit

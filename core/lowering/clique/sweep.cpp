// The load under the branches is a ceiling on each moment's clique. Only the moments whose ceiling could beat the best
// so far are searched, and there only the buffers that may overlap another. The highest ceilings go first.

#include <algorithm>
#include <functional>
#include <map>

#include "core/lowering/clique/branch_tree.h"
#include "core/lowering/clique/moment.h"
#include "core/lowering/clique/searches.h"
#include "core/rectangles.h"
#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit::clique {
namespace {

class Sweep {
 public:
  Sweep(const Sharing& sharing, Padding padding, Meter& meter, Bytes to_beat)
      : sharing_(sharing),
        padding_(padding),
        meter_(meter),
        search_(sharing, meter),
        tree_(sharing),
        piece_of_(sharing.problem.buffers(), kNone),
        listed_(sharing.problem.buffers()),
        best_(to_beat) {
    cut_pieces();
    events_ = events_in_order(pieces_.size(),
                              [&](std::size_t at) { return std::pair(pieces_[at].lower, pieces_[at].upper); });
  }

  void run() {
    std::vector<Bytes> ceilings;
    for_each_moment([&](Time) { ceilings.push_back(tree_.load() - spare()); });
    if (ceilings.empty()) return;
    const auto high =
        ceilings.begin() + static_cast<std::ptrdiff_t>(std::min(tuning::kBoundHighCeilings, ceilings.size() - 1));
    std::ranges::nth_element(ceilings, high, std::greater());
    const Bytes highest = std::ranges::max(ceilings);
    search_moments(highest, highest, 1);
    if (best_ < highest && meter_.left > 0) search_moments(*high + 1, highest, ceilings.size());
    if (best_ < *high && meter_.left > 0) search_moments(0, *high, ceilings.size());
  }

  void report(Clique& best) const {
    if (best_ <= best.bytes) return;
    std::vector<bool> left_out(listed_.size());
    for (const Held& held : best_tangle_) left_out[held.buffer] = true;
    for (const Index buffer : best_members_) left_out[buffer] = false;
    best = {.bytes = best_, .time = best_time_};
    for (const Piece& piece : pieces_) {
      if (piece.lower <= best_time_ && best_time_ < piece.upper && !left_out[piece.held.buffer]) {
        best.buffers.push_back(piece.held.buffer);
      }
    }
  }

 private:
  struct Piece {
    Time lower;
    Time upper;
    Held held;
  };

  void cut_pieces() {
    const Problem& problem = sharing_.problem;
    pieces_.reserve(problem.buffers() + 2 * problem.gaps.size());
    for (Index buffer = 0; buffer < std::ssize(problem.size); ++buffer) {
      const auto add = [&](const Rectangle& held) {
        if (held.lower < held.upper && held.low < held.high)
          pieces_.push_back({held.lower, held.upper, {buffer, held.low, held.high}});
      };
      if (problem.gaps.empty() || sharing_.exclusive(buffer)) {
        add({sharing_.lower_of(buffer), sharing_.upper_of(buffer), 0, problem.size[buffer]});
      } else {
        for_each_rectangle(problem, buffer, add);
      }
    }
  }

  // The padding that the uppermost piece might give back.
  [[nodiscard]] Bytes spare() const { return paddings_.empty() ? 0 : paddings_.rbegin()->first; }

  void count(const Held& held, int sign) {
    const Bytes bytes = sign * padding_.padded(held).bytes();
    load_ += bytes;
    tree_.add(held.buffer, bytes);
    if (sign > 0) reach_ += bytes;
    const Bytes after = padding_.after(held.high);
    if (after == 0) return;
    const auto entry = paddings_.try_emplace(after).first;
    entry->second += sign;
    if (entry->second == 0) paddings_.erase(entry);
  }

  // Visits each time at which a piece starts and none more does before one ends.
  void for_each_moment(auto visit) {
    const auto pieces = static_cast<std::uint32_t>(pieces_.size());
    for (std::size_t at = 0; at < events_.size(); ++at) {
      const bool starts = events_[at] >= pieces;
      const auto index = static_cast<Index>(starts ? events_[at] - pieces : events_[at]);
      const Piece& piece = pieces_[index];
      const Index buffer = piece.held.buffer;
      piece_of_[buffer] = starts ? index : kNone;
      count(piece.held, starts ? 1 : -1);
      if (!starts) continue;
      if (always_tangled(buffer)) list(buffer);
      if (events_[at + 1] < pieces) visit(piece.lower);
    }
  }

  // Searches up to `most` moments with ceilings from `lowest` to `highest`.
  void search_moments(Bytes lowest, Bytes highest, std::size_t most) {
    next_pair_ = 0;
    pairs_.clear();
    reach_ = 0;
    for_each_moment([&](Time now) {
      reach_ = std::min(reach_, tree_.load());
      const Bytes ceiling = tree_.load() - spare();
      if (most == 0 || ceiling < lowest || ceiling > highest || reach_ - spare() <= best_) return;
      search_moment(now);
      most = meter_.left > 0 ? most - 1 : 0;
    });
  }

  void search_moment(Time now) {
    gather_tangle(now);
    Bytes apart = load_;
    for (const Held& held : tangle_) apart -= held.bytes();
    Subset found;
    if (sharing_.has_arms()) {
      std::vector<Held> heaviest_arms = tangle_;
      std::erase_if(heaviest_arms, [&](const Held& held) { return !tree_.counts(held.buffer); });
      found = search_.heaviest(heaviest_arms, pairs_);
    }
    if (apart + found.bytes < tree_.load()) {
      if (Subset any = search_.heaviest(tangle_, pairs_); any.bytes > found.bytes) found = std::move(any);
    }
    reach_ = apart + found.bytes;
    if (reach_ - spare() <= best_) return;
    best_ = reach_ - spare();
    best_time_ = now;
    best_tangle_ = tangle_;
    best_members_ = std::move(found.members);
  }

  [[nodiscard]] bool always_tangled(Index buffer) const {
    return sharing_.aliased(buffer) || !sharing_.arms_of(buffer).empty();
  }

  void list(Index buffer) {
    if (!listed_[buffer]) candidates_.push_back(buffer);
    listed_[buffer] = true;
  }

  // The live pieces that may overlap another.
  void gather_tangle(Time now) {
    for (; next_pair_ < sharing_.pairs.size(); ++next_pair_) {
      const Leeway& pair = sharing_.pairs[next_pair_];
      if (std::max(sharing_.lower_of(pair.buffer), sharing_.lower_of(pair.other)) > now) break;
      if (!over(pair, now)) pairs_.push_back(pair);
    }
    std::erase_if(pairs_, [&](const Leeway& pair) { return over(pair, now); });
    for (const Leeway& pair : pairs_) {
      list(pair.buffer);
      list(pair.other);
    }
    tangle_.clear();
    for (const Index buffer : candidates_) {
      if (piece_of_[buffer] != kNone) tangle_.push_back(padding_.padded(pieces_[piece_of_[buffer]].held));
      listed_[buffer] = piece_of_[buffer] != kNone && always_tangled(buffer);
    }
    std::erase_if(candidates_, [&](Index buffer) { return !listed_[buffer]; });
  }

  [[nodiscard]] bool over(const Leeway& pair, Time now) const {
    return std::min(sharing_.upper_of(pair.buffer), sharing_.upper_of(pair.other)) <= now;
  }

  const Sharing& sharing_;
  Padding padding_;
  Meter& meter_;
  MomentSearch search_;
  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> events_;

  BranchTree tree_;
  Bytes load_ = 0;
  Bytes reach_ = 0;  // a closer ceiling: the clique of the last moment searched, and all that has started since
  std::map<Bytes, Index> paddings_;  // how many live pieces have each
  std::vector<Index> piece_of_;      // by buffer, while it is live
  std::size_t next_pair_ = 0;
  std::vector<Leeway> pairs_;      // whose lifetimes both covered the last moment searched
  std::vector<Index> candidates_;  // for the tangle; some may have ended
  std::vector<bool> listed_;       // by buffer: among the candidates
  std::vector<Held> tangle_;

  Bytes best_;
  Time best_time_ = 0;
  std::vector<Held> best_tangle_;
  std::vector<Index> best_members_;  // of that tangle
};

}  // namespace

void sweep_moments(const Sharing& sharing, Padding padding, Meter& meter, Clique& best) {
  Sweep sweep(sharing, padding, meter, best.bytes);
  sweep.run();
  sweep.report(best);
}

}  // namespace snugfit::clique

#include "cpu/dfs/valley_search.h"

#include <algorithm>
#include <bit>

namespace snugfit {
namespace {

constexpr int kFailuresPerRestart = 29;
constexpr int kPatienceWithAPart = 21;  // times the cost of the solved parts before it
constexpr Ticks kTicksPerNode = 60;
constexpr Ticks kTicksToRemember = 500;
constexpr Ticks kTicksToRecall = 150;
constexpr Ticks kTicksWorthRememberingABlock = 100;
constexpr int kStepsBetweenPolls = 64;

// 1, 1, 2, 1, 1, 2, 4, ...: within a logarithmic factor of the best fixed run length, whatever that is.
std::int64_t luby(std::uint64_t run) {
  while (!std::has_single_bit(run + 1)) run -= std::bit_floor(run) - 1;
  return static_cast<std::int64_t>((run + 1) / 2);
}

}  // namespace

ValleySearch::ValleySearch(const SearchSpace& space, const Rules& rules, std::uint64_t seed, const Nogoods& known)
    : space_(space),
      rules_(rules),
      plan_(space, rules),
      brancher_(space, rules, plan_),
      guide_(space, rules, seed),
      known_(known) {}

void ValleySearch::start(Height capacity, Subtree subtree) {
  capacity_ = capacity;
  root_ = std::move(subtree);
  frames_.clear();
  moves_.clear();
  waiting_.clear();
  brancher_.undo(0);
  restarts_ = 1;
  failures_left_ = kFailuresPerRestart;
  const SectionRange all{0, space_.instance.sections};
  const bool alive =
      plan_.reset(capacity) && brancher_.update() == kNone &&
      std::ranges::all_of(root_, [&](Move& move) { return brancher_.measure(move, all) && apply(move); });
  verdict_ = alive ? Verdict::kUndecided : Verdict::kNoFit;
  if (alive) descend({all, kNone, kNone}, all);
}

Verdict ValleySearch::run(Ticks budget, const Interrupt& interrupt) {
  const Ticks end = ticks() + budget;
  for (int steps = 1; verdict_ == Verdict::kUndecided && ticks() < end; ++steps) {
    if (steps % kStepsBetweenPolls == 0 && interrupt.due()) break;
    step();
  }
  return verdict_;
}

std::size_t ValleySearch::stack_bytes() const {
  return plan_.trail_bytes() + brancher_.trail_bytes() + frames_.capacity() * sizeof(Frame) +
         moves_.capacity() * sizeof(Move);
}

void ValleySearch::step() {
  const Index top = static_cast<Index>(frames_.size()) - 1;
  Frame& frame = frames_.back();
  if (frame.next_move == frame.end_move) return exhaust(frame);
  // Most frames try one move, so picking the best each time is cheaper than sorting.
  const auto untried = moves_.begin() + frame.next_move++;
  std::iter_swap(untried, std::ranges::max_element(untried, moves_.begin() + frame.end_move, {}, &Move::merit));
  if (!brancher_.measure(*untried, frame.part.sections)) return;
  const Move move = *untried;
  frame.moved = ++nodes_;
  if (apply(move)) {
    descend({frame.part.sections, top, frame.part.next}, plan_.changed());
    return;
  }
  rewind(top);
  if (rules_.restarts && --failures_left_ == 0) restart();
}

// No move of the top frame is left, so its part has no completion.
void ValleySearch::exhaust(const Frame& frame) {
  if (frame.section != kNone) {
    if (frame.end_move == 0 || moves_[frame.end_move - 1].height == 0) guide_.record_exhaustion(frame.section);
    const SectionRange part = frame.part.sections;
    const Ticks cost = ticks() - frame.begun;
    const Index blocks = space_.first_block[part.last] - space_.first_block[part.first];
    if (rules_.memory && frame.whole && cost > known_.least_cost() + kTicksWorthRememberingABlock * blocks) {
      ticks_ += Nogoods::describe(space_, plan_, part, description_);
      new_nogoods_.add(description_, {capacity_, plan_.digest(part), cost});
      ticks_ += kTicksToRemember;
    }
  }
  if (frame.part.parent == kNone) {
    verdict_ = Verdict::kNoFit;
  } else {
    rewind(frame.part.parent);
  }
}

bool ValleySearch::refuted_before(SectionRange part) {
  const std::uint32_t digest = plan_.digest(part);
  const bool known = known_.may_hold(digest);
  const bool newly = new_nogoods_.may_hold(digest);
  if (!known && !newly) return false;
  ticks_ += Nogoods::describe(space_, plan_, part, description_);
  ticks_ += kTicksToRecall;
  return (known && known_.refutes(description_, capacity_)) || (newly && new_nogoods_.refutes(description_, capacity_));
}

bool ValleySearch::apply(const Move& move) {
  ticks_ += kTicksPerNode;
  const bool fits = move.block != kNone ? plan_.place(move.block) : plan_.lift(move.sections, move.height);
  const Section conflict = fits ? brancher_.update() : plan_.conflict();
  if (conflict == kNone) return fits;
  ticks_ += std::ssize(space_.covering[conflict]);
  guide_.record_failure(conflict, plan_);
  return false;
}

// Splits what is left of a part where the last move cut it, and takes up the piece that has failed most.
void ValleySearch::descend(const Part& whole, SectionRange changed) {
  pieces_.clear();
  Section first = whole.sections.first;
  const auto cut_at = [&](Section last) {
    while (first < last && plan_.floor(first) == kSky) ++first;
    if (first < last) pieces_.emplace_back(0, SectionRange{first, last});
    first = last;
  };
  if (rules_.decomposition) {
    for (Section x = std::max(changed.first, first + 1), end = std::min(changed.last + 1, whole.sections.last); x < end;
         ++x) {
      if (!plan_.joined(x)) cut_at(x);
    }
  }
  cut_at(whole.sections.last);

  if (pieces_.size() > 1) {
    ticks_ += (whole.sections.last - whole.sections.first) / 4;
    for (auto& [heat, sections] : pieces_) {
      Score hottest = 0;
      for (Section x = sections.first; x < sections.last; ++x) hottest = std::max(hottest, guide_.heat()[x]);
      heat = hottest;
    }
    std::ranges::sort(pieces_, {}, [](const auto& piece) { return std::pair(piece.first, -piece.second.first); });
  }
  Index next = whole.next;
  for (std::size_t piece = 0; piece + 1 < pieces_.size(); ++piece) {
    waiting_.push_back({pieces_[piece].second, whole.parent, next});
    next = static_cast<Index>(waiting_.size()) - 1;
  }
  if (pieces_.empty() && next == kNone) {
    verdict_ = Verdict::kFits;
    return;
  }
  const Part part = pieces_.empty() ? waiting_[next] : Part{pieces_.back().second, whole.parent, next};
  const Frame* const parent = part.parent == kNone ? nullptr : &frames_[part.parent];
  push_frame(part, nodes_, parent == nullptr ? 0 : parent->sunk_cost + nodes_ - parent->moved);
}

void ValleySearch::push_frame(const Part& part, std::int64_t born, std::int64_t sunk_cost) {
  const auto first_move = static_cast<Index>(moves_.size());
  const Section section = refuted_before(part.sections) ? kNone : brancher_.list_moves(part.sections, guide_, moves_);
  frames_.push_back({.part = part,
                     .section = section,
                     .next_move = first_move,
                     .end_move = static_cast<Index>(moves_.size()),
                     .waiting_parts = static_cast<Index>(waiting_.size()),
                     .plan_steps = plan_.steps(),
                     .brancher_mark = brancher_.mark(),
                     .born = born,
                     .moved = nodes_,
                     .sunk_cost = sunk_cost,
                     .begun = ticks(),
                     .whole = true});
}

// Returns to the plan as it stood before the frame's current move.
void ValleySearch::rewind(Index frame) {
  frames_.resize(frame + 1);
  const Frame& kept = frames_.back();
  moves_.resize(kept.end_move);
  waiting_.resize(kept.waiting_parts);
  plan_.undo(kept.plan_steps);
  brancher_.undo(kept.brancher_mark);
}

// Restarts a part by itself until it has cost far more than the solved parts that a wider restart would discard.
void ValleySearch::restart() {
  Index root = static_cast<Index>(frames_.size()) - 1;
  for (; frames_[root].part.parent != kNone; root = frames_[root].part.parent) {
    const Frame& frame = frames_[root];
    const bool follows_solved_parts = frame.part.parent + 1 < root;
    if (follows_solved_parts && nodes_ - frame.born < frame.sunk_cost * kPatienceWithAPart) break;
  }
  rewind(root);
  const Frame old = frames_.back();
  frames_.pop_back();
  moves_.resize(frames_.empty() ? 0 : frames_.back().end_move);
  guide_.restart(old.part.sections);
  ticks_ += Ticks{3} * (old.part.sections.last - old.part.sections.first);
  failures_left_ = kFailuresPerRestart * luby(++restarts_);
  push_frame(old.part, old.born, old.sunk_cost);
}

std::optional<Subtree> ValleySearch::donate() {
  if (verdict_ != Verdict::kUndecided) return std::nullopt;
  // The top frame keeps its moves, so that this search is never left with nothing to do.
  Index giver = kNone;
  for (Index frame = frames_.back().part.parent; frame != kNone; frame = frames_[frame].part.parent) {
    if (frames_[frame].next_move < frames_[frame].end_move) giver = frame;
  }
  if (giver == kNone) return std::nullopt;
  for (Frame& frame : std::span(frames_).first(giver + 1)) frame.whole = false;
  Subtree subtree = root_;
  for (Index frame = 0; frame < giver; ++frame) subtree.push_back(moves_[frames_[frame].next_move - 1]);
  Frame& frame = frames_[giver];
  subtree.push_back(moves_[frame.next_move]);
  // The frame's current move stays just before next_move, where later gifts look for it.
  moves_[frame.next_move] = moves_[frame.next_move - 1];
  ++frame.next_move;
  return subtree;
}

}  // namespace snugfit

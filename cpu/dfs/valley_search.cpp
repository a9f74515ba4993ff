#include "cpu/dfs/valley_search.h"

#include <algorithm>
#include <bit>

#include "core/tuning.h"

namespace snugfit {
namespace {

constexpr Ticks kTicksPerNode = 60;      // the effort of a branch, beside its propagation
constexpr Ticks kTicksToRemember = 500;  // the effort of storing a nogood
constexpr Ticks kTicksToRecall = 150;    // the effort of looking one up
constexpr int kStepsBetweenPolls = 64;   // how often the interrupt is read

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
      known_(known) {
  frames_.reserve(first_capacity<Frame>(2 * space.instance.blocks.size()));
  branches_.reserve(first_capacity<DfsBranch>(8 * space.instance.blocks.size()));
}

void ValleySearch::start(Height capacity, Subtree subtree) {
  capacity_ = capacity;
  root_ = std::move(subtree);
  frames_.clear();
  branches_.clear();
  waiting_.clear();
  brancher_.undo(0);
  restarts_ = 1;
  failures_left_ = tuning::kDfsFailuresPerRestart;
  const SectionRange all{0, space_.instance.sections};
  const bool alive =
      plan_.reset(capacity) && brancher_.update() == kNone &&
      std::ranges::all_of(root_, [&](DfsBranch& branch) { return brancher_.measure(branch, all) && apply(branch); });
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
         branches_.capacity() * sizeof(DfsBranch);
}

void ValleySearch::step() {
  const Index top = static_cast<Index>(frames_.size()) - 1;
  Frame& frame = frames_.back();
  if (frame.next_branch == frame.end_branch) return exhaust(frame);
  // Most frames try one branch, so picking the best each time is cheaper than sorting.
  const auto untried = branches_.begin() + frame.next_branch++;
  std::iter_swap(untried,
                 std::ranges::max_element(untried, branches_.begin() + frame.end_branch, {}, &DfsBranch::merit));
  if (!brancher_.measure(*untried, frame.part.sections)) return;
  const DfsBranch branch = *untried;
  frame.branched = ++nodes_;
  if (apply(branch)) {
    descend({frame.part.sections, top, frame.part.next}, plan_.changed());
    return;
  }
  rewind(top);
  if (rules_.restarts && --failures_left_ == 0) restart();
}

// No branch of the top frame is left, so its part has no completion.
void ValleySearch::exhaust(const Frame& frame) {
  if (frame.section != kNone) {
    if (frame.end_branch == 0 || branches_[frame.end_branch - 1].height == 0) guide_.record_exhaustion(frame.section);
    const SectionRange part = frame.part.sections;
    const Ticks cost = ticks() - frame.begun;
    const Index blocks = space_.first_block[part.last] - space_.first_block[part.first];
    if (rules_.memory && frame.whole && cost > known_.least_cost() + tuning::kNogoodLeastCostPerBlock * blocks) {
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

bool ValleySearch::apply(const DfsBranch& branch) {
  ticks_ += kTicksPerNode;
  const bool fits =
      branch.block != kNone ? plan_.place(branch.block) : plan_.leave_hole(branch.sections, branch.height);
  const Section conflict = fits ? brancher_.update() : plan_.conflict();
  if (conflict == kNone) return fits;
  ticks_ += std::ssize(space_.covering[conflict]);
  guide_.record_failure(conflict, plan_);
  return false;
}

// Splits what is left of a part where the last branch cut it, and takes up the subpart that has failed most.
void ValleySearch::descend(const Part& whole, SectionRange changed) {
  subparts_.clear();
  Section first = whole.sections.first;
  const auto cut_at = [&](Section last) {
    while (first < last && plan_.floor(first) == kSky) ++first;
    if (first < last) subparts_.emplace_back(0, SectionRange{first, last});
    first = last;
  };
  if (rules_.decomposition) {
    for (Section x = std::max(changed.first, first + 1), end = std::min(changed.last + 1, whole.sections.last); x < end;
         ++x) {
      if (!plan_.joined(x)) cut_at(x);
    }
  }
  cut_at(whole.sections.last);

  if (subparts_.size() > 1) {
    ticks_ += (whole.sections.last - whole.sections.first) / 4;
    for (auto& [heat, sections] : subparts_) {
      Score hottest = 0;
      for (Section x = sections.first; x < sections.last; ++x) hottest = std::max(hottest, guide_.heat()[x]);
      heat = hottest;
    }
    std::ranges::sort(subparts_, {},
                      [](const auto& subpart) { return std::pair(subpart.first, -subpart.second.first); });
  }
  Index next = whole.next;
  for (std::size_t subpart = 0; subpart + 1 < subparts_.size(); ++subpart) {
    waiting_.push_back({subparts_[subpart].second, whole.parent, next});
    next = static_cast<Index>(waiting_.size()) - 1;
  }
  if (subparts_.empty() && next == kNone) {
    verdict_ = Verdict::kFits;
    return;
  }
  const Part part = subparts_.empty() ? waiting_[next] : Part{subparts_.back().second, whole.parent, next};
  const Frame* const parent = part.parent == kNone ? nullptr : &frames_[part.parent];
  push_frame(part, nodes_, parent == nullptr ? 0 : parent->sunk_cost + nodes_ - parent->branched);
}

void ValleySearch::push_frame(const Part& part, std::int64_t born, std::int64_t sunk_cost) {
  const auto first_branch = static_cast<Index>(branches_.size());
  const Section section =
      refuted_before(part.sections) ? kNone : brancher_.list_branches(part.sections, guide_, branches_);
  frames_.push_back({.part = part,
                     .section = section,
                     .next_branch = first_branch,
                     .end_branch = static_cast<Index>(branches_.size()),
                     .waiting_parts = static_cast<Index>(waiting_.size()),
                     .plan_steps = plan_.steps(),
                     .brancher_mark = brancher_.mark(),
                     .born = born,
                     .branched = nodes_,
                     .sunk_cost = sunk_cost,
                     .begun = ticks(),
                     .whole = true});
}

// Returns to the plan as it stood before the frame's current branch.
void ValleySearch::rewind(Index frame) {
  frames_.resize(frame + 1);
  const Frame& kept = frames_.back();
  branches_.resize(kept.end_branch);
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
    if (follows_solved_parts && nodes_ - frame.born < frame.sunk_cost * tuning::kDfsPatiencePerPart) break;
  }
  rewind(root);
  const Frame old = frames_.back();
  frames_.pop_back();
  branches_.resize(frames_.empty() ? 0 : frames_.back().end_branch);
  guide_.restart(old.part.sections);
  ticks_ += Ticks{3} * (old.part.sections.last - old.part.sections.first);
  failures_left_ = tuning::kDfsFailuresPerRestart * luby(++restarts_);
  push_frame(old.part, old.born, old.sunk_cost);
}

std::optional<Subtree> ValleySearch::donate() {
  if (verdict_ != Verdict::kUndecided) return std::nullopt;
  // The top frame keeps its branches, so that this search is never left with nothing to do.
  Index giver = kNone;
  for (Index frame = frames_.back().part.parent; frame != kNone; frame = frames_[frame].part.parent) {
    if (frames_[frame].next_branch < frames_[frame].end_branch) giver = frame;
  }
  if (giver == kNone) return std::nullopt;
  for (Frame& frame : std::span(frames_).first(giver + 1)) frame.whole = false;
  Subtree subtree = root_;
  for (Index frame = 0; frame < giver; ++frame) subtree.push_back(branches_[frames_[frame].next_branch - 1]);
  Frame& frame = frames_[giver];
  subtree.push_back(branches_[frame.next_branch]);
  // The frame's current branch stays just before next_branch, where later donations look for it.
  branches_[frame.next_branch] = branches_[frame.next_branch - 1];
  ++frame.next_branch;
  return subtree;
}

}  // namespace snugfit

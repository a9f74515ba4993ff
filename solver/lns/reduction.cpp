#include "solver/lns/reduction.h"

#include <algorithm>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "cpu/greedy/first_fit.h"
#include "cpu/greedy/orders.h"
#include "partition/thin_cuts.h"
#include "solver/lns/stretches.h"

namespace snugfit {
namespace {

Height largest_dust(const Instance& instance, Height lower_bound) {
  const Height most = lower_bound / tuning::kReductionDustParts;
  for (Height size = most / 4; size > 0; size /= 4) {
    const auto if_dust = [&](Index b) { return instance.blocks[b].size <= size ? instance.blocks[b].size : 0; };
    if (std::ranges::max(sum_by_section(instance, if_dust)) <= most) return size;
  }
  return 0;
}

}  // namespace

Reduction::Reduction(const Instance& whole, Height lower_bound)
    : whole_(whole), loads_(section_loads(whole)), cuts_(stretch_cuts(whole, tuning::kReductionStretches)) {
  is_member_ = crossers_of(whole, cuts_);
  const std::vector<Height> loads = max_by_block(whole, loads_);
  const Height dust = largest_dust(whole, lower_bound);
  for (Index b = 0; b < whole.size(); ++b) {
    const Block& block = whole.blocks[b];
    const bool easy = block.width() < tuning::kReductionLongLived &&
                      block.size <= (lower_bound - loads[b]) / tuning::kReductionSlackPerSize;
    if (!is_member_[b] && !easy && block.size > dust) whole.for_item(b, [&](Index at) { is_member_[at] = true; });
  }
  restrict_to_members();
  if (kept_ && cuts_.empty()) by_area_ = rank_blocks(whole, Ranking::kArea);
  if (kept_ && !cuts_.empty()) neighbourhoods_.emplace(whole);
}

void Reduction::restrict_to_members() {
  std::vector<Index> members;
  for (Index b = 0; b < whole_.size(); ++b) {
    if (is_member_[b]) members.push_back(b);
  }
  kept_.reset();
  if (!members.empty() && std::ssize(members) <= whole_.size() / tuning::kReductionKeptParts)
    kept_ = restrict_to(whole_, members, whole_.obstacles);
}

Construction Reduction::complete(Offsets offsets, const Turn& turn) const {
  if (!kept_) return {std::move(offsets), whole_.size()};
  Offsets placed(whole_.size(), -1);
  kept_->scatter(offsets, placed);
  const Interrupt& interrupt = turn.scheduler.interrupt();
  if (cuts_.empty()) return first_fit(whole_, by_area_, placed, interrupt);
  return construct_stretches(
      *neighbourhoods_, cuts_, std::move(placed), turn, [&](const Subinstance& some, const Offsets& all) {
        return first_fit(some.instance, rank_blocks(some.instance, Ranking::kArea), some.gather(all), interrupt);
      });
}

bool Reduction::only_short_above(const Offsets& plan, Height height) const {
  for (Index b = 0; b < std::ssize(plan); ++b) {
    if (whole_.top_of(b, plan[b]) > height && whole_.blocks[b].width() >= tuning::kReductionLongLived) return false;
  }
  return !plan.empty();
}

// With each block that overflows come those no smaller in its fullest section. Otherwise its equals would overflow in
// its place, one per completion.
void Reduction::take_in(const Offsets& plan, Height height) {
  std::vector<Height> sky_less_size(whole_.sections, plan.empty() ? kSky : 0);  // of the smallest that overflows
  for (Index b = 0; b < std::ssize(plan); ++b) {
    if (whole_.top_of(b, plan[b]) <= height) continue;
    const auto [first, last, size] = whole_.blocks[b];
    Height& fullest = sky_less_size[std::max_element(loads_.begin() + first, loads_.begin() + last) - loads_.begin()];
    fullest = std::max(fullest, kSky - size);
  }
  const std::vector<Height> by_block = max_by_block(whole_, sky_less_size);
  for (Index b = 0; b < whole_.size(); ++b) {
    if (!is_member_[b] && whole_.blocks[b].size >= kSky - by_block[b])
      whole_.for_item(b, [&](Index at) { is_member_[at] = true; });
  }
  restrict_to_members();
}

}  // namespace snugfit

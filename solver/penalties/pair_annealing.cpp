#include "solver/penalties/pair_annealing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <limits>
#include <numeric>
#include <utility>

#include "core/tuning.h"
#include "core/util/integer_math.h"

namespace snugfit {
namespace {

using Price = std::int64_t;

constexpr Price kMeanPenalty = Price{1} << 20;  // prices are scaled so that the mean penalty is this
constexpr Price kHeaviest = Price{1} << 26;     // a weight past this makes all the hard links lighter
constexpr int kDepthBits = 14;                  // depths are measured on a scale of this many bits
constexpr std::size_t kMostForBuckets = 1024;   // more events than this are sorted by comparison

// Each step of a node raises the weights of its broken hard links by one part in 2^rise_bits, and lowers the others
// likewise.
struct Pressure {
  int rise_bits;
  int fall_bits;
};

// From this offset on, the price gains `constant + slope * scaled offset`.
struct Event {
  Height offset;
  Price constant;
  Price slope;
};

class Annealer {
 public:
  Annealer(const PairGraph& graph, PairIncumbent& incumbent, const AnnealingRun& run)
      : graph_(graph),
        incumbent_(incumbent),
        run_(run),
        random_(run.seed),
        offsets_(incumbent.offsets),
        weights_(graph.links) {
    Height highest = 0;
    for (Index node = 1; node < graph.size(); ++node) {
      const PairNode& own = graph.nodes[node];
      offsets_[node] = std::min(offsets_[node], own.align_down(own.highest));
      highest = std::max(highest, own.highest);
    }
    scale_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(highest))) - kDepthBits;
    weigh_links();
    record();
  }

  Ticks run(const Interrupt& interrupt) {
    for (Ticks next_poll = 0; incumbent_.cost > run_.enough && ticks_ < run_.length;) {
      if (ticks_ >= next_poll) {
        if (interrupt.due()) break;
        next_poll = ticks_ + std::min(kBetweenPolls, run_.length / 256);
        follow_schedule();
      }
      const Index node = 1 + random_.below(graph_.size() - 1);
      if (!mending_ || random_.below(16) == 0 || overlaps(node)) step(node);
    }
    record();
    assert(incumbent_.cost == kNoPlan || graph_allows(incumbent_.offsets));
    return ticks_;
  }

 private:
  // Exponentially distributed, the largest first.
  static constexpr std::array<int, 256> kNoise = [] {
    std::array<int, 256> noise{};
    for (int at = 0; at < 256; ++at) noise[at] = log_of(512) - log_of(2 * at + 1);
    return noise;
  }();

  void follow_schedule() {
    const Ticks cooling = run_.may_overlap ? run_.length / 8 * tuning::kAnnealCoolingEighths : run_.length;
    const Price stages_left =
        tuning::kAnnealStages - std::min<Price>(ticks_ / (cooling / tuning::kAnnealStages + 1), tuning::kAnnealStages);
    if (std::exchange(stages_left_, stages_left) != stages_left && run_.on_stage) run_.on_stage(incumbent_.cost);
    const Price cold = kMeanPenalty / 256 * tuning::kAnnealCold;
    const Price hot = kMeanPenalty / 256 * tuning::kAnnealHot * run_.heat / 16;
    temperature_ = stages_left == 0 ? cold / 2 : cold + (hot - cold) * stages_left / tuning::kAnnealStages;
    mending_ = stages_left == 0 && broken_ > 0;
    const bool firm =
        broken_ > graph_.size() * stages_left * stages_left / (2 * tuning::kAnnealStages * tuning::kAnnealStages);
    pressure_ = firm ? Pressure{tuning::kAnnealFirmRise, tuning::kAnnealFirmFall}
                     : Pressure{tuning::kAnnealGentleRise, tuning::kAnnealGentleFall};
    if (mending_) pressure_ = {tuning::kAnnealMendingRise, tuning::kAnnealMendingFall};
  }

  [[nodiscard]] bool graph_allows(const Offsets& offsets) const {
    bool allows = true;
    graph_.for_links([&](Index node, const Link& link) {
      if (link.cost == kHard && link.broken_at(offsets[node] - offsets[link.other])) allows = false;
    });
    return allows;
  }

  bool overlaps(Index node) {
    ticks_ += 10 + 2 * std::ssize(graph_.nodes[node].links);
    return std::ranges::any_of(graph_.nodes[node].links, [&](const Link& link) {
      return link.cost == kHard && link.broken_at(offsets_[node] - offsets_[link.other]);
    });
  }

  [[nodiscard]] Price scaled(Height height) const {
    constexpr Height kFar = Height{4} << kDepthBits;
    if (scale_ >= 0) return std::clamp(height >> scale_, -kFar, kFar);
    return std::clamp(std::clamp(height, -kFar, kFar) << -scale_, -kFar, kFar);
  }

  void weigh_links() {
    Cost total = 0;
    Cost soft = 0;
    Price depths = 0;
    graph_.for_links([&](Index node, const Link& link) {
      const bool broken = link.broken_at(offsets_[node] - offsets_[link.other]);
      depths += scaled(link.high - link.low) / 2;
      if (link.cost == kHard) {
        broken_ += static_cast<int>(broken);
      } else {
        total += link.cost;
        ++soft;
        cost_ += broken ? link.cost : 0;
      }
    });
    ticks_ += 200 + 15 * Ticks{graph_.links};
    const Price mean_depth = depths / std::max(graph_.links, 1) + 1;
    base_depth_ = tuning::kAnnealBaseDepth * mean_depth;
    first_weight_ = std::max<Price>(kMeanPenalty / mean_depth, 64);
    const int shift = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(total))) - 40, 0);
    const Cost mean = std::max<Cost>((total >> shift) / std::max<Cost>(soft, 1), 1);
    graph_.for_links([&](Index, const Link& link) {
      weights_[link.number] = link.cost == kHard ? first_weight_ : (link.cost >> shift) * kMeanPenalty / mean + 1;
    });
  }

  // Weights that all stood at their limit could no longer tell the stubborn links from the rest.
  void lighten_weights() {
    ticks_ += 4 * Ticks{graph_.links};
    graph_.for_links([&](Index, const Link& link) {
      if (link.cost == kHard) weights_[link.number] = std::max(weights_[link.number] / 4, first_weight_);
    });
  }

  void record() {
    if (broken_ > 0 || cost_ >= incumbent_.cost) return;
    incumbent_.cost = cost_;
    incumbent_.offsets = offsets_;
    ticks_ += graph_.size() / 4;
  }

  // Returns the price at offset 0.
  Event list_events(const PairNode& node) {
    constexpr Price kForbidden = Price{1} << 42;
    Event start{};
    events_.resize(3 * node.links.size());
    Event* end = events_.data();
    const auto add = [&](Height offset, Price constant, Price slope) {
      *end = {offset, constant, slope};
      const bool passed = offset <= 0;
      start.constant += passed ? constant : 0;
      start.slope += passed ? slope : 0;
      end += !passed && offset <= node.highest ? 1 : 0;
    };
    for (const Link& link : node.links) {
      const Height low = offsets_[link.other] + link.low;
      const Height high = offsets_[link.other] + link.high;
      const Price weight = weights_[link.number];
      if (link.cost != kHard || !run_.may_overlap) {
        const Price price = link.cost == kHard ? kForbidden : weight;
        add(low + 1, price, 0);
        add(high, -price, 0);
        continue;
      }
      add(low + 1, weight * (base_depth_ - scaled(low)), weight);
      add(std::midpoint(low + 1, high), weight * (scaled(low) + scaled(high)), -2 * weight);
      add(high, -weight * (base_depth_ + scaled(high)), weight);
    }
    events_.resize(end - events_.data());
    return start;
  }

  // By counting into buckets, and then by insertion.
  void sort_events(Height highest) {
    const int bits = static_cast<int>(std::bit_width(events_.size()));
    const int shift = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(highest))) - bits - 1, 0);
    if (events_.size() > kMostForBuckets) {
      sorted_ = events_;
      std::ranges::stable_sort(sorted_, {}, &Event::offset);
      ticks_ += 5 * bits * std::ssize(events_);
      return;
    }
    buckets_.assign((highest >> shift) + 2, 0);
    for (const Event& event : events_) ++buckets_[(event.offset >> shift) + 1];
    std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
    sorted_.resize(events_.size());
    for (const Event& event : events_) sorted_[buckets_[event.offset >> shift]++] = event;
    for (std::size_t at = 1; at < sorted_.size(); ++at) {
      if (sorted_[at - 1].offset <= sorted_[at].offset) continue;
      const Event event = sorted_[at];
      std::size_t to = at;
      for (; to > 0 && sorted_[to - 1].offset > event.offset; --to) sorted_[to] = sorted_[to - 1];
      sorted_[to] = event;
      ticks_ += static_cast<Ticks>(at - to) / 2;
    }
  }

  // Between two events the price is linear, so only the ends matter.
  Height choose_offset(const PairNode& node) {
    Event price = list_events(node);
    sort_events(node.highest);
    sorted_.push_back({node.highest + 1, 0, 0});
    Height chosen = 0;
    Price best = std::numeric_limits<Price>::max() / 2;
    const Price reach = temperature_ * kNoise[0] / kLogOfTwo;
    const auto consider = [&](Height offset) {
      Price value = price.constant + price.slope * scaled(offset);
      if (value - reach >= best) return;
      value -= temperature_ * kNoise[random_.next() % kNoise.size()] / kLogOfTwo;
      if (value >= best) return;
      best = value;
      chosen = offset;
    };
    for (const Event& event : sorted_) {
      const Height first = node.align_up(price.offset);
      if (first < event.offset) {
        const Height last = node.align_down(event.offset - 1);
        if (price.slope >= 0) consider(first);
        if (price.slope < 0 || (price.slope == 0 && last != first)) consider(last);
      }
      price = {event.offset, price.constant + event.constant, price.slope + event.slope};
    }
    return chosen;
  }

  void step(Index index) {
    const PairNode& node = graph_.nodes[index];
    const Height from = offsets_[index];
    const Height to = choose_offset(node);
    const Price dither = random_.below(Price{1} << pressure_.fall_bits);
    Cost dearer = 0;
    Index more_broken = 0;
    ticks_ += 60 + (run_.may_overlap ? 45 : 30) * std::ssize(node.links);
    for (const Link& link : node.links) {
      const bool breaks = link.broken_at(to - offsets_[link.other]);
      const int change = static_cast<int>(breaks) - static_cast<int>(link.broken_at(from - offsets_[link.other]));
      if (link.cost != kHard) {
        dearer += change * link.cost;
        continue;
      }
      more_broken += change;
      Price& weight = weights_[link.number];
      if (!breaks && weight > first_weight_ / 16) weight -= (weight + dither) >> pressure_.fall_bits;
      if (breaks) weight += (weight >> pressure_.rise_bits) + 1;
      if (weight > kHeaviest) lighten_weights();
    }
    // A plan is copied only as the search leaves it, since most are bettered at once.
    if (more_broken > 0 || dearer > 0) record();
    offsets_[index] = to;
    cost_ += dearer;
    broken_ += more_broken;
    if (cost_ <= run_.enough) record();
  }

  const PairGraph& graph_;
  PairIncumbent& incumbent_;
  const AnnealingRun& run_;
  Random random_;
  Offsets offsets_;
  Cost cost_ = 0;
  Index broken_ = 0;  // of the hard links

  std::vector<Price> weights_;  // by link: a soft one's price, or a hard one's for each unit of depth
  Price first_weight_ = 0;
  Price base_depth_ = 0;  // what the slightest overlap counts as
  int scale_ = 0;
  Price stages_left_ = tuning::kAnnealStages;
  Price temperature_ = 0;
  Pressure pressure_{tuning::kAnnealGentleRise, tuning::kAnnealGentleFall};
  bool mending_ = false;

  std::vector<Event> events_;
  std::vector<Event> sorted_;
  std::vector<std::uint16_t> buckets_;
  Ticks ticks_ = 0;
};

}  // namespace

Ticks anneal(const PairGraph& graph, PairIncumbent& incumbent, const AnnealingRun& run, const Interrupt& interrupt) {
  return Annealer(graph, incumbent, run).run(interrupt);
}

}  // namespace snugfit

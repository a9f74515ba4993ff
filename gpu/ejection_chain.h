// Guided ejection in one window, on either device. Take the heaviest waiting item, and price all its candidate offsets
// at once: the price is the weight of the pieces that could not slide out of its way. Take the cheapest, and send those
// pieces to wait. An item that had to eject others grows heavier, so the hard ones come to stay and the easy ones move.
//
// The partial plan is valid after every move. The idea is Nagata and Bräysy's, from vehicle routing.
#pragma once

#include "core/tuning.h"
#include "gpu/elastic_plan.h"

namespace snugfit {

// What is small enough for a GPU's shared memory.
struct ChainScratch {
  static constexpr int kMostBins = 512;

  Relaxation relaxation;
  BucketQueue waiting;
  Index chosen;
  Index victims;
  Height candidate[kMostBins + 1];
  std::uint64_t price_change[kMostBins + 1];
};

template <class Team>
class EjectionChain {
 public:
  SNUGFIT_HOST_DEVICE EjectionChain(const Team& team, const PieceTableView& table, const Window& window,
                                    const RoundSettings& round, int replica, const SlotMemory& memory,
                                    ChainScratch& scratch)
      : team_(team),
        window_(window),
        capacity_(round.capacity),
        most_ticks_(round.most_ticks),
        seed_(mix(mix(round.seed, window.begin), replica)),
        plan_(team, table, window, round.capacity, memory, scratch.relaxation),
        neighbours_(memory.neighbours),
        victims_(memory.victims),
        scratch_(scratch) {}

  // Runs until nothing waits, the budget is spent, or `moot()`, which all lanes must answer alike.
  template <class Moot>
  SNUGFIT_HOST_DEVICE ChainResult run(const PieceState* states, Moot moot) {
    if (!plan_.load(states, [&] { return ticks() > most_ticks_ || moot(); })) return {kNotRun, ticks(), 0};
    on_one_lane(team_, [&] {
      scratch_.waiting.clear();
      for (Index node = window_.crossers; node < window_.nodes(); ++node) {
        if (plan_[node].weight != 0 && !plan_.placed(node) && leads(node)) wait(node);
      }
    });
    const Ticks end = lesser(ticks() + greater(window_.budget, ticks()), most_ticks_);
    // By work and not by moves: where moves are cheap, more of them are needed to learn what is hard.
    const auto ticks_per_fade =
        greater<Ticks>(tuning::kChainTicksPerFade, tuning::kChainFadeTicksPerNode * window_.nodes());
    Ticks next_fade = ticks() + static_cast<Ticks>(seed_ % ticks_per_fade);
    for (; !scratch_.waiting.empty() && ticks() < end && (moves_ % kMovesPerPoll != 0 || !moot()); ++moves_) {
      if (ticks() >= next_fade) {
        fade();
        next_fade += ticks_per_fade;
      }
      move();
    }
    return {weight_waiting(), ticks(), moves_};
  }

 private:
  static constexpr int kMovesPerPoll = 32;
  static constexpr Index kHit = -2;  // marks a node that make_room() has yet to deal with
  static constexpr std::uint64_t kBarred = std::uint64_t{1} << 36;  // the price of a piece that cannot be ejected

  // One item as seen from one side. Its candidates are distances from that side, at most one per bin.
  struct Bid {
    Index node;
    int side;
    bool rigid;
    Height extent;
    Height farthest;
    int bins, bin_shift;
    Height scramble;  // a bin keeps the candidate that is greatest when these bits are flipped
    std::uint64_t noise;
  };
  struct Offer {
    Height distance;  // kWaiting if there is no place
    bool ejects;
  };

  [[nodiscard]] SNUGFIT_HOST_DEVICE Ticks ticks() const {
    return Ticks{30} * window_.nodes() + plan_.scanned() + 18 * plan_.recomputed() + 6 * priced_ + 300 * moves_;
  }

  // An item is known by its last piece.
  [[nodiscard]] SNUGFIT_HOST_DEVICE bool leads(Index node) const { return plan_.sibling(node) <= node; }

  template <class Visit>
  SNUGFIT_HOST_DEVICE void for_item(Index node, Visit visit) const {
    Index next = node;
    do {
      visit(next);
      next = plan_.sibling(next);
    } while (next != node);
  }

  // The heaviest go to the lowest bucket.
  SNUGFIT_HOST_DEVICE void wait(Index node) {
    int doublings = 0;
    Weight weight = plan_[node].weight << 5;
    for (; weight >= 64; weight /= 2) ++doublings;
    scratch_.waiting.push(BucketQueue::kBuckets - 1 - 32 * doublings - static_cast<int>(weight - 32), node,
                          plan_[node].next_waiting);
  }

  // Otherwise the weights saturate, and the chain becomes a random walk.
  SNUGFIT_HOST_DEVICE void fade() {
    team_.sync();
    for_lanes(team_, window_.end - window_.begin, [&](Index at) {
      Weight& weight = plan_[window_.crossers + at].weight;
      if (weight != 0) weight -= (weight - plan_.piece(window_.crossers + at).base_weight) / tuning::kChainFadeParts;
    });
  }

  // In squares, since one heavy item is far harder to place than many light ones.
  [[nodiscard]] SNUGFIT_HOST_DEVICE std::uint64_t weight_waiting() const {
    std::uint64_t sum = 0;
    for_lanes(team_, window_.end - window_.begin, [&](Index at) {
      const Index node = window_.crossers + at;
      if (plan_[node].weight != 0 && !plan_.placed(node))
        sum += std::uint64_t{plan_[node].weight} * plan_[node].weight / 256 + 1;
    });
    return team_.sum(sum).total;
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE Height inset_of(const Bid& bid, Index node) const {
    const Height hollow = plan_.piece(node).hollow;
    return bid.side == kBottom ? hollow : bid.extent - hollow - plan_[node].size;
  }

  // Calls `visit` with each neighbour of the item, and the distances [from, to) at which it cannot give way.
  template <class Visit>
  SNUGFIT_HOST_DEVICE void for_neighbours(const Bid& bid, Visit visit) {
    for_item(bid.node, [&](Index node) {
      if (bid.rigid) neighbour_count_ = plan_.gather(node, neighbours_);
      const Height inset = inset_of(bid, node);
      const Height room = capacity_ - inset - plan_[node].size + 1;
      for_lanes(team_, neighbour_count_, [&](Index at) {
        const Node& other = plan_[neighbours_[at]];
        visit(neighbours_[at], room - other.margin[1 - bid.side] - other.size,
              other.margin[bid.side] + other.size - inset);
      });
      priced_ += neighbour_count_;
    });
    team_.sync();
  }

  SNUGFIT_HOST_DEVICE Bid open_bid(Index node) {
    const std::uint64_t random = mix(seed_, moves_);
    Bid bid{};
    bid.node = node;
    bid.side = static_cast<int>(random >> 63);
    bid.rigid = plan_.sibling(node) != node || plan_.piece(node).hollow != 0;
    bid.noise = random;
    for_item(node, [&](Index at) { bid.extent = greater(bid.extent, plan_.piece(at).hollow + plan_[at].size); });
    bid.farthest = capacity_ - bid.extent - (bid.side == kTop ? plan_.piece(node).head : 0);
    neighbour_count_ = plan_.gather(node, neighbours_);
    const auto wanted =
        lesser<Index>(greater<Index>(tuning::kChainFewestBins, tuning::kChainBinsPerNeighbour * neighbour_count_),
                      ChainScratch::kMostBins);
    while (bid.farthest >> bid.bin_shift >= wanted - 1) ++bid.bin_shift;
    bid.bins = static_cast<int>(bid.farthest >> bid.bin_shift) + 2;
    if ((random >> 62 & 1) != 0)
      bid.scramble = static_cast<Height>(mix(random, 0) >> 1) & ((Height{1} << bid.bin_shift) - 1);
    return bid;
  }

  // The candidates are the side itself, in bin 0, and the ends of the neighbours that are in the way somewhere. Binned
  // by distance they come out sorted, so each neighbour adds its weight to a run of them, through a difference array.
  SNUGFIT_HOST_DEVICE void price_candidates(const Bid& bid) {
    Height* const candidate = scratch_.candidate;
    const Height nearest = plan_.allowed(bid.node, bid.side, bid.extent, 0);
    for_lanes(team_, bid.bins + 1, [&](int bin) {
      candidate[bin] = bin == 0 && nearest <= bid.farthest ? nearest ^ bid.scramble : -1;
      scratch_.price_change[bin] = 0;
    });
    team_.sync();
    for_neighbours(bid, [&](Index, Height from, Height to) {
      const Height distance = plan_.allowed(bid.node, bid.side, bid.extent, greater<Height>(to, 0));
      const bool useful = (from < to) & (distance <= bid.farthest);
      team_.raise(candidate[useful ? 1 + (distance >> bid.bin_shift) : bid.bins], distance ^ bid.scramble);
    });
    const auto first_bin_from = [&](Height distance) {
      const Height bin = 1 + (lesser(greater<Height>(distance, 0), bid.farthest) >> bid.bin_shift);
      const Height past = bin + ((candidate[bin] ^ bid.scramble) < distance ? 1 : 0);
      return distance <= nearest ? 0 : past;
    };
    const Index ejector = plan_[bid.node].ejected_by;
    for_neighbours(bid, [&](Index other, Height from, Height to) {
      // Ejecting its own ejector would mostly undo the last move.
      const std::uint64_t weight = plan_[other].weight << (other == ejector ? tuning::kChainEjectorDoublings : 0);
      const std::uint64_t price = weight == 0 ? kBarred : weight;
      team_.add(scratch_.price_change[first_bin_from(lesser(from, to))], price);
      team_.add(scratch_.price_change[first_bin_from(to)], 0 - price);
    });
    priced_ += bid.bins / 2;
  }

  // The cheapest, give or take some noise. Among the free ones, that with the longest free run after it.
  [[nodiscard]] SNUGFIT_HOST_DEVICE Offer cheapest(const Bid& bid) const {
    const int share = (bid.bins + Team::kLanes - 1) / Team::kLanes;
    const int begin = team_.lane() * share;
    const int end = lesser(begin + share, bid.bins);
    std::uint64_t price = 0;
    for (int bin = begin; Team::kLanes > 1 && bin < end; ++bin) price += scratch_.price_change[bin];
    price = team_.sum(price).before;
    std::uint64_t best = Least::kNoKey;
    for (int bin = begin; bin < end; ++bin) {
      price += scratch_.price_change[bin];
      const std::uint32_t noise = (static_cast<std::uint32_t>(bid.noise) + bin) * 0x9e3779b9U >> 26;
      std::uint64_t score = price * (tuning::kChainScorePerWeight + noise);
      const bool open = scratch_.candidate[bin] >= 0 && price < kBarred;
      if (open && price == 0) {
        int last = bin + 1;
        while (last < bid.bins && scratch_.price_change[last] == 0) ++last;
        score = ChainScratch::kMostBins - (last - bin);
      }
      best = lesser(best, open ? score * ChainScratch::kMostBins + bin : Least::kNoKey);
    }
    best = team_.min(best);
    if (best == Least::kNoKey) return {kWaiting, false};
    return {scratch_.candidate[best % ChainScratch::kMostBins] ^ bid.scramble,
            best / ChainScratch::kMostBins >= tuning::kChainScorePerWeight};
  }

  // Ejects the items that cannot give way to `node` at `distance`.
  SNUGFIT_HOST_DEVICE void make_room(const Bid& bid, Index node, Height distance) {
    const Height room = capacity_ - distance - plan_[node].size;
    const Index hit = append_if(
        team_, 0, neighbour_count_, [&](std::int64_t at) { return neighbours_[at]; },
        [&](Index at) {
          const Node& other = plan_[at];
          return (other.margin[bid.side] + other.size > distance) & (other.margin[1 - bid.side] + other.size > room);
        },
        victims_, 0);
    on_one_lane(team_, [&] {
      Index count = hit;
      for (Index at = 0; at < hit; ++at) plan_[victims_[at]].next_waiting = kHit;
      for (Index at = 0; at < hit; ++at) {
        if (plan_[victims_[at]].next_waiting != kHit) continue;
        for_item(victims_[at], [&](Index member) {
          if (plan_[member].next_waiting != kHit) victims_[count++] = member;
          plan_[member].next_waiting = kNone;
          plan_[member].ejected_by = bid.node;
          if (leads(member)) wait(member);
        });
      }
      scratch_.victims = count;
    });
    plan_.remove(victims_, scratch_.victims);
  }

  // An item for which the fixed pieces leave no place waits for another window.
  SNUGFIT_HOST_DEVICE void move() {
    on_one_lane(team_,
                [&] { scratch_.chosen = scratch_.waiting.pop([&](Index at) { return plan_[at].next_waiting; }); });
    const Bid bid = open_bid(scratch_.chosen);
    if (bid.farthest < 0) return;
    price_candidates(bid);
    const Offer offer = cheapest(bid);
    if (offer.distance == kWaiting) return;
    for_item(bid.node, [&](Index node) {
      if (bid.rigid) neighbour_count_ = plan_.gather(node, neighbours_);
      const Height distance = offer.distance + inset_of(bid, node);
      // An earlier piece of the item may have pushed something into the way of this one.
      if (offer.ejects || bid.rigid) make_room(bid, node, distance);
      plan_.insert(node, bid.side, distance, bid.rigid, neighbours_, neighbour_count_);
      if (offer.ejects && team_.lane() == 0) {
        const Weight grown = plan_[node].weight + 1 + plan_.piece(node).base_weight / tuning::kChainGrowthParts +
                             plan_[node].weight / tuning::kChainCompoundParts;
        plan_[node].weight = lesser(grown, Weight{kHeaviest});
      }
      plan_.relax();
    });
  }

  Team team_;
  Window window_;
  Height capacity_;
  Ticks most_ticks_;
  std::uint64_t seed_;
  ElasticPlan<Team> plan_;
  Index* neighbours_;
  Index* victims_;
  ChainScratch& scratch_;
  Index neighbour_count_ = 0;
  std::int64_t moves_ = 0;
  std::int64_t priced_ = 0;
};

// Writes what a chain has left in `memory` to the states of the pieces that its window frees. `states` is for the
// pieces from the window's beginning on. Each piece goes as low as it can.
template <class Team>
SNUGFIT_HOST_DEVICE void store_chain(const Team& team, const PieceTableView& table, const Window& window,
                                     const SlotMemory& memory, PieceState* states) {
  for_lanes(team, window.end - window.begin, [&](Index at) {
    const Node& node = memory.nodes[window.crossers + at];
    const Height offset = node.margin[kBottom] - table.pieces[window.begin + at].hollow;
    if (node.weight != 0)
      states[at] = {memory.placed_until[window.crossers + at] != 0 ? offset : kWaiting, node.weight};
  });
}

}  // namespace snugfit

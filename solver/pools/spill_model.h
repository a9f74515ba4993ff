// What to evict from one pool so that its load fits, with addresses ignored: the unsplittable flow problem on a path.
//
// It is a relaxation, so its bounds hold for the pool. Where buffers may overlap, one of each two is left out for that
// time. An alias group, or a buffer with gaps, is one item, whose eviction frees its most bytes from first to last.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/problem.h"

namespace snugfit {

// In place of what evicting a buffer costs: it has to stay.
inline constexpr Cost kMustStay = -1;

struct SpillModel {
  struct Item {
    Section first = 0;
    Section last = 0;
    Height size = 0;
    Cost price = 0;
    Index leader = 0;  // of its alias group
  };

  std::vector<Item> items;     // those that may go and are live in an overloaded section, by first section
  std::vector<Height> excess;  // what each section must lose; only overloaded ones are listed
  Height capacity = 0;
  bool is_priced_by_size = true;
  // What each section should lose at most, for that to fit in the next pool. Empty if all would. No bound uses it.
  std::vector<Height> most_evicted;
  Height leeway = 0;  // by which a filling may pass that, where packing this pool takes it

  std::vector<Index> oversized;  // the leaders of groups that do not fit even alone, and are not among the items
  Cost oversized_price = 0;

  [[nodiscard]] Section sections() const { return static_cast<Section>(excess.size()); }
};

// What a relaxation of the model found.
struct SpillEstimate {
  enum Fate : std::uint8_t { kKept, kInPart, kEvicted };

  Cost bound = 0;           // no choice among the items costs less
  std::vector<Fate> fates;  // by item; may be empty unless it finished
  bool finished = false;
  Ticks ticks = 0;
};

// The problem has one pool. `prices` has, for each buffer, what it costs to evict its alias group, or kMustStay.
[[nodiscard]] SpillModel spill_model(const Problem& problem, std::span<const Cost> prices, Bytes capacity,
                                     std::optional<Bytes> next_capacity = std::nullopt);

}  // namespace snugfit

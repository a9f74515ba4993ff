// The tables that every search of one instance shares. They never change.
#pragma once

#include <memory>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "cpu/dfs/obstacle_tables.h"

namespace snugfit {

struct SearchSpace {
  // Throws std::bad_alloc for tables of more than a gigabyte or so, before they can exhaust the machine.
  explicit SearchSpace(const Instance& searched);

  // The number of entries in the tables, which grows with blocks times their widths.
  [[nodiscard]] static std::int64_t table_size(const Instance& instance);
  // Whether such tables, and the trails of a search on them, fit in memory.
  [[nodiscard]] static bool is_affordable(const Instance& instance, std::int64_t table_size);
  // About what it costs to place every block once.
  [[nodiscard]] static Ticks dive_cost(const Instance& instance, std::int64_t table_size) {
    return Ticks{400} * instance.size() + 20 * table_size;
  }
  // About the memory of one search that has placed every block, without its nogoods. It is not a bound.
  [[nodiscard]] std::int64_t bytes_per_search() const;

  [[nodiscard]] Height lowest_start(Index block, Height height) const {
    return obstacles.lowest_start(instance, block, height);
  }

  // What the block takes from a section's room. The uppermost block gives its padding back.
  [[nodiscard]] Height padded_size(Index block) const { return round_up(instance.blocks[block].size, grain); }
  [[nodiscard]] Height padding(Index block) const { return padded_size(block) - instance.blocks[block].size; }

  const Instance& instance;
  Height grain;
  bool plain;                // a section's room is the capacity less the sizes still to place there
  std::vector<Height> load;  // by section, in padded sizes
  Height largest_load = 0;
  std::vector<Index> first_block;
  std::vector<Index> crossing;
  Lists<Index> covering;  // by section, narrowest first
  ObstacleTables obstacles;

  // By block: the first of the run of blocks with which it can swap places when one lies directly on the other.
  std::vector<Index> stack_group;
  // The block is the same in every respect as the one before it.
  std::vector<bool> twin;

  Ticks cost;  // of building all this
};

// Most parts are solved before any search needs the tables.
class LazySearchSpace {
 public:
  explicit LazySearchSpace(const Instance& instance) : instance_(instance) {}

  // Returns the effort, which is nothing after the first call.
  Ticks build() {
    if (space_) return 0;
    space_ = std::make_unique<SearchSpace>(instance_);
    return space_->cost;
  }
  [[nodiscard]] const SearchSpace& operator*() const { return *space_; }

 private:
  const Instance& instance_;
  std::unique_ptr<SearchSpace> space_;
};

}  // namespace snugfit

#include "cpu/dfs/nogoods.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/tuning.h"
#include "cpu/dfs/select.h"

namespace snugfit {
namespace {

constexpr std::size_t kBytesPerEntry = 112;     // the hash table's overhead, beside the description
constexpr std::size_t kBitsPerEntry = 16;       // the least that the filter of digests has
constexpr std::size_t kMostBytesPerBlock = 25;  // of a description: three numbers

// Seven bits a byte; the eighth says that more follow.
char* write_number(char* out, std::uint64_t number) {
  for (; number >= 128; number >>= 7) *out++ = static_cast<char>(number | 128);
  *out++ = static_cast<char>(number);
  return out;
}

}  // namespace

// For each open block: its index as a difference from the previous one, and its levels if they differ from that one's.
Ticks Nogoods::describe(const SearchSpace& space, const PartialPlan& plan, SectionRange part,
                        std::string& description) {
  const Index begin = space.first_block[part.first];
  const Index end = space.first_block[part.last];
  description.resize(kMostBytesPerBlock * (end - begin));
  char* out = description.data();
  Index previous = 0;
  PartialPlan::Levels latest{0, 0};
  for_each_where(
      begin, end, [&](Index block) { return plan.open(block); },
      [&](Index block) {
        const auto [release, support] = plan.levels(block);
        const bool differs = release != latest.release || support != latest.support;
        const std::uint64_t distance = block - std::exchange(previous, block);
        out = write_number(out, 4 * distance + (differs ? 2 : 0) + (plan.redundant(block, support) ? 1 : 0));
        if (differs) out = write_number(write_number(out, release), release - support);
        latest = {release, support};
      });
  description.resize(out - description.data());
  return 20 + end - begin + 2 * std::ssize(description);
}

bool Nogoods::refutes(const std::string& description, Height capacity) const {
  const auto found = entries_.find(description);
  return found != entries_.end() && capacity <= found->second.capacity;
}

void Nogoods::add(std::string description, const Entry& entry) {
  const auto [where, fresh] = entries_.try_emplace(std::move(description), entry);
  admit(where, fresh, entry);
}

void Nogoods::absorb(Nogoods& other) {
  if (other.entries_.empty()) return;
  while (!other.entries_.empty()) {
    Entries::node_type node = other.entries_.extract(other.entries_.begin());
    const Entry entry = node.mapped();
    const auto inserted = entries_.insert(std::move(node));
    admit(inserted.position, inserted.inserted, entry);
  }
  other.bytes_ = 0;
  other.digests_.clear();
  // Only here, so that what is forgotten never depends on the order of a hash table.
  while (bytes_ > tuning::kNogoodMostBytes) {
    least_cost_ = 2 * least_cost_ + kMicrosecond;
    std::erase_if(entries_, [&](const auto& each) { return each.second.cost < least_cost_; });
    index();
  }
}

void Nogoods::admit(Entries::iterator where, bool fresh, const Entry& entry) {
  if (!fresh) {
    where->second.capacity = std::max(where->second.capacity, entry.capacity);
    where->second.cost = std::max(where->second.cost, entry.cost);
  } else if (kBitsPerEntry * entries_.size() > digests_.size()) {
    index();
  } else {
    digests_[entry.digest & (digests_.size() - 1)] = true;
    bytes_ += kBytesPerEntry + where->first.size();
  }
}

void Nogoods::index() {
  digests_.assign(std::bit_ceil(2 * kBitsPerEntry * (entries_.size() + 64)), false);
  bytes_ = 0;
  for (const auto& [description, entry] : entries_) {
    digests_[entry.digest & (digests_.size() - 1)] = true;
    bytes_ += kBytesPerEntry + description.size();
  }
}

}  // namespace snugfit

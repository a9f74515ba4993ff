#include "cpu/refuted_parts.h"

#include <algorithm>
#include <bit>

namespace snugfit {
namespace {

constexpr std::size_t kMostBytes = 16 << 20;
constexpr std::size_t kBytesAnEntry = 112;  // beside its description
constexpr std::size_t kBitsAnEntry = 16;

}  // namespace

bool RefutedParts::refutes(const std::string& description, Height capacity) const {
  const auto found = entries_.find(description);
  return found != entries_.end() && capacity <= found->second.capacity;
}

void RefutedParts::add(std::string description, const Entry& entry) {
  const auto [where, fresh] = entries_.try_emplace(std::move(description), entry);
  admit(where, fresh, entry);
}

void RefutedParts::absorb(RefutedParts& other) {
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
  while (bytes_ > kMostBytes) {
    least_cost_ = 2 * least_cost_ + kMicrosecond;
    std::erase_if(entries_, [&](const auto& each) { return each.second.cost < least_cost_; });
    index();
  }
}

void RefutedParts::admit(Entries::iterator where, bool fresh, const Entry& entry) {
  if (!fresh) {
    where->second.capacity = std::max(where->second.capacity, entry.capacity);
    where->second.cost = std::max(where->second.cost, entry.cost);
  } else if (kBitsAnEntry * entries_.size() > digests_.size()) {
    index();
  } else {
    digests_[entry.digest & (digests_.size() - 1)] = true;
    bytes_ += kBytesAnEntry + where->first.size();
  }
}

void RefutedParts::index() {
  digests_.assign(std::bit_ceil(2 * kBitsAnEntry * (entries_.size() + 64)), false);
  bytes_ = 0;
  for (const auto& [description, entry] : entries_) {
    digests_[entry.digest & (digests_.size() - 1)] = true;
    bytes_ += kBytesAnEntry + description.size();
  }
}

}  // namespace snugfit

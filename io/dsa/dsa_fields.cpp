#include "io/dsa/dsa_fields.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace snugfit {

std::uint32_t dsa_id_in(JsonValue value) { return value.integer(0, std::numeric_limits<std::uint32_t>::max()); }

// No problem within the limits can tell a larger capacity from this one.
Bytes dsa_capacity_in(JsonValue value) {
  return static_cast<Bytes>(std::min<std::uint64_t>(value.natural(), std::numeric_limits<Bytes>::max()));
}

std::vector<ByteRange> dsa_ranges_in(JsonValue list) {
  std::vector<ByteRange> ranges;
  for (const JsonValue range : list.items()) {
    range.allow({"begin", "end"});
    ranges.push_back({range["begin"].integer(0, kMaxTotalBytes), range["end"].integer(0, kMaxTotalBytes)});
    range.require(ranges.back().begin < ranges.back().end, "begin must be below end");
  }
  return ranges;
}

std::optional<Banks> dsa_banks_in(JsonValue owner) {
  const std::optional<JsonValue> banks = owner.find("bank_geometry");
  if (!banks) return std::nullopt;
  banks->allow({"bank_size", "num_banks"});
  return Banks{(*banks)["bank_size"].integer(1),
               (*banks)["num_banks"].integer(1, std::numeric_limits<std::uint32_t>::max())};
}

void check_dsa_metadata(JsonValue metadata) {
  for (const JsonValue value : metadata.fields()) std::ignore = value.view();
}

DsaIds::DsaIds(const JsonItems& entries) {
  ids_.reserve(entries.size());
  sorted_.reserve(entries.size());
  for (const JsonValue entry : entries) {
    const std::uint32_t id = dsa_id_in(entry["id"]);
    sorted_.emplace_back(id, ids_.size());
    ids_.push_back(id);
  }
  if (!std::ranges::is_sorted(sorted_)) std::ranges::sort(sorted_);
  const auto twice = std::ranges::adjacent_find(sorted_, {}, [](auto entry) { return entry.first; });
  if (twice != sorted_.end()) entries[twice[1].second]["id"].fail("the id is repeated");
}

std::optional<std::size_t> DsaIds::find(std::uint32_t id) const {
  if (id < ids_.size() && ids_[id] == id) return id;
  const auto found = std::ranges::lower_bound(sorted_, std::pair(id, std::uint32_t{0}));
  return found != sorted_.end() && found->first == id ? std::optional<std::size_t>(found->second) : std::nullopt;
}

}  // namespace snugfit

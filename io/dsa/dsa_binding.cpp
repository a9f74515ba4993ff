// Binding a problem to an architecture. In dsa-solver's format that rewrites the document, as an editable tree.

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "io/dsa/dsa_fields.h"
#include "io/dsa/dsa_fingerprint.h"
#include "io/dsa/dsa_format.h"
#include "io/json/json_fields.h"
#include "io/problem_columns.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

using nlohmann::json;

struct Space {
  JsonValue entry;
  Pool pool;
};
using Spaces = std::map<std::string, Space>;

json editable(JsonValue root) {
  StringSink canonical;
  write_dsa_canonical(root, canonical);
  return json::parse(canonical.text);
}

std::string fingerprint_of(const json& document) {
  return dsa_fingerprint(JsonDocument(document.dump(), "the bound problem").root());
}

Spaces spaces_in(JsonValue root) {
  root.require(!root.find("buffers") && !root.find("problem"), "this is a problem, not an architecture");
  require_version(root, "schema_version");
  root.allow({"schema_version", "architecture_id", "supported_lowering_abis", "metadata", "memory_spaces"});
  std::ignore = root["architecture_id"].filled_view();
  for (const JsonValue abi : root["supported_lowering_abis"].items(1)) std::ignore = abi.filled_view();
  root["supported_lowering_abis"].require_distinct_items();
  check_dsa_metadata(root["metadata"]);
  Spaces spaces;
  for (const JsonValue entry : root["memory_spaces"].items(1)) {
    entry.allow({"logical_space", "usable_capacity", "physical_capacity", "minimum_alignment", "reserved_ranges",
                 "bank_geometry"});
    const Bytes usable = dsa_capacity_in(entry["usable_capacity"]);
    const Pool pool{.name = std::string(entry["logical_space"].filled_view()),
                    .capacity = usable,
                    .alignment = entry["minimum_alignment"].integer(1, kMaxTotalBytes),
                    .reserved = union_of(dsa_ranges_in(entry["reserved_ranges"])),
                    .banks = dsa_banks_in(entry)};
    const JsonValue physical = entry["physical_capacity"];
    entry.require(usable > 0, "the usable capacity is 0");
    entry.require(physical.is_null() || physical.natural() >= entry["usable_capacity"].natural(),
                  "the physical capacity is below the usable one");
    entry.require(pool.reserved.empty() || pool.reserved.back().end <= usable,
                  "a reserved range is past the usable capacity");
    entry.require(spaces.emplace(pool.name, Space{entry, pool}).second, "an earlier space has this name");
  }
  return spaces;
}

const Space& space_named(const Spaces& spaces, const std::string& name, JsonValue architecture) {
  const auto found = spaces.find(name);
  if (found == spaces.end()) architecture.fail("there is no memory space for the pool " + excerpt(name));
  return found->second;
}

std::vector<ByteRange> combined_ranges(std::vector<ByteRange> own, const Space& space) {
  own.insert(own.end(), space.pool.reserved.begin(), space.pool.reserved.end());
  return union_of(std::move(own));
}

Bytes alignment_in(const Space& space, Bytes own) {
  try {
    return common_alignment(own, space.pool.alignment);
  } catch (const InvalidProblem& error) {
    space.entry.fail(error.what());
  }
}

json json_of(const std::vector<ByteRange>& ranges) {
  json list = json::array();
  for (const auto [begin, end] : ranges) list.push_back({{"begin", begin}, {"end", end}});
  return list;
}

void sort_by(json& list, const char* key) {
  std::ranges::sort(list.get_ref<json::array_t&>(), std::less(), [key](const json& entry) -> const std::string& {
    return entry[key].get_ref<const std::string&>();
  });
}

std::string architecture_fingerprint(json architecture, const Spaces& spaces) {
  architecture["supported_lowering_abis"] = architecture["supported_lowering_abis"].get<std::set<std::string>>();
  sort_by(architecture["memory_spaces"], "logical_space");
  for (json& space : architecture["memory_spaces"]) {
    space["reserved_ranges"] = json_of(spaces.at(space["logical_space"]).pool.reserved);
  }
  return fingerprint_of(architecture);
}

// The same for a program however it is named, and however its pools are numbered.
std::string program_fingerprint(json program) {
  program["instance"] = "program";
  std::erase_if(program["metadata"].get_ref<json::object_t&>(), [](const auto& field) {
    return field.first != "lifetime_ordering" && field.first != "solver_input" && field.first != "lowering_abi";
  });
  json& body = program["problem"];
  sort_by(body["pools"], "name");
  std::map<std::uint32_t, std::size_t> numbers;
  const auto renumber = [&numbers](json& id) { id = numbers.try_emplace(id, numbers.size()).first->second; };
  for (json& pool : body["pools"]) renumber(pool["id"]);
  for (json& pin : body["constraints"]["pinned_allocations"]) renumber(pin["pool"]);
  for (json& buffer : body["buffers"]) {
    for (json& pool : buffer["allowed_pools"]) renumber(pool);
    buffer["allowed_pools"] = buffer["allowed_pools"].get<std::set<std::size_t>>();
  }
  if (body.contains("pypto_structure")) {
    for (json& group : body["pypto_structure"]["pipeline_groups"]) renumber(group["pool"]);
  }
  return fingerprint_of(program);
}

void require_unbound(JsonValue root, JsonValue architecture) {
  root["profile"].require(static_cast<DsaProfile>(root["profile"].choice(kDsaProfiles)) >= DsaProfile::kStructured,
                          "only pypto_hard_v1, pypto_research_v1 and pypto_structured can be bound to an architecture");
  const JsonValue metadata = root.find("metadata").value_or(root);
  const std::optional<JsonValue> abi = metadata.find("lowering_abi");
  if (!abi)
    metadata.fail("there is no lowering_abi in the metadata, so the problem cannot be bound to an architecture");
  if (std::ranges::count(architecture["supported_lowering_abis"].items(), abi->view(), &JsonValue::view) == 0) {
    abi->fail("the architecture does not support " + excerpt(abi->text()));
  }
  for (const char* key :
       {"target", "architecture_id", "architecture_fingerprint_fnv1a64", "program_fingerprint_fnv1a64"}) {
    if (metadata.find(key)) metadata[key].fail("the problem is already bound to an architecture");
  }
  std::set<std::string_view> names;
  for (const JsonValue pool : root["problem"]["pools"].items()) {
    pool.require(names.insert(pool["name"].filled_view()).second, "an earlier pool has this name");
    pool.require(pool["capacity"].is_null() && !pool.find("bank_geometry"),
                 "a pool with a capacity or banks of its own cannot be bound to an architecture");
  }
}

}  // namespace

std::string bind_dsa_document(JsonValue document, JsonValue architecture) {
  const Spaces spaces = spaces_in(architecture);
  require_unbound(document, architecture);
  json root = editable(document);
  const std::string id = architecture["architecture_id"].text();
  const std::string program = program_fingerprint(root);
  root["instance"] = root["instance"].get<std::string>() + "@" + id;
  root["metadata"]["target"] = root["metadata"]["architecture_id"] = id;
  root["metadata"]["architecture_fingerprint_fnv1a64"] = architecture_fingerprint(editable(architecture), spaces);
  root["metadata"]["program_fingerprint_fnv1a64"] = program;

  std::map<std::uint32_t, const Space*> by_id;
  for (const JsonValue entry : document["problem"]["pools"].items()) {
    json& pool = root["problem"]["pools"][by_id.size()];
    const Space& space = *(by_id[pool["id"]] = &space_named(spaces, pool["name"], architecture));
    pool["capacity"] = space.entry["usable_capacity"].natural();
    pool["reserved_ranges"] = json_of(combined_ranges(dsa_ranges_in(entry["reserved_ranges"]), space));
    if (const auto banks = space.pool.banks)
      pool["bank_geometry"] = {{"bank_size", banks->size}, {"num_banks", banks->count}};
  }
  for (json& buffer : root["problem"]["buffers"]) {
    for (const json& pool : buffer["allowed_pools"]) {
      buffer["alignment"] = alignment_in(*by_id[pool], buffer["alignment"]);
    }
  }
  return root.dump();
}

void bind_pools(Problem& problem, JsonValue architecture) {
  const Spaces spaces = spaces_in(architecture);
  architecture.require(!problem.pools.empty(), "the problem names no pools to bind to this architecture");
  for (Pool& pool : problem.pools) {
    const Space& space = space_named(spaces, pool.name, architecture);
    space.entry.require(!pool.capacity && !pool.banks, "the problem's pool has a capacity or banks of its own");
    pool.capacity = space.pool.capacity;
    pool.banks = space.pool.banks;
    pool.alignment = alignment_in(space, pool.alignment);
    pool.reserved = combined_ranges(pool.reserved, space);
  }
  validate_in(problem, architecture, {});
}

}  // namespace snugfit

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "core/util/disjoint_sets.h"
#include "io/dsa/dsa_format.h"
#include "io/dsa/dsa_source.h"
#include "io/json/json_fields.h"
#include "io/name_index.h"
#include "io/problem_columns.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

constexpr std::array<std::string_view, 5> kSeparationReasons{"generic", "pipeline_stage", "target_hazard",
                                                             "semantic_no_alias", "cross_pipe"};
constexpr std::array<std::string_view, 6> kPenaltyReasons{
    "generic", "pipeline_serialization", "load_motion_serialization", "cross_pipe", "cross_core", "event_budget"};
constexpr std::array<std::string_view, 5> kTerms{"capacity_overflow", "total_peak", "max_peak", "reuse_cost",
                                                 "bank_cost"};
constexpr std::array<std::string_view, 1> kAggregations{"lexicographic"};

std::size_t position_in(const DsaIds& ids, const char* noun, JsonValue id) {
  const std::optional<std::size_t> position = ids.find(dsa_id_in(id));
  if (!position) id.fail(std::string("there is no ") + noun + " " + id.spelling());
  return *position;
}

class DsaReader {
 public:
  explicit DsaReader(DsaSource& source) : source_(source), body_(source.root()["problem"]) {}

  Problem read() {
    body_.allow({"pools", "buffers", "constraints", "cost_model", "pypto_structure", "objective"});
    const JsonItems pools = body_["pools"].items(1, kMaxPools);
    source_.pools = DsaIds(pools);
    for (const JsonValue entry : pools) read_pool(entry);
    const JsonItems buffers = body_["buffers"].items(1, kMaxBuffers);
    source_.buffers = DsaIds(buffers);
    reserve_buffers(problem_, buffers.size());
    for (const JsonValue entry : buffers) read_buffer(entry);
    if (const auto repeat = NameIndex(problem_.names).first_repeat()) {
      buffers[repeat->second].fail("the name " + excerpt(problem_.names[repeat->second]) + " is repeated");
    }
    read_objective(body_["objective"]);
    if (const auto structure = body_.find("pypto_structure")) check_structure(*structure);
    if (const auto costs = body_.find("cost_model")) read_penalties(*costs);
    read_constraints(body_["constraints"]);
    check_dsa_profile(source_.root(), problem_);
    widen_colocated_buffers();
    if (problem_.pools.size() == 1) problem_.allowed_pools.clear();
    validate_in(problem_, body_, buffers);
    return std::move(problem_);
  }

 private:
  [[nodiscard]] std::size_t buffer_in(JsonValue id) const { return position_in(source_.buffers, "buffer", id); }
  [[nodiscard]] PoolIndex pool_in(JsonValue id) const {
    return static_cast<PoolIndex>(position_in(source_.pools, "pool", id));
  }

  void read_pool(JsonValue entry) {
    entry.allow({"id", "name", "capacity", "reserved_ranges", "bank_geometry"});
    Pool pool{.name = entry["name"].text(),
              .reserved = dsa_ranges_in(entry["reserved_ranges"]),
              .banks = dsa_banks_in(entry)};
    if (!entry["capacity"].is_null()) pool.capacity = dsa_capacity_in(entry["capacity"]);
    while (pool.name.empty() || std::ranges::count(problem_.pools, pool.name, &Pool::name) > 0) {
      pool.name += "#" + entry["id"].spelling();
    }
    reserved_.push_back(union_of(pool.reserved));
    problem_.pools.push_back(std::move(pool));
  }

  void read_buffer(JsonValue entry) {
    entry.allow({"id", "name", "size", "alignment", "live_intervals", "allowed_pools"});
    const std::string_view name = entry["name"].view();
    name.empty() ? problem_.names.push_back("#" + entry["id"].spelling()) : problem_.names.push_back(name);
    append_optional(problem_.alignment, problem_.buffers(), entry["alignment"].integer(1, kMaxTotalBytes), 1);
    problem_.size.push_back(entry["size"].integer(1, kMaxTotalBytes));

    intervals_.clear();
    for (const JsonValue interval : entry["live_intervals"].items(1)) {
      interval.allow({"lower", "upper"});
      intervals_.push_back({interval["lower"].integer(), interval["upper"].integer()});
      interval.require(intervals_.back().lower < intervals_.back().upper, "lower must be below upper");
    }
    append_lifetime(problem_, intervals_);

    std::vector<PoolIndex>& allowed = problem_.allowed_pools.emplace_back();
    for (const JsonValue pool : entry["allowed_pools"].items(1, kMaxPools)) allowed.push_back(pool_in(pool));
    entry["allowed_pools"].require_distinct_items();
  }

  void read_objective(JsonValue objective) {
    objective.allow({"aggregation", "terms"});
    std::ignore = objective["aggregation"].choice(kAggregations);
    for (const JsonValue term : objective["terms"].items(1)) {
      problem_.objective.push_back(term_named(kTerms[term.choice(kTerms)]).value_or(Term{}));
    }
  }

  [[nodiscard]] BufferPair pair_in(JsonValue entry) const {
    return {buffer_in(entry["first"]), buffer_in(entry["second"])};
  }

  void read_penalties(JsonValue costs) {
    costs.allow({"reuse_penalties"});
    for (const JsonValue entry : costs["reuse_penalties"].items(0, kMaxPairs)) {
      entry.allow({"first", "second", "cost", "reason"});
      std::ignore = entry["reason"].choice(kPenaltyReasons);
      const auto [first, second] = pair_in(entry);
      const Cost cost = entry["cost"].integer(0, kMaxTotalBytes);
      if (first != second) problem_.penalties.push_back({first, second, cost});
    }
  }

  void read_constraints(JsonValue constraints) {
    constraints.allow({"colocations", "separations", "temporal_exclusions", "pinned_allocations"});
    std::set<std::pair<std::size_t, std::size_t>> colocated;
    for (const JsonValue entry : constraints["colocations"].items(0, kMaxPairs)) {
      entry.allow({"first", "second"});
      const auto [first, second] = pair_in(entry);
      colocated.insert(std::minmax(first, second));
      if (first != second) problem_.aliases.push_back({second, first});
    }
    for (const JsonValue entry : constraints["separations"].items(0, kMaxPairs)) {
      entry.allow({"first", "second", "reasons"});
      const auto [first, second] = problem_.separations.emplace_back(pair_in(entry));
      if (colocated.contains(std::minmax(first, second))) {
        entry.fail("buffers " + problem_.quoted_name_of(first) + " and " + problem_.quoted_name_of(second) +
                   " are both colocated and separated");
      }
      const std::optional<JsonValue> reasons = entry.find("reasons");
      if (!reasons) continue;
      for (const JsonValue reason : reasons->items()) std::ignore = reason.choice(kSeparationReasons);
      reasons->require_distinct_items();
    }
    for (const JsonValue entry : constraints["temporal_exclusions"].items(0, kMaxPairs)) {
      entry.allow({"first", "second"});
      problem_.exclusions.push_back(pair_in(entry));
    }
    for (const JsonValue entry : constraints["pinned_allocations"].items()) read_pin(entry);
  }

  void read_pin(JsonValue entry) {
    entry.allow({"buffer", "pool", "offset", "exclusive_for_all_time"});
    const std::size_t buffer = buffer_in(entry["buffer"]);
    const auto pool = pool_in(entry["pool"]);
    const Bytes offset = entry["offset"].integer(0, kMaxTotalBytes);
    const Bytes end = offset + problem_.size[buffer];
    const auto require = [&](bool holds, const char* cause) {
      if (!holds) entry.fail("buffer " + problem_.quoted_name_of(buffer) + " is pinned " + cause);
    };
    const auto next_reserved = std::ranges::upper_bound(reserved_[pool], offset, {}, &ByteRange::end);
    require(problem_.pin_of(buffer) == kNoOffset, "twice");
    require(std::ranges::count(problem_.allowed_pools[buffer], pool) > 0, "in a pool that it does not allow");
    require(offset % problem_.alignment_of(buffer) == 0, "at an offset that breaks its alignment");
    require(end <= problem_.pools[pool].capacity.value_or(end), "past the capacity");
    require(next_reserved == reserved_[pool].end() || end <= next_reserved->begin, "in a reserved range");
    problem_.pin.resize(problem_.buffers(), kNoOffset);
    problem_.pin[buffer] = offset;
    problem_.allowed_pools[buffer] = {pool};
    if (entry["exclusive_for_all_time"].boolean()) problem_.exclusive.push_back(buffer);
  }

  void check_structure(JsonValue structure) const {
    structure.allow({"alias_classes", "pipeline_groups"});
    std::set<std::size_t> classed;
    for (const JsonValue entry : structure["alias_classes"].items()) {
      entry.allow({"buffer", "members"});
      entry.require(classed.insert(buffer_in(entry["buffer"])).second, "the buffer has an alias class already");
      for (const JsonValue member : entry["members"].items(1)) std::ignore = member.view();
    }
    std::set<std::pair<PoolIndex, std::uint32_t>> groups;
    for (const JsonValue entry : structure["pipeline_groups"].items()) {
      entry.allow({"group", "pool", "slot_size", "depth", "effective_depth", "members"});
      check_pipeline_group(entry);
      entry.require(groups.emplace(pool_in(entry["pool"]), dsa_id_in(entry["group"])).second,
                    "the pool has this group already");
    }
  }

  void check_pipeline_group(JsonValue entry) const {
    const PoolIndex pool = pool_in(entry["pool"]);
    const std::int64_t depth = entry["depth"].integer(1, std::numeric_limits<std::uint32_t>::max());
    const std::int64_t effective_depth = entry["effective_depth"].integer(1, depth);
    std::map<std::uint32_t, std::int64_t> residues;
    std::set<std::pair<std::size_t, std::uint32_t>> members;
    for (const JsonValue member : entry["members"].items(1)) {
      member.allow({"buffer", "stage", "residue"});
      const std::size_t buffer = buffer_in(member["buffer"]);
      const std::uint32_t stage = dsa_id_in(member["stage"]);
      const std::int64_t residue = member["residue"].integer(0, effective_depth - 1);
      member.require(residues.try_emplace(stage, residue).first->second == residue, "the stage has another residue");
      member.require(members.emplace(buffer, stage).second, "the buffer is in this stage already");
      member.require(std::ranges::count(problem_.allowed_pools[buffer], pool) > 0,
                     "the buffer does not allow the group's pool");
      member.require(problem_.size[buffer] <= dsa_capacity_in(entry["slot_size"]),
                     "the buffer is larger than the slot");
    }
    entry.require(std::ssize(residues) == depth, "the number of stages is not the depth");
  }

  void widen_colocated_buffers() {
    DisjointSets classes(problem_.buffers());
    for (const Alias& alias : problem_.aliases) classes.join(alias.buffer, alias.base);
    std::vector<Bytes>& size = problem_.size;
    for (std::size_t b = 0; b < size.size(); ++b) size[classes.find(b)] = std::max(size[classes.find(b)], size[b]);
    for (std::size_t b = 0; b < size.size(); ++b) size[b] = size[classes.find(b)];
  }

  DsaSource& source_;
  JsonValue body_;
  Problem problem_;
  std::vector<std::vector<ByteRange>> reserved_;  // for each pool, sorted and disjoint
  std::vector<Interval> intervals_;
};

}  // namespace

ProblemFile read_dsa_problem(std::shared_ptr<const JsonDocument> document) {
  const JsonValue root = document->root();
  require_version(root, "schema_version");
  root.allow({"schema_version", "profile", "instance", "relaxed_from", "relaxed_features", "metadata", "problem"});
  if (const auto metadata = root.find("metadata")) check_dsa_metadata(*metadata);
  if (const auto origin = root.find("relaxed_from")) std::ignore = origin->filled_view();
  if (const auto features = root.find("relaxed_features")) {
    for (const JsonValue feature : features->items()) std::ignore = feature.view();
    features->require_distinct_items();
  }
  std::ignore = root["instance"].filled_view();
  const auto source = std::make_shared<DsaSource>();
  source->document = std::move(document);
  return {.format = Format::kDsa, .problem = DsaReader(*source).read(), .dsa = source};
}

}  // namespace snugfit

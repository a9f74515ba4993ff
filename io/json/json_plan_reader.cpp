#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/buffer_matcher.h"
#include "io/dsa/dsa_fingerprint.h"
#include "io/dsa/dsa_source.h"
#include "io/hint_collector.h"
#include "io/json/json_fields.h"
#include "io/json/json_plan.h"
#include "io/problem_columns.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

struct Placement {
  JsonValue id;
  std::optional<std::size_t> buffer;  // nothing if the problem has no such buffer
  std::optional<std::size_t> pool;    // likewise
  Bytes offset = 0;
};

bool is_solution(JsonValue root) { return root.find("schema_version").has_value(); }

void visit_solution(JsonValue root, const ProblemFile& file, const auto& visit) {
  root.require(file.dsa != nullptr, "a dsa-solver solution belongs to a problem in dsa-solver's format");
  require_version(root, "schema_version");
  root.allow({"schema_version", "profile", "instance", "problem_fingerprint", "metadata", "placements"});
  check_dsa_metadata(root["metadata"]);
  for (const JsonValue entry : root["placements"].items()) {
    entry.allow({"buffer", "pool", "offset"});
    visit(Placement{entry["buffer"], file.dsa->buffers.find(dsa_id_in(entry["buffer"])),
                    file.dsa->pools.find(dsa_id_in(entry["pool"])), entry["offset"].integer(0)});
  }
}

void visit_native_plan(JsonValue root, const Problem& problem, const auto& visit) {
  require_version(root, "snugfit_plan");
  root.allow({"snugfit_plan", "$schema", "over_capacity", "placements", "order"});
  BufferMatcher matcher(problem);
  for (const JsonValue entry : root["placements"].items()) {
    entry.allow({"id", "pool", "offset"});
    Placement placement{entry["id"], matcher.find(name_in(entry["id"])), {}, bytes_in(entry["offset"])};
    if (const auto name = entry.given("pool")) {
      const auto pool = std::ranges::find(problem.pools, name_in(*name), &Pool::name);
      if (pool != problem.pools.end()) placement.pool = pool - problem.pools.begin();
    } else if (placement.buffer) {
      entry.require(problem.pools_of(*placement.buffer).size() == 1, "the field 'pool' is missing");
      placement.pool = problem.pools_of(*placement.buffer)[0];
    }
    visit(placement);
  }
}

void visit_placements(JsonDocument& document, const ProblemFile& file, const auto& visit) {
  const JsonValue root = document.root();
  root.require(root.find("placements").has_value(), "this is not a plan: it has no placements");
  if (is_solution(root)) return visit_solution(root, file, visit);
  document.allow_whole_floats();
  visit_native_plan(root, file.problem, visit);
}

// Fills `order`, or leaves it empty and says why the plan's is not one of this graph's operators.
std::optional<std::string> match_order(JsonValue root, const Graph& graph, std::vector<std::size_t>& order) {
  const std::optional<JsonValue> ids = root.given("order");
  if (!ids) return std::nullopt;
  const Names names = operator_names(graph);
  const NameIndex index(names);
  std::vector<bool> listed(names.size());
  std::optional<std::string> mismatch;
  const auto note = [&mismatch](std::string_view name, const char* cause) {
    if (!mismatch) mismatch = fmt::format("operator {} {}", excerpt(name), cause);
  };
  for (const JsonValue id : ids->items()) {
    if (const std::optional<std::size_t> step = index.find(name_in(id)); !step) {
      note(name_in(id), "is in the order, but not in the problem");
    } else if (listed[*step]) {
      note(names[*step], "is in the order twice");
    } else {
      listed[*step] = true;
      order.push_back(*step);
    }
  }
  if (const auto missing = std::find(listed.begin(), listed.end(), false); missing != listed.end()) {
    note(names[missing - listed.begin()], "is missing from the order");
  }
  if (mismatch) order.clear();
  return mismatch;
}

std::optional<std::string> header_mismatch(JsonValue root, const DsaSource& source) {
  std::optional<std::string> mismatch;
  for (const auto& [key, wanted] : {std::pair{"problem_fingerprint", dsa_fingerprint(source.root())},
                                    {"instance", source.root()["instance"].text()},
                                    {"profile", source.root()["profile"].text()}}) {
    if (const std::string_view stated = root[key].filled_view(); stated != wanted) {
      mismatch = fmt::format("its {} is {}, but the problem's is {}", key, excerpt(stated), excerpt(wanted));
    }
  }
  return mismatch;
}

}  // namespace

MatchedPlan read_json_plan(JsonDocument& document, const ProblemFile& file) {
  const Problem& problem = file.problem;
  MatchedPlan plan{std::vector(problem.buffers(), kNoOffset), std::vector<PoolIndex>(problem.buffers()), {}};
  const auto note = [&plan](const std::string& name, const char* cause) {
    if (!plan.mismatch) plan.mismatch = fmt::format("buffer {} {}", excerpt(name), cause);
  };
  visit_placements(document, file, [&](const Placement& placement) {
    if (!placement.buffer) {
      note(name_in(placement.id), "is not in the problem");
    } else if (std::exchange(plan.offsets[*placement.buffer], placement.offset) != kNoOffset) {
      note(name_in(placement.id), "is placed twice");
    } else if (!placement.pool) {
      note(name_in(placement.id), "is in a pool that the problem does not have");
    } else {
      plan.pools[*placement.buffer] = static_cast<PoolIndex>(*placement.pool);
    }
  });
  if (const auto missing = std::ranges::find(plan.offsets, kNoOffset); missing != plan.offsets.end()) {
    note(problem.name_of(missing - plan.offsets.begin()), "is missing");
  }
  if (auto other_order = match_order(document.root(), problem.graph, plan.order); !plan.mismatch) {
    plan.mismatch = std::move(other_order);
  }
  if (is_solution(document.root())) {
    if (auto other_problem = header_mismatch(document.root(), *file.dsa)) plan.mismatch = std::move(other_problem);
  }
  if (plan.mismatch) plan.mismatch->insert(0, document.name() + ": ");
  return plan;
}

Hints read_json_hints(JsonDocument& document, const ProblemFile& file, Notes& notes) {
  HintCollector hints(file.problem);
  std::vector<PoolIndex> pools = file.problem.hint_pool;
  pools.resize(file.problem.buffers(), -1);
  visit_placements(document, file, [&](const Placement& placement) {
    if (const char* const fault = hints.add(placement.buffer, placement.offset)) placement.id.fail(fault);
    if (placement.buffer && placement.pool) pools[*placement.buffer] = static_cast<PoolIndex>(*placement.pool);
  });
  std::vector<std::size_t> order;
  if (const auto mismatch = match_order(document.root(), file.problem.graph, order)) {
    notes.push_back(fmt::format("{}: ignored the order, since {}", document.name(), *mismatch));
  }
  return {hints.finish(document.name(), "placement", notes), std::move(pools), std::move(order)};
}

}  // namespace snugfit

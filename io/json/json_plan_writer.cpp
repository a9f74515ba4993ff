#include "io/dsa/dsa_fingerprint.h"
#include "io/dsa/dsa_source.h"
#include "io/json/json_fields.h"
#include "io/json/json_file_sink.h"
#include "io/json/json_labels.h"
#include "io/json/json_plan.h"
#include "io/json/json_writer.h"

namespace snugfit {
namespace {

void write_placements(const ProblemFile& file, const PlanToWrite& plan, JsonWriter& json, const auto& write_names) {
  json.key("placements").tall_list([&] {
    for (std::size_t buffer = 0; buffer < plan.offsets.size(); ++buffer) {
      json.object([&] {
        write_names(buffer, plan.pools.empty() ? file.problem.pools_of(buffer)[0] : plan.pools[buffer]);
        json.field("offset", plan.offsets[buffer]);
      });
    }
  });
}

void write_solution(const ProblemFile& file, const PlanToWrite& plan, JsonWriter& json) {
  const DsaSource& source = *file.dsa;
  json.field("schema_version", kJsonVersion);
  for (const char* key : {"profile", "instance"}) json.field(key, source.root()[key].view());
  json.field("problem_fingerprint", dsa_fingerprint(source.root()));
  json.key("metadata").object([&] {
    json.field("solver", "snugfit");
    if (plan.passed_capacity) json.field("over_capacity", "true");
  });
  write_placements(file, plan, json, [&](std::size_t buffer, PoolIndex pool) {
    json.field("buffer", source.buffers.at(buffer));
    json.field("pool", source.pools.at(pool));
  });
}

void write_native_plan(const ProblemFile& file, const PlanToWrite& plan, JsonWriter& json) {
  json.field("snugfit_plan", kJsonVersion);
  if (plan.passed_capacity) json.field("over_capacity", true);
  JsonLabels labels(file.problem);
  write_placements(file, plan, json, [&](std::size_t buffer, PoolIndex pool) {
    json.field("id", labels.buffer(buffer));
    if (!file.problem.pools.empty()) json.field("pool", labels.pool(pool));
  });
  if (!file.problem.has_graph()) return;
  json.key("order").tall_list([&] {
    for (std::size_t at = 0; at < file.problem.graph.operators.size(); ++at) {
      json.value(labels.step(plan.order.empty() ? at : plan.order[at]));
    }
  });
}

}  // namespace

void write_json_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink) {
  JsonFileSink limited(sink);
  JsonWriter json(limited);
  json.tall_object([&] { file.dsa ? write_solution(file, plan, json) : write_native_plan(file, plan, json); });
  json.finish();
}

}  // namespace snugfit

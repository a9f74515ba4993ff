// The figures that the JSON report and the page's data share.
#pragma once

#include <functional>

#include "io/json/json_writer.h"
#include "tools/report/report.h"

namespace snugfit {

// As members of the object that is open. `write_live` adds the members of "at_peak" that say which buffers are live.
void write_pool_fields(JsonWriter& json, const Report& report, PoolIndex pool, const std::function<void()>& write_live);

void write_notes(JsonWriter& json, const Report& report);

}  // namespace snugfit

// What a file in dsa-solver's format says beyond its problem.
#pragma once

#include <memory>

#include "io/dsa/dsa_fields.h"
#include "io/json/json.h"

namespace snugfit {

struct DsaSource {
  std::shared_ptr<const JsonDocument> document;
  DsaIds buffers;
  DsaIds pools;

  [[nodiscard]] JsonValue root() const { return document->root(); }
};

}  // namespace snugfit

// The canonical text of a document in dsa-solver's format, and its hash.
#pragma once

#include <string>

#include "io/json/json.h"
#include "io/sink.h"

namespace snugfit {

// Of a valid problem or architecture.
void write_dsa_canonical(JsonValue root, Sink& sink);
[[nodiscard]] std::string dsa_fingerprint(JsonValue root);

}  // namespace snugfit

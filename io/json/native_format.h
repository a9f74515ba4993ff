// Snugfit's own JSON for problems, which docs/json-format.md describes.
#pragma once

#include <string>

#include "io/file_contents.h"
#include "io/json/json.h"
#include "io/sink.h"

namespace snugfit {

[[nodiscard]] ProblemFile read_native_problem(JsonDocument& document);

// Reads back as the same problem, which must have passed validate(). Buffers, pools or operators whose names are
// missing or repeated go by their numbers. Throws std::invalid_argument for a name that is not UTF-8.
void write_native_problem(const Problem& problem, const Options& options, Sink& sink);

[[nodiscard]] inline std::string native_problem_text(const Problem& problem, const Options& options = {}) {
  StringSink sink;
  write_native_problem(problem, options, sink);
  return std::move(sink.text);
}

}  // namespace snugfit

// The problems that a comparison runs on.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/problem_file.h"

namespace snugfit {

// Problems are read one at a time, when their turn comes.
struct Source {
  std::string name;
  std::function<ProblemFile(Notes&)> read;
  std::optional<std::string> path{};  // none if it is generated
};

// The files, and the problems under the folders but not in `output`. Throws FileError for a path that has none.
[[nodiscard]] std::vector<Source> corpus_at(std::span<const std::string> paths,
                                            const std::optional<std::string>& output, const ReadOptions& options);
// A small problem and a larger one of each generated shape.
[[nodiscard]] std::vector<Source> generated_corpus();

struct Entry {
  Entry(std::string entry_name, ProblemFile entry_file);

  std::string name;
  ProblemFile file;
  Bytes load = 0;  // summed over the pools, with each buffer in the one that it prefers
  std::string fingerprint;
};

// One problem for each pool in use, with nothing but lifetimes and sizes.
[[nodiscard]] std::vector<Entry> plain_projections(const Entry& entry);

}  // namespace snugfit

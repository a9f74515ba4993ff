// The problems that a comparison runs on, and their manifest.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/problem_file.h"

namespace snugfit {

// Problems are read one at a time, when their turn comes.
struct Source {
  std::string name;
  std::function<ProblemFile(Notes&)> read;
};

// The files, and the problems under the folders but not in `output`. Throws FileError for a path that has none.
[[nodiscard]] std::vector<Source> corpus_at(std::span<const std::string> paths,
                                            const std::optional<std::string>& output);
// A small problem and a larger one of each generated shape.
[[nodiscard]] std::vector<Source> generated_corpus();

struct Entry {
  Entry(std::string entry_name, ProblemFile entry_file);

  std::string name;
  ProblemFile file;
  Bytes load = 0;  // summed over the pools, with each buffer in the one that it prefers
  // Unchanged by names, the order of buffers, and any stretching of time.
  std::string fingerprint;
};

// One problem for each pool in use, with nothing but lifetimes and sizes.
[[nodiscard]] std::vector<Entry> plain_projections(const Entry& entry);

class Manifest {
 public:
  void add(const Entry& entry);
  [[nodiscard]] const std::string& csv() const { return csv_; }

 private:
  std::string csv_ =
      "problem,buffers,pools,load,total_bytes,largest_buffer,most_live,features,fingerprint,duplicate_of\n";
  std::map<std::string, std::string> first_with_;  // by fingerprint
};

}  // namespace snugfit

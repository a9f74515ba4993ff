// A table of a comparison's problems.
#pragma once

#include <map>
#include <string>

#include "tools/compare/corpus.h"

namespace snugfit {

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

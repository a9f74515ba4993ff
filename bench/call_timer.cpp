// Prints, for each file, the median seconds of a solve() call from C++. Arguments: CALLS WORK_LIMIT FILE...
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "api/replay.h"
#include "bench/median_seconds.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  snugfit::Options options;
  options.work_limit = std::stoll(words.at(1));
  for (std::size_t file = 2; file < words.size(); ++file) {
    const snugfit::Problem problem = snugfit::load(words[file]).problem;
    const auto call = [&] {
      if (!solve(problem, options).has_plan()) throw std::runtime_error(words[file] + " got no plan");
    };
    std::printf("%.9f\n", snugfit::median_seconds(std::stoi(words[0]), call));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

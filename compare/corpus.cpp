#include "compare/corpus.h"

#include <filesystem>
#include <numeric>
#include <set>

#include "compare/tables.h"
#include "core/integer_math.h"
#include "core/lowering.h"
#include "core/subproblem.h"
#include "generate/generate.h"
#include "io/file_error.h"
#include "io/problem_folder.h"
#include "metrics/layout.h"
#include "simulate/projection.h"

namespace snugfit {
namespace {

namespace fs = std::filesystem;

template <class... Values>
std::uint64_t hash_of(Values... values) {
  std::uint64_t hash = 0;
  ((hash = mix(mix(hash, 0), static_cast<std::uint64_t>(values))), ...);
  return hash;
}

// Sums make it blind to order. Constraints name their buffers by their hashes.
std::uint64_t fingerprint_of(const Problem& problem) {
  std::vector<Time> times = problem.lower;
  times.insert(times.end(), problem.upper.begin(), problem.upper.end());
  for (const Gap& gap : problem.gaps) times.insert(times.end(), {gap.lower, gap.upper});
  std::ranges::sort(times);
  const auto rank = [&](Time time) { return std::ranges::lower_bound(times, time) - times.begin(); };

  std::vector<std::uint64_t> of(problem.buffers());
  for (std::size_t b = 0; b < of.size(); ++b) {
    of[b] = hash_of(rank(problem.lower[b]), rank(problem.upper[b]), problem.size[b], problem.alignment_of(b),
                    problem.pin_of(b));
    for (const PoolIndex pool : problem.pools_of(b)) of[b] = hash_of(of[b], pool);
  }
  for (const Gap& gap : problem.gaps) {
    of[gap.buffer] = hash_of(of[gap.buffer], rank(gap.lower), rank(gap.upper), gap.low, gap.high);
  }
  std::uint64_t sum = std::accumulate(of.begin(), of.end(), std::uint64_t{0});
  for (const auto [buffer, base, displacement] : problem.aliases) sum += hash_of(1, of[buffer], of[base], displacement);
  for (const auto [first, second] : problem.separations) sum += hash_of(2, of[first] + of[second]);
  for (const auto [first, second] : problem.exclusions) sum += hash_of(3, of[first] + of[second]);
  for (const auto [first, second, cost] : problem.penalties) sum += hash_of(4, of[first] + of[second], cost);
  for (const std::size_t buffer : problem.exclusive) sum += hash_of(5, of[buffer]);
  for (PoolIndex index = 0; index < problem.pool_count(); ++index) {
    const Pool& pool = problem.pool(index);
    sum += hash_of(6, index, pool.capacity.value_or(-1), pool.base, pool.alignment);
    for (const auto [begin, end] : pool.reserved) sum += hash_of(7, index, begin, end);
  }
  for (const Term term : problem.objective) sum = hash_of(sum, term);
  return sum;
}

Bytes load_of(const Problem& problem) {
  std::vector<std::vector<std::size_t>> members(problem.pool_count());
  for (std::size_t b = 0; b < problem.buffers(); ++b) members[problem.pools_of(b)[0]].push_back(b);
  Bytes load = 0;
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    const Lowered lowered = lower(pool_problem(problem, members[pool], pool));
    load += lowered.load * lowered.unit;
  }
  return load;
}

std::int64_t most_live(const Problem& problem) {
  std::int64_t live = 0;
  std::int64_t most = 0;
  const auto lifetime = [&](std::size_t b) { return std::pair(problem.lower[b], problem.upper[b]); };
  for (const std::uint32_t event : events_in_order(problem.buffers(), lifetime)) {
    most = std::max(most, live += event < problem.buffers() ? -1 : 1);
  }
  return most;
}

}  // namespace

std::vector<Source> corpus_at(std::span<const std::string> paths, const std::optional<std::string>& output) {
  std::vector<Source> sources;
  std::set<std::string> names;
  const auto add = [&](const fs::path& file, const fs::path& short_name) {
    std::string name = names.contains(short_name) ? file : short_name;
    while (!names.insert(name).second) name += "'";
    sources.push_back({name, [file = file.string()](Notes& notes) { return read_problem(file, notes); }});
  };
  for (const fs::path path : paths) {
    if (!fs::is_directory(path)) {
      if (path != "-" && !fs::exists(path)) throw FileError(path, "no such file or folder");
      add(path, path.filename());
      continue;
    }
    for (const fs::path& file : problems_under(path, output)) add(file, file.lexically_relative(path));
  }
  return sources;
}

std::vector<Source> generated_corpus() {
  std::vector<Source> sources;
  for (std::size_t shape = 0; shape < kShapeNames.size(); ++shape) {
    for (const std::size_t buffers : {300, 3000}) {
      const Recipe recipe{static_cast<Shape>(shape), buffers};
      sources.push_back({fmt::format("{}-{}", kShapeNames[shape], buffers), [recipe](Notes& /*notes*/) {
                           return ProblemFile{Format::kCsv, generate(recipe).problem};
                         }});
    }
  }
  return sources;
}

Entry::Entry(std::string entry_name, ProblemFile entry_file)
    : name(std::move(entry_name)),
      file(std::move(entry_file)),
      load(load_of(file.problem)),
      fingerprint(fmt::format("{:016x}", fingerprint_of(file.problem))) {}

std::vector<Entry> plain_projections(const Entry& entry) {
  std::vector<Entry> entries;
  std::vector<Problem> pools = project(entry.file.problem);
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    if (pools[pool].buffers() == 0) continue;
    pools[pool].alignment.clear();
    entries.emplace_back(fmt::format("{}.pool{}.csv", entry.name, pool),
                         ProblemFile{Format::kCsv, std::move(pools[pool])});
  }
  return entries;
}

void Manifest::add(const Entry& entry) {
  const Problem& problem = entry.file.problem;
  const auto [first, unique] = first_with_.try_emplace(entry.fingerprint, entry.name);
  csv_ += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", csv_cell(entry.name), problem.buffers(), problem.pool_count(),
                      entry.load, std::accumulate(problem.size.begin(), problem.size.end(), Bytes{0}),
                      problem.size.empty() ? 0 : std::ranges::max(problem.size), most_live(problem),
                      csv_cell(list_features(features_of(problem))), entry.fingerprint,
                      unique ? "" : csv_cell(first->second));
}

}  // namespace snugfit

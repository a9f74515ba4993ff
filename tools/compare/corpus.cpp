#include "tools/compare/corpus.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "io/file_error.h"
#include "io/problem_folder.h"
#include "solver/placer.h"
#include "tools/compare/fingerprint.h"
#include "tools/generate/generate.h"
#include "tools/simulate/projection.h"

namespace snugfit {

namespace fs = std::filesystem;

std::vector<Source> corpus_at(std::span<const std::string> paths, const std::optional<std::string>& output,
                              const ReadOptions& options) {
  std::vector<Source> sources;
  std::set<std::string> names;
  const auto add = [&](const fs::path& file, const fs::path& short_name) {
    std::string name = names.contains(short_name) ? file : short_name;
    while (!names.insert(name).second) name += "'";
    const auto read = [path = file.string(), options](Notes& notes) { return read_problem(path, notes, {}, options); };
    sources.push_back({name, read, file});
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
  for (const Shape shape : {Shape::kTraining, Shape::kInference, Shape::kPlanted, Shape::kOverlapping}) {
    for (const std::size_t buffers : {300, 3000}) {
      const Recipe recipe{shape, buffers};
      const std::string_view name = kShapeNames[static_cast<std::size_t>(shape)];
      sources.push_back({fmt::format("{}-{}", name, buffers), [recipe](Notes& /*notes*/) {
                           return ProblemFile{Format::kCsv, generate(recipe).problem};
                         }});
    }
  }
  return sources;
}

Entry::Entry(std::string entry_name, ProblemFile entry_file)
    : name(std::move(entry_name)),
      file(std::move(entry_file)),
      load(Placer(scheduled(file.problem, runnable_order(file.problem)), std::nullopt).bounds().load),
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

}  // namespace snugfit

#include "tools/report/groups.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "core/graph/dependencies.h"
#include "core/util/sort.h"
#include "tools/metrics/layout.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSeparators = "#_.:- ";
constexpr std::string_view kOtherColour = "#c3cbd3";
constexpr std::string_view kInputColour = "#ded8bf";
constexpr std::size_t kMostModules = 200;

// The marks that make a name unique: `#2`, `.17`, `:0`, `_output_0`. Bare digits are one only if `even_bare`.
std::string_view without_counters(std::string_view name, bool even_bare) {
  constexpr std::string_view kOutput = "_output";
  while (true) {
    std::string_view stem = name.substr(0, name.find_last_not_of(kDigits) + 1);
    if (stem.size() == name.size()) return name;
    if (stem.empty() || kSeparators.find(stem.back()) == std::string_view::npos) return even_bare ? stem : name;
    stem.remove_suffix(1);
    if (stem.ends_with(kOutput)) stem.remove_suffix(kOutput.size());
    name = stem;
  }
}

// Distinct texts, in order of appearance, with what bears each.
class Tally {
 public:
  struct Entry {
    std::string_view text;
    Bytes bytes = 0;
    std::size_t buffers = 0;
    Time start = std::numeric_limits<Time>::max();
  };

  std::uint32_t add(const Entry& more) {
    if (entries.empty() || entries[last_].text != more.text) {
      last_ = index_.try_emplace(more.text, static_cast<std::uint32_t>(entries.size())).first->second;
      if (last_ == entries.size()) entries.push_back({more.text});
    }
    Entry& entry = entries[last_];
    entry = {entry.text, entry.bytes + more.bytes, entry.buffers + more.buffers, std::min(entry.start, more.start)};
    return last_;
  }

  std::vector<Entry> entries;

 private:
  std::unordered_map<std::string_view, std::uint32_t> index_;
  std::uint32_t last_ = 0;
};

// Cuts the paths to their first step, and gives one more step to those of any module with over a third of the bytes.
// Returns the cut paths, and where each of `paths` is among them.
std::pair<Tally, std::vector<std::uint32_t>> outline(const std::vector<Tally::Entry>& paths) {
  constexpr int kDeepest = 12;
  const auto step_down = [](std::string_view path, std::size_t from) {
    return path.substr(0, path.find_first_of("/.", from + 1));
  };
  std::vector<Tally::Entry> cut = paths;
  Bytes total = 0;
  for (Tally::Entry& path : cut) {
    path.text = step_down(path.text, 0);
    total += path.bytes;
  }
  std::vector<std::uint32_t> place(paths.size());
  for (int depth = 1;; ++depth) {
    Tally modules;
    for (std::size_t at = 0; at < cut.size(); ++at) place[at] = modules.add(cut[at]);
    bool deeper = false;
    for (std::size_t at = 0; at < cut.size(); ++at) {
      if (modules.entries[place[at]].bytes <= total / 3 || cut[at].text.size() == paths[at].text.size()) continue;
      cut[at].text = step_down(paths[at].text, cut[at].text.size());
      deeper = true;
    }
    if (!deeper || depth == kDeepest) return {std::move(modules), std::move(place)};
  }
}

// The heaviest with a name.
std::vector<std::size_t> heaviest(const std::vector<Tally::Entry>& entries, std::size_t most) {
  std::vector<std::size_t> chosen;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (!entries[at].text.empty() && entries[at].bytes > 0) chosen.push_back(at);
  }
  sort_by(chosen, [&](std::size_t at) { return -entries[at].bytes; });
  chosen.resize(std::min(chosen.size(), most));
  return chosen;
}

void add_up_bytes(const Problem& problem, Grouping& grouping) {
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    grouping.groups[grouping.group_of[buffer]].bytes += problem.size[buffer];
  }
}

// Nothing if the names do not tell the buffers apart. With no `writers`, it goes by the buffers' own names.
std::optional<Grouping> by_names(const Problem& stated, const Problem& timed, std::span<const std::size_t> writers,
                                 std::string_view NameParts::*part) {
  constexpr std::uint32_t kInput = -1;
  if (writers.empty() && stated.names.size() == 0) return std::nullopt;
  Tally tally;
  std::vector<std::uint32_t> entry_of(stated.buffers(), kInput);
  Bytes total = 0;
  for (std::size_t buffer = 0; buffer < stated.buffers(); ++buffer) {
    if (!writers.empty() && writers[buffer] == kNoOperator) continue;
    const std::string_view name = writers.empty() ? stated.names[buffer] : stated.graph.operators[writers[buffer]].name;
    entry_of[buffer] = tally.add({parts_of(name).*part, stated.size[buffer], 1, timed.lower[buffer]});
    total += stated.size[buffer];
  }
  const bool by_module = part == &NameParts::module;
  if (by_module) {
    auto [modules, place] = outline(tally.entries);
    tally = std::move(modules);
    for (std::uint32_t& entry : entry_of) entry = entry == kInput ? entry : place[entry];
  }

  // Modules follow one another in time, so they can take the colours in turn. Kinds mingle, so each needs its own.
  std::vector<std::size_t> chosen = heaviest(tally.entries, by_module ? kMostModules : kBufferColours.size());
  if (by_module) sort_by(chosen, [&](std::size_t at) { return tally.entries[at].start; });
  Grouping grouping{by_module ? "module" : "kind"};
  const auto other = static_cast<std::uint8_t>(chosen.size());
  std::vector<std::uint8_t> group_of_entry(tally.entries.size(), other);
  Tally::Entry named;
  for (const std::size_t at : chosen) {
    const std::size_t group = grouping.groups.size();
    group_of_entry[at] = static_cast<std::uint8_t>(group);
    grouping.groups.push_back({std::string(tally.entries[at].text), kBufferColours[group % kBufferColours.size()]});
    named.bytes += tally.entries[at].bytes;
    named.buffers += tally.entries[at].buffers;
  }
  const bool only_repeats_names = writers.empty() && named.buffers == chosen.size();
  if (chosen.size() < 2 || named.bytes < total / 2 || only_repeats_names) return std::nullopt;

  grouping.groups.push_back({"others", kOtherColour});
  grouping.groups.push_back({"inputs", kInputColour});
  for (const std::uint32_t entry : entry_of) {
    grouping.group_of.push_back(entry == kInput ? other + 1 : group_of_entry[entry]);
  }
  add_up_bytes(stated, grouping);
  return grouping;
}

Grouping by_lifetime(const Problem& timed) {
  Grouping grouping{"lifetime",
                    {{"live for over half the run", kBufferColours[3]},
                     {"10% to 50%", kBufferColours[0]},
                     {"1% to 10%", kBufferColours[2]},
                     {"under 1%", kBufferColours[1]}}};
  if (timed.buffers() == 0) return grouping;
  const double run = duration_of(std::ranges::min(timed.lower), std::ranges::max(timed.upper));
  for (std::size_t buffer = 0; buffer < timed.buffers(); ++buffer) {
    const double life = duration_of(timed.lower[buffer], timed.upper[buffer]);
    grouping.group_of.push_back(int{2 * life <= run} + int{10 * life < run} + int{100 * life < run});
  }
  add_up_bytes(timed, grouping);
  return grouping;
}

}  // namespace

NameParts parts_of(std::string_view name) {
  name = name.substr(0, name.find(';'));  // TensorFlow joins the names of fused operators with it
  if (name.starts_with('/')) name.remove_prefix(1);
  std::size_t divide = name.rfind('/');
  const bool is_path = divide != std::string_view::npos;
  if (!is_path) divide = without_counters(name, false).rfind('.');
  if (divide == std::string_view::npos) return {{}, without_counters(name, true)};
  return {name.substr(0, divide), without_counters(name.substr(divide + 1), !is_path)};
}

std::vector<Grouping> groupings_of(const Problem& stated, const Problem& timed, std::span<const std::size_t> writers) {
  std::vector<Grouping> groupings;
  for (const auto part : {&NameParts::module, &NameParts::kind}) {
    std::optional<Grouping> grouping = by_names(stated, timed, writers, part);
    if (!grouping && !writers.empty()) grouping = by_names(stated, timed, {}, part);
    if (grouping) groupings.push_back(std::move(*grouping));
  }
  // A module for nearly every buffer gathers nothing.
  if (groupings.size() == 2 && 2 * groupings[0].groups.size() > stated.buffers()) std::swap(groupings[0], groupings[1]);
  groupings.push_back(by_lifetime(timed));
  return groupings;
}

}  // namespace snugfit

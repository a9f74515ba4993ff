// The one fuzz target, for every parser. An input is a problem and, after a form feed, a second file, which is tried as
// a plan, as hints and as an architecture. scripts/fuzz builds and runs it.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>

#include "core/graph.h"
#include "io/conversion.h"
#include "io/csv/csv_format.h"
#include "io/file_error.h"
#include "io/json/native_format.h"
#include "io/name_index.h"
#include "io/problem_columns.h"
#include "io/text/numbers.h"

namespace snugfit::fuzz {
namespace {

constexpr const char* kName = "fuzzed";

void expect(bool holds, const char* promise, std::string_view evidence = "") {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n%s\n", promise, std::string(evidence).c_str());
  std::abort();
}

// Returns the message. Any other exception ends the run.
std::optional<std::string> refusal_of(const std::function<void()>& read) {
  try {
    read();
    return std::nullopt;
  } catch (const FileError& error) {
    std::string message = error.what();
    expect(message.starts_with(kName), "a refusal names its file", message);
    return message;
  }
}

template <class Entries, class Key>
bool same_by(const Entries& a, const Entries& b, Key key) {
  return std::ranges::equal(a, b, {}, key, key);
}

bool same_buffers(const Problem& a, const Problem& b) {
  for (std::size_t at = 0; a.buffers() == b.buffers() && at < a.buffers(); ++at) {
    const auto row = [at](const Problem& p) {
      return std::tuple(p.name_of(at), p.alignment_of(at), p.pin_of(at), p.hint_of(at));
    };
    if (row(a) != row(b)) return false;
  }
  const auto gap = [](const Gap& g) {
    return std::tuple(g.buffer, g.lower, g.upper, g.high - g.low, g.high > g.low ? g.low : 0);
  };
  // CSV writes a clock of one stream as a plain time.
  const auto times = [](const Problem& p) {
    return p.has_clocks() ? std::tie(p.clocks.lower, p.clocks.upper) : std::tie(p.lower, p.upper);
  };
  return times(a) == times(b) && a.size == b.size && same_by(a.gaps, b.gaps, gap);
}

bool same_relations(const Problem& a, const Problem& b) {
  const auto pair = [](BufferPair p) { return std::pair(p.first, p.second); };
  return a.allowed_pools == b.allowed_pools && exclusive_flags(a) == exclusive_flags(b) &&
         same_by(a.aliases, b.aliases, [](Alias x) { return std::tuple(x.buffer, x.base, x.displacement); }) &&
         same_by(a.separations, b.separations, pair) && same_by(a.exclusions, b.exclusions, pair) &&
         same_by(a.penalties, b.penalties, [](Penalty x) { return std::tuple(x.first, x.second, x.cost); });
}

bool same_graphs_and_choices(const Problem& a, const Problem& b) {
  const auto sharing = [](MayShare x) { return std::tuple(x.buffer, x.other, x.distance); };
  const auto same_operators = [&](const Operator& x, const Operator& y) {
    const auto fields = [](const Operator& op) { return std::tie(op.name, op.reads, op.writes, op.after, op.stream); };
    return fields(x) == fields(y) && same_by(x.in_place, y.in_place, sharing);
  };
  return std::ranges::equal(a.graph.operators, b.graph.operators, same_operators) &&
         a.graph.outputs == b.graph.outputs && same_by(a.may_share, b.may_share, sharing) && a.branches == b.branches &&
         a.spill_cost == b.spill_cost;
}

bool same_pools(const Problem& a, const Problem& b) {
  return std::ranges::equal(a.pools, b.pools, [](const Pool& x, const Pool& y) {
    const auto fields = [](const Pool& p) {
      return std::tuple(p.name, p.capacity, p.base, p.alignment, p.banks.value_or(Banks()).size,
                        p.banks.value_or(Banks()).count);
    };
    return fields(x) == fields(y) &&
           same_by(x.reserved, y.reserved, [](ByteRange r) { return std::pair(r.begin, r.end); });
  });
}

bool same_in_dsa_format(const Problem& a, Problem b) {
  // The rest come from branches.
  if (!a.branches.empty() && b.exclusions.size() > a.exclusions.size()) b.exclusions.resize(a.exclusions.size());
  const auto ends = [](Interval span) { return std::pair(span.lower, span.upper); };
  for (std::size_t at = 0; a.buffers() == b.buffers() && at < a.buffers(); ++at) {
    if (alignment_in_all_pools(a, at) != alignment_in_all_pools(b, at) || a.pin_of(at) != b.pin_of(at)) return false;
    if (!same_by(live_intervals(a, at), live_intervals(b, at), ends)) return false;
  }
  return a.size == b.size && same_relations(a, b);
}

// Nothing if the format refuses the problem, or would lose a constraint.
std::optional<std::string> converted(const ProblemFile& file, Format format) {
  StringSink sink;
  try {
    if (std::ranges::any_of(losses_of(file, format), &Loss::is_constraint)) return std::nullopt;
    write_problem(file, format, kName, sink);
  } catch (const std::invalid_argument& error) {
    expect(format != Format::kNative || file.format == Format::kCsv, "JSON holds what JSON held", error.what());
    return std::nullopt;
  } catch (const FileError& error) {
    expect(format == Format::kDsa && file.format != format, "only dsa-solver's format forbids problems", error.what());
    return std::nullopt;
  }
  return sink.text;
}

void check_round_trips(const ProblemFile& file) {
  const Problem& problem = file.problem;
  if (const auto text = converted(file, Format::kNative)) {
    const ProblemFile again = parse_problem_json(*text, kName);
    expect(same_buffers(problem, again.problem) && same_relations(problem, again.problem) &&
               same_pools(problem, again.problem) && same_graphs_and_choices(problem, again.problem) &&
               problem.objective == again.problem.objective,
           "JSON reads back as the same problem", *text);
    expect(converted(again, Format::kNative) == text, "JSON is written the same way twice", *text);
  }
  if (const auto text = converted(file, Format::kCsv)) {
    Notes notes;
    Problem again;
    const auto refusal =
        refusal_of([&] { again = read_problem_csv(InputFile(kName, *text), notes, UpperBound::kExclusive); });
    expect(refusal ? refusal->find("row of totals") != std::string::npos
                   : same_buffers(problem.has_graph() ? scheduled(problem) : problem, again) && notes.empty(),
           "CSV reads back as the same problem", *text + refusal.value_or(""));
  }
  if (const auto text = converted(file, Format::kDsa)) {
    expect(same_in_dsa_format(on_timeline(problem), parse_problem_json(*text, kName).problem),
           "dsa-solver's format reads back as the same problem", *text);
  }
}

void check_plan_round_trip(const ProblemFile& file) {
  std::vector<PoolIndex> pools;
  pools.reserve(file.problem.allowed_pools.size());
  for (const auto& allowed : file.problem.allowed_pools) pools.push_back(allowed.back());
  const std::vector<Bytes>& offsets = file.problem.size;
  StringSink sink;
  std::vector<std::size_t> order(file.problem.graph.operators.size());
  std::iota(order.rbegin(), order.rend(), 0);
  write_plan(file, {offsets, pools, std::nullopt, order}, sink);
  Notes notes;
  const MatchedPlan plan = read_plan(InputFile(kName, sink.text), file, notes);
  expect(!plan.mismatch && plan.offsets == offsets && plan.order == order && (pools.empty() || plan.pools == pools),
         "a plan reads back", sink.text);
  expect(read_hints(InputFile(kName, sink.text), file, notes).offsets == offsets && notes.empty(),
         "a plan gives its hints", sink.text);
}

void check_accepted(const ProblemFile& file) {
  validate(file.problem);
  const long double total = std::accumulate(file.problem.size.begin(), file.problem.size.end(), 0.0L);
  expect(total <= kMaxTotalBytes, "the sizes are within the limit");
  expect(!NameIndex(file.problem.names).first_repeat(), "ids are distinct");
  check_round_trips(file);
  check_plan_round_trip(file);
}

void check_second_file(std::string_view first, const ProblemFile& file, std::string_view second) {
  Notes notes;
  refusal_of([&] {
    const MatchedPlan plan = read_plan(InputFile(kName, second), file, notes);
    expect(plan.offsets.size() == file.problem.buffers(), "a plan has an entry for each buffer");
    expect(plan.mismatch || std::ranges::count(plan.offsets, kNoOffset) == 0, "a matching plan places every buffer");
    for (const PoolIndex pool : plan.pools) expect(pool >= 0 && pool < file.problem.pool_count(), "its pools exist");
  });
  refusal_of([&] {
    Problem hinted = file.problem;
    Hints hints = read_hints(InputFile(kName, second), file, notes);
    hinted.hint = std::move(hints.offsets);
    hinted.hint_pool = std::move(hints.pools);
    validate(hinted);
  });
  ProblemFile bound;
  if (!refusal_of([&] { bound = read_problem(InputFile(kName, first), notes, InputFile(kName, second)); })) {
    for (const Pool& pool : bound.problem.pools) expect(pool.capacity.has_value(), "a bound pool has a capacity");
    check_accepted(bound);
  }
}

// The problem and the notes, or the refusal.
std::string csv_outcome(std::string_view text) {
  StringSink sink;
  Notes notes;
  const auto read = [&] {
    write_problem({.problem = read_problem_csv(InputFile(kName, text), notes)}, Format::kCsv, "", sink);
  };
  const std::optional<std::string> refusal = refusal_of(read);
  for (const std::string& note : notes) sink.write(note);
  return refusal.value_or(sink.text);
}

// The padding puts the edge of the reader's first block inside the text.
void check_csv_spellings(std::string_view text) {
  constexpr std::size_t kFirstBlockBytes = 4096;
  if (text.empty() || text.starts_with(kByteOrderMark) || text.find('\0') != std::string_view::npos) return;
  const std::size_t edge = std::hash<std::string_view>()(text) % std::min(text.size(), kFirstBlockBytes / 2);
  std::string other = std::string(kByteOrderMark).append(kFirstBlockBytes - kByteOrderMark.size() - edge, ' ');
  const bool may_change_line_ends = text.find_first_of("\"\r") == std::string_view::npos;
  for (const char letter : text) (other += letter == '\n' && may_change_line_ends ? "\r" : "") += letter;
  expect(csv_outcome(text) == csv_outcome(other), "a byte-order mark, blanks and CRLF change nothing",
         csv_outcome(other));
}

void check_minimalloc_round_trip(std::string_view text) {
  Notes notes;
  Problem problem;
  if (refusal_of([&] { problem = read_minimalloc_csv(InputFile(kName, text), notes); })) return;
  problem.pin.assign(problem.buffers(), 0);
  StringSink plan;
  write_minimalloc_plan(problem, problem.pin, plan);
  expect(same_buffers(problem, read_minimalloc_csv(InputFile(kName, plan.text), notes)),
         "MiniMalloc's ids keep their cells", plan.text);
}

// With no notes, only buffers have digits.
void check_no_row_is_dropped(std::string_view text, const Problem& problem) {
  std::size_t rows = 0;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos; ++rows) {
    at = text.find_first_of("\r\n", at);
  }
  expect(rows == problem.buffers(), "no row is dropped in silence");
}

// The library's own tree and writer are a second opinion on ours.
void check_canonical_form(std::string_view text, const ProblemFile& file) {
  auto tree = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  const auto drop_if_empty = [](nlohmann::json& owner, const char* key) {
    if (owner.contains(key) && owner[key].empty()) owner.erase(key);
  };
  tree.emplace("metadata", nlohmann::json::object());
  drop_if_empty(tree, "relaxed_features");
  for (auto& separation : tree["problem"]["constraints"]["separations"]) drop_if_empty(separation, "reasons");
  expect(converted(file, Format::kDsa) == tree.dump(2) + "\n", "the canonical form is the schema's");
}

void check_number(std::string text) {
  const auto if_accepted = [](const auto& check) {
    try {
      check();
    } catch (const BadValue& error) {
      expect(*error.what() == '\'', "a refusal quotes the value");
    }
  };
  if_accepted([&] { expect(parse_bytes(text) >= 0, "bytes are not negative"); });
  if_accepted([&] {
    expect(parse_duration(text).count() >= 0 && parse_duration(text) <= kLongestDuration, "a duration is in range");
  });
  if_accepted([&] {
    const auto value = static_cast<long double>(parse_integer(text));
    std::ranges::replace(text, ',', '.');
    expect(value == std::strtold(text.c_str(), nullptr), "an integer is what the C library reads");
  });
}

// False for broken JSON: the corpus would fill with it, and it only exercises the library.
bool check_input(std::string_view input) {
  constexpr std::size_t kLongestNumber = 40;
  if (input.size() <= kLongestNumber) check_number(std::string(input));
  const std::string_view first = input.substr(0, input.find('\f'));
  if (!first.starts_with('{')) {
    check_csv_spellings(first);
    check_minimalloc_round_trip(first);
  }

  Notes notes;
  ProblemFile file;
  if (const auto refusal = refusal_of([&] { file = read_problem(InputFile(kName, first), notes); })) {
    return refusal->find("not valid JSON") == std::string::npos;
  }
  check_accepted(file);
  if (file.format == Format::kDsa) check_canonical_form(first, file);
  if (file.format == Format::kCsv && notes.empty() && first.find('"') == std::string_view::npos) {
    check_no_row_is_dropped(first, file.problem);
  }
  if (first.size() < input.size()) check_second_file(first, file, input.substr(first.size() + 1));
  return true;
}

}  // namespace
}  // namespace snugfit::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return snugfit::fuzz::check_input({reinterpret_cast<const char*>(data), size}) ? 0 : -1;
}

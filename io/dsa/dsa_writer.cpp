#include <algorithm>
#include <vector>

#include "io/dsa/dsa_format.h"
#include "io/json/json_fields.h"
#include "io/json/json_labels.h"
#include "io/json/json_writer.h"
#include "io/problem_columns.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

bool is_standard(const Problem& problem, const std::vector<Term>& terms) {
  const Pool& pool = problem.pool(0);
  return problem.pool_count() == 1 && pool.alignment == 1 && pool.reserved.empty() && !pool.banks &&
         problem.alignment.empty() && problem.gaps.empty() && problem.pin.empty() && problem.aliases.empty() &&
         problem.separations.empty() && problem.exclusions.empty() && problem.penalties.empty() &&
         std::ranges::max(terms) < Term::kReuseCost;
}

class DsaWriter {
 public:
  DsaWriter(const ProblemFile& file, Sink& sink) : file_(file), labels_(file.problem), json_(sink) {}

  void write(const std::string& instance) {
    std::vector<Term> terms = stated_terms(file_);
    std::erase(terms, Term::kSpill);
    if (terms.empty()) terms.push_back(Term::kOverflow);
    const DsaProfile profile = is_standard(problem_, terms) ? DsaProfile::kStandard : DsaProfile::kStructured;
    json_.tall_object([&] {
      json_.field("schema_version", kJsonVersion);
      json_.field("profile", kDsaProfiles[static_cast<std::size_t>(profile)]);
      json_.field("instance", valid_utf8(instance));
      json_.key("problem").tall_object([&] { write_body(terms); });
    });
    json_.finish();
  }

 private:
  void write_body(const std::vector<Term>& terms) {
    json_.key("pools").tall_list([this] {
      for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) json_.object([&] { write_pool(pool); });
    });
    json_.key("buffers").tall_list([this] {
      for (std::size_t buffer = 0; buffer < problem_.buffers(); ++buffer) json_.object([&] { write_buffer(buffer); });
    });
    json_.key("constraints").tall_object([this] { write_constraints(); });
    if (!problem_.penalties.empty()) json_.key("cost_model").object([this] { write_penalties(); });
    json_.key("objective").object([&] {
      json_.field("aggregation", "lexicographic");
      json_.key("terms").list(terms, [this](Term term) { json_.value(name_of(term)); });
    });
  }

  void write_two(std::string_view first_key, auto first, std::string_view second_key, auto second) {
    json_.object([&] {
      json_.field(first_key, first);
      json_.field(second_key, second);
    });
  }

  void write_pool(PoolIndex index) {
    const Pool& pool = problem_.pool(index);
    json_.field("id", index);
    json_.field("name", problem_.pools.empty() ? "default" : labels_.pool(index));
    json_.field("capacity", problem_.capacity_of(index, file_.options.capacity));
    json_.key("reserved_ranges").list(pool.reserved, [this](ByteRange range) {
      write_two("begin", range.begin, "end", range.end);
    });
    if (!pool.banks) return;
    json_.key("bank_geometry");
    write_two("bank_size", pool.banks->size, "num_banks", pool.banks->count);
  }

  void write_buffer(std::size_t buffer) {
    const std::vector<Interval> live = live_intervals(problem_, buffer);
    if (live.empty() || problem_.size[buffer] == 0) {
      throw std::invalid_argument("dsa-solver's format cannot hold buffer " + excerpt(labels_.buffer(buffer)) +
                                  ", which has no bytes or no lifetime");
    }
    json_.field("id", buffer);
    json_.field("name", labels_.buffer(buffer));
    json_.field("size", problem_.size[buffer]);
    json_.field("alignment", alignment_in_all_pools(problem_, buffer));
    json_.key("live_intervals").list(live, [this](Interval span) {
      write_two("lower", span.lower, "upper", span.upper);
    });
    json_.key("allowed_pools").values(problem_.pools_of(buffer));
  }

  void write_constraints() {
    const auto write_pair = [this](BufferPair pair) { write_two("first", pair.first, "second", pair.second); };
    json_.key("colocations").tall_list(problem_.aliases, [&](const Alias& alias) {
      if (alias.displacement == 0) write_pair({alias.base, alias.buffer});
    });
    json_.key("separations").tall_list(problem_.separations, write_pair);
    json_.key("temporal_exclusions").tall_list(problem_.exclusions, write_pair);
    json_.key("pinned_allocations").tall_list([this] { write_pins(); });
  }

  void write_pins() {
    const std::vector<bool> exclusive = exclusive_flags(problem_);
    for (std::size_t buffer = 0; buffer < problem_.pin.size(); ++buffer) {
      if (problem_.pin[buffer] == kNoOffset) continue;
      json_.object([&] {
        json_.field("buffer", buffer);
        json_.field("pool", problem_.pools_of(buffer)[0]);
        json_.field("offset", problem_.pin[buffer]);
        json_.field("exclusive_for_all_time", exclusive[buffer]);
      });
    }
  }

  void write_penalties() {
    json_.key("reuse_penalties").tall_list(problem_.penalties, [this](const Penalty& penalty) {
      json_.object([&] {
        json_.field("first", penalty.first);
        json_.field("second", penalty.second);
        json_.field("cost", penalty.cost);
        json_.field("reason", "generic");
      });
    });
  }

  const ProblemFile& file_;
  const Problem& problem_ = file_.problem;
  JsonLabels labels_;
  JsonWriter json_;
};

}  // namespace

std::vector<Term> stated_terms(const ProblemFile& file) {
  if (!file.problem.objective.empty()) return file.problem.objective;
  const Objective objective = objective_of(file.problem, file.options.capacity, file.options.minimize);
  return objective.first_fit ? std::vector{Term::kOverflow} : objective.terms;
}

void write_dsa_problem(const ProblemFile& file, const std::string& instance, Sink& sink) {
  DsaWriter(file, sink).write(instance);
}

}  // namespace snugfit

#include <algorithm>

#include "io/dsa/dsa_format.h"

namespace snugfit {
namespace {

bool has_metadata(JsonValue root, std::string_view key, std::string_view value) {
  const std::optional<JsonValue> metadata = root.find("metadata");
  return metadata && metadata->find(key) && (*metadata)[key].view() == value;
}

bool has_several_intervals(JsonValue buffer) { return buffer["live_intervals"].items().size() > 1; }

}  // namespace

void check_dsa_profile(JsonValue root, const Problem& problem) {
  const JsonValue body = root["problem"];
  const auto profile = static_cast<DsaProfile>(root["profile"].choice(kDsaProfiles));
  const auto require = [&](bool holds, const std::string& rule) {
    if (!holds) root.fail("the profile " + root["profile"].text() + " " + rule);
  };
  const auto forbid = [&](bool present, const char* what) { require(!present, std::string("allows no ") + what); };
  const auto terms_are = [&](Term first, Term second) { return problem.objective == std::vector{first, second}; };
  const bool relaxed = profile == DsaProfile::kRelaxation;
  require(relaxed == root.find("relaxed_from").has_value(), relaxed ? "needs relaxed_from" : "allows no relaxed_from");
  forbid(!relaxed && !root.items_of("relaxed_features").empty(), "relaxed_features");
  if (profile == DsaProfile::kStructured) return;
  if (profile > DsaProfile::kStructured) {
    require(has_metadata(root, "lifetime_ordering", "pypto_read_before_write") &&
                has_metadata(root, "solver_input", "pre_memory_reuse"),
            "needs the metadata lifetime_ordering=pypto_read_before_write and solver_input=pre_memory_reuse");
  }
  if (profile == DsaProfile::kResearch) return;

  const bool has_costs = body.find("cost_model").has_value();
  forbid(std::ranges::any_of(body["buffers"].items(), has_several_intervals), "buffer with several intervals");
  forbid(std::ranges::any_of(problem.pools, [](const Pool& pool) { return pool.banks.has_value(); }), "bank_geometry");
  for (const char* kind : {"colocations", "temporal_exclusions", "pinned_allocations"}) {
    forbid(!body["constraints"][kind].items().empty(), kind);
  }
  forbid(has_costs && profile != DsaProfile::kReusePenalties, "cost_model");
  if (profile == DsaProfile::kHard) {
    forbid(problem.has_flexible_buffers(), "buffer with several pools");
    require(terms_are(Term::kTotalPeak, Term::kMaxPeak), "needs the terms total_peak, max_peak");
    return;
  }
  forbid(problem.pools.size() > 1, "second pool");
  forbid(!problem.alignment.empty(), "alignment above 1");
  forbid(!problem.pools[0].reserved.empty(), "reserved_ranges");
  forbid(!problem.separations.empty(), "separations");
  forbid(body.find("pypto_structure").has_value(), "pypto_structure");
  if (profile == DsaProfile::kReusePenalties) {
    require(problem.pools[0].capacity && has_costs && terms_are(Term::kOverflow, Term::kReuseCost),
            "needs a capacity, a cost_model and the terms capacity_overflow, reuse_cost");
  } else {
    forbid(std::ranges::any_of(problem.objective, [](Term term) { return term >= Term::kReuseCost; }), "cost term");
  }
}

}  // namespace snugfit

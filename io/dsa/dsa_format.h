// dsa-solver's format: its problems, their profiles, and binding them to an architecture.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_contents.h"
#include "io/json/json.h"
#include "io/sink.h"

namespace snugfit {

inline constexpr std::array<std::string_view, 6> kDsaProfiles{
    "standard_dsa", "pypto_core_relaxation", "dsa_rp_v1", "pypto_structured", "pypto_research_v1", "pypto_hard_v1"};
// In the same order.
enum class DsaProfile : std::uint8_t { kStandard, kRelaxation, kReusePenalties, kStructured, kResearch, kHard };

// Colocated buffers all get the size of the largest, because that is how much each holds in this format.
[[nodiscard]] ProblemFile read_dsa_problem(std::shared_ptr<const JsonDocument> document);
// Refuses what the document's profile forbids. `problem` is what was read from it.
void check_dsa_profile(JsonValue root, const Problem& problem);

// The problem has plain lifetimes. Leaves out what the format cannot say, and does not check the result against the
// format's rules. Throws std::invalid_argument for a buffer that the format cannot hold at all.
void write_dsa_problem(const ProblemFile& file, const std::string& instance, Sink& sink);
// The objective, spelled out as the format requires.
[[nodiscard]] std::vector<Term> stated_terms(const ProblemFile& file);

// The text of a valid problem document, given the capacities, alignments, reserved ranges and banks of an architecture.
[[nodiscard]] std::string bind_dsa_document(JsonValue document, JsonValue architecture);
// The same for any problem's pools, which go by name.
void bind_pools(Problem& problem, JsonValue architecture);

}  // namespace snugfit

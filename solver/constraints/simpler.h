// Simpler problems with the same buffers, whose plans are drafts for a constrained one. The engine is far faster on
// them, and most of a tight draft stays valid.
#pragma once

#include <optional>

#include "core/lowering/lowering.h"

namespace snugfit {

// One step simpler, or nothing if `instance`, which is the problem's, is plain. The first step makes each alias group
// that can move one solid box, held by its leader, and drops the relations. The second drops pins and alignments.
[[nodiscard]] std::optional<Problem> simpler(const Problem& problem, const Lowered& lowered, const Instance& instance);

}  // namespace snugfit

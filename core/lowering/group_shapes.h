// Lowers alias groups: the pieces of a group's members become the pieces of one shape.
#pragma once

#include "core/lowering/alias_groups.h"
#include "core/lowering/anchors.h"
#include "core/lowering/pieces.h"

namespace snugfit {

// The union of each group's pieces, owned by its leader and measured from the group's offset. Two pieces of one group
// share a section only if they have the same span.
[[nodiscard]] Pieces merge_groups(const Problem& problem, const AliasGroups& groups, Pieces pieces);

// The engine cannot take two pieces of one item in one section, so this joins them, with the bytes between them. Pinned
// groups become obstacles and are left alone. Returns whether anything was joined.
bool fill_holes(const Anchors& anchors, Pieces& pieces);

}  // namespace snugfit

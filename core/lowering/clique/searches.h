// The three searches for a heavy clique. Each replaces `best` if it finds a heavier one.
#pragma once

#include "core/lowering/clique/sharing.h"
#include "core/lowering/clique_bound.h"

namespace snugfit::clique {

// Over the moments of one timeline. With clocks, that is one possible run.
void sweep_moments(const Sharing& sharing, Padding padding, Meter& meter, Clique& best);

// Over all the runs that the clocks allow. Returns false if the effort ran out.
bool find_antichain(const Sharing& sharing, Padding padding, Meter& meter, Clique& best);

// Over the graph of conflicts, in which separations count too. It leaves large problems alone.
void search_conflicts(const Sharing& sharing, Padding padding, Meter& meter, Clique& best);

}  // namespace snugfit::clique

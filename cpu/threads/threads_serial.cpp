#include "cpu/threads/threads.h"

namespace snugfit {

std::unique_ptr<Arena> make_arena(int /*threads*/) { return nullptr; }

std::unique_ptr<Crew> make_crew(int /*threads*/) { return nullptr; }

}  // namespace snugfit

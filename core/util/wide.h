// An integer that holds the product of any two 64-bit ones.
#pragma once

namespace snugfit {

__extension__ using Wide = __int128;

}  // namespace snugfit

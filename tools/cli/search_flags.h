// What the command line asks of a search.
#pragma once

#include <cstdint>
#include <optional>

#include "core/options.h"
#include "io/stored_options.h"

namespace snugfit::cli {

struct SearchFlags {
  Options options;
  // In `options`, these could not be told from a flag that was left out.
  std::optional<std::uint64_t> seed;
  std::optional<bool> minimize;

  // A file's options stand only where no flag was given.
  [[nodiscard]] Options over(const StoredOptions& stored) const {
    Options result = stored.under(options);
    result.seed = seed.value_or(stored.seed);
    result.minimize = minimize.value_or(stored.minimize);
    return result;
  }
};

}  // namespace snugfit::cli

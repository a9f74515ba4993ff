// Lays an earlier plan's offsets over a problem's hints, whatever the plan's format.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/problem.h"
#include "io/notes.h"
#include "io/text/text.h"

namespace snugfit {

class HintCollector {
 public:
  explicit HintCollector(const Problem& problem) : hints_(problem.hint), seen_(problem.buffers()) {
    hints_.resize(problem.buffers(), kNoOffset);
  }

  // `buffer` is empty for an id that the problem lacks. Returns what is wrong with the entry, or null.
  [[nodiscard]] const char* add(std::optional<std::size_t> buffer, Bytes offset) {
    if (offset < kNoOffset || offset > kMaxTotalBytes) return "the offset is not from 0 to 2^61";
    if (!buffer) {
      ++unknown_;
      return nullptr;
    }
    if (seen_[*buffer]) return "the buffer is placed twice";
    seen_[*buffer] = true;
    if (offset != kNoOffset) hints_[*buffer] = offset;
    return nullptr;
  }

  // `entry` is what the file calls one.
  [[nodiscard]] std::vector<Bytes> finish(const std::string& file, const std::string& entry, Notes& notes) {
    if (unknown_ > 0)
      notes.push_back(file + ": ignored " + counted(unknown_, entry) + " whose id is not in the problem");
    return std::move(hints_);
  }

 private:
  std::vector<Bytes> hints_;
  std::vector<bool> seen_;
  std::size_t unknown_ = 0;
};

}  // namespace snugfit

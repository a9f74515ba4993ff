// Gathers small pieces of text into blocks for a sink.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>

#include "io/sink.h"

namespace snugfit {

// What is not flushed is lost.
class TextWriter {
 public:
  explicit TextWriter(Sink& sink) : sink_(sink) {}

  TextWriter& operator<<(char letter) {
    *room_for(1) = letter;
    ++used_;
    return *this;
  }

  TextWriter& operator<<(std::string_view text) {
    if (text.size() <= kBlockBytes) {
      used_ += text.copy(room_for(text.size()), text.size());
    } else {
      flush();
      sink_.write(text);
    }
    return *this;
  }

  template <class Number>
  requires std::integral<Number> || std::floating_point<Number> TextWriter& operator<<(Number number) {
    constexpr std::size_t kLongest = 32;
    char* const at = room_for(kLongest);
    used_ += static_cast<std::size_t>(std::to_chars(at, at + kLongest, number).ptr - at);
    return *this;
  }

  void flush() { sink_.write({block_.data(), std::exchange(used_, 0)}); }

 private:
  static constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

  char* room_for(std::size_t bytes) {
    if (used_ + bytes > kBlockBytes) flush();
    return block_.data() + used_;
  }

  Sink& sink_;
  std::size_t used_ = 0;
  std::array<char, kBlockBytes> block_;
};

}  // namespace snugfit

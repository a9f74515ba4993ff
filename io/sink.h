// Where writers send their text.
#pragma once

#include <string>
#include <string_view>

namespace snugfit {

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
};

struct StringSink final : Sink {
  void write(std::string_view bytes) override { text += bytes; }

  std::string text;
};

}  // namespace snugfit

// Keeps a problem or a plan from being stored as JSON that could not be read again.
#pragma once

#include <stdexcept>
#include <string>

#include "io/json/json_tree.h"
#include "io/sink.h"

namespace snugfit {

class JsonFileSink final : public Sink {
 public:
  explicit JsonFileSink(Sink& file) : file_(file) {}

  void write(std::string_view bytes) override {
    written_ += bytes.size();
    if (written_ > kMaxJsonBytes) {
      throw std::invalid_argument("the JSON would pass the limit of " + std::to_string(kMaxJsonBytes >> 20) +
                                  " MiB, and could not be read again; CSV has no such limit");
    }
    file_.write(bytes);
  }

 private:
  Sink& file_;
  std::size_t written_ = 0;
};

}  // namespace snugfit

// A file, or standard input, to read from.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace snugfit {

class InputFile {
 public:
  // "-" is standard input. Throws FileError, as read() does.
  explicit InputFile(const std::string& path);
  // Text that is already in memory, and must outlive this.
  InputFile(std::string name, std::string_view text) : name_(std::move(name)), size_(text.size()), text_(text) {}
  InputFile(InputFile&& other) noexcept;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Fills `bytes`, unless the file ends first, and returns how many were read.
  std::size_t read(std::span<char> bytes);

  // The first few thousand bytes, which read() will still give. Only before any read().
  [[nodiscard]] std::string_view peek();
  // Refuses a file of more than `most` bytes.
  [[nodiscard]] std::string read_all(std::size_t most);

  // For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  // 0 if it is not known, as for a pipe.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::string name_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
  std::string peeked_;
  std::string_view text_;  // what is left of it
};

}  // namespace snugfit

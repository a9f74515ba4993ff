// The one error that reading and writing files can raise.
#pragma once

#include <cerrno>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <system_error>

namespace snugfit {

// Rows are the lines of the file, counted from 1.
inline std::string at_row(const std::string& file, std::size_t row, const std::string& text) {
  return file + ", row " + std::to_string(row) + ": " + text;
}

// what() names the file, the row if there is one, and the cause.
class FileError : public std::runtime_error {
 public:
  FileError(const std::string& file, const std::string& cause) : std::runtime_error(file + ": " + cause) {}
  FileError(const std::string& file, std::size_t row, const std::string& cause)
      : std::runtime_error(at_row(file, row, cause)) {}
};

[[noreturn]] inline void throw_system_error(const std::string& file, const char* action, int code = errno) {
  throw FileError(file, std::string(action) + ": " + std::generic_category().message(code));
}

[[noreturn]] inline void throw_too_large(const std::string& file, std::size_t most_bytes) {
  throw FileError(file, "the text is larger than the limit of " + std::to_string(most_bytes >> 20) + " MiB");
}

inline constexpr const char* kNotText =
    "the file has a NUL byte, so it is UTF-16, compressed, a workbook or not text; "
    "give a model by its name, which must end in .onnx, .tflite or .pt2, and save a table as plain text in UTF-8";

}  // namespace snugfit

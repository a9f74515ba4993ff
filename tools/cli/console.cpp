#include "tools/cli/console.h"

#include <fmt/core.h>

#include <new>
#include <system_error>

#include "io/file_error.h"

namespace snugfit::cli {
namespace {

const char* program_name = "";

}  // namespace

void set_program_name(const char* name) { program_name = name; }

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw_system_error(stream == stdout ? "standard output" : "standard error", "cannot write");
  }
}

void print_message(std::string_view kind, std::string_view text) noexcept {
  try {
    std::fputs(fmt::format("{}: {}: {}\n", program_name, kind, escape_controls(text)).c_str(), stderr);
  } catch (const std::exception&) {
    std::fprintf(stderr, "%s: error: out of memory\n", program_name);
  }
}

void print_notes(const Notes& notes) {
  for (const std::string& note : notes) print_message("note", note);
}

const char* cause_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error)) return "out of memory";
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  const bool no_thread = system != nullptr && system->code() == std::errc::resource_unavailable_try_again;
  return no_thread ? "out of memory or threads" : error.what();
}

std::string escape_controls(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // UTF-8 spells U+0080 to U+009F, which some terminals obey too, as 0xC2 and the code.
    const bool is_c1 = code >= 0x80 && code < 0xA0 && result.ends_with('\xC2');
    if (is_c1) result.pop_back();
    if (code < 0x20 || code == 0x7F || is_c1) {
      result += fmt::format("\\x{:02x}", code);
    } else {
      result += letter;
    }
  }
  return result;
}

}  // namespace snugfit::cli

#include "io/model_adapter.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "io/input_file.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

using namespace std::string_view_literals;

struct Sign {
  std::string_view text;
  std::string_view adapter;
};

constexpr std::array kEndings{
    Sign{".onnx", "onnx"},
    Sign{".tflite", "tflite"},
    Sign{".pt2", "torch"},
    Sign{".hlo.pb", "xla"},
    Sign{"buffer-assignment.txt", "xla"},
    Sign{"buffer-assignment-values.txt", "xla"},
    Sign{"live-range.txt", "xla"},
    Sign{".json.gz", "traces"},
    Sign{".pickle", "traces"},
    Sign{".pkl", "traces"},
};

constexpr std::array kBeginnings{
    Sign{"BufferAssignment:", "xla"}, Sign{"HloLiveRange (", "xla"},  Sign{"HloModule ", "xla"},
    Sign{"\x80\x04\x95", "traces"},   Sign{"\x80\x05\x95", "traces"},  // pickles
};

// A trace of many devices describes them at length before its events. No problem has a list under any of these keys.
constexpr std::array kTraceLists{R"("traceEvents")"sv, R"("deviceProperties")"sv};

bool starts_list(std::string_view json, std::string_view key) {
  const std::size_t found = json.find(key);
  if (found == std::string_view::npos) return false;
  json = skip_space(json.substr(found + key.size()));
  return json.starts_with(':') && skip_space(json.substr(1)).starts_with('[');
}

std::string_view by_ending(const std::string& path) {
  const std::string name = lower_case(path);
  const auto* const found = std::ranges::find_if(kEndings, [&](const Sign& sign) { return name.ends_with(sign.text); });
  return found == kEndings.end() ? "" : found->adapter;
}

std::string_view by_beginning(std::string_view start) {
  if (skip_space(start).starts_with('{')) {
    return std::ranges::any_of(kTraceLists, [&](std::string_view key) { return starts_list(start, key); }) ? "traces"
                                                                                                           : "";
  }
  // A flatbuffer's identifier follows a small offset, which no text could spell.
  if (start.size() >= 8 && start.substr(3, 5) == "\0TFL3"sv) return "tflite";
  const auto* const found =
      std::ranges::find_if(kBeginnings, [&](const Sign& sign) { return start.starts_with(sign.text); });
  return found == kBeginnings.end() ? "" : found->adapter;
}

bool holds_xla_dump(const std::string& folder) {
  return std::ranges::any_of(std::filesystem::directory_iterator(folder),
                             [](const auto& entry) { return by_ending(entry.path()) == "xla"; });
}

}  // namespace

std::string_view model_adapter(const std::string& path) {
  if (const std::string_view adapter = by_ending(path); !adapter.empty()) return adapter;
  try {
    const std::filesystem::file_status status = std::filesystem::status(path);
    if (is_directory(status)) return holds_xla_dump(path) ? "xla" : "";
    if (path == "-" || !is_regular_file(status)) return "";
    return by_beginning(without_byte_order_mark(InputFile(path).peek()));
  } catch (const std::runtime_error&) {
    return "";  // whoever reads it as a problem will say why it cannot be read
  }
}

}  // namespace snugfit

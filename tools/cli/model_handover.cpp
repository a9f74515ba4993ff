#include "tools/cli/model_handover.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "io/model_adapter.h"

namespace snugfit::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::array kCommandsForModels{"solve"sv, "check"sv, "convert"sv, "report"sv, "simulate"sv};
// What follows these may look like a model, and is not the input.
constexpr std::array kNamingFlags{"-o"sv,        "--output"sv, "--hints"sv, "--over-capacity"sv,
                                  "--summary"sv, "--title"sv,  "--note"sv,  "--architecture"sv};

// With -c, Python would look for modules in the current directory first.
constexpr const char* kScript = R"(import sys
sys.path[:] = filter(None, sys.path)
try:
    from snugfit._command import main
except ImportError as error:
    extra = "" if sys.argv[2] in ("torch", "traces") else f"[{sys.argv[2]}]"
    print(f"snugfit: error: reading a model needs the Python package ({error}). "
          f"In Snugfit's source folder, run: {sys.executable} -m pip install '.{extra}'", file=sys.stderr)
    sys.exit(2)
main(*sys.argv[1:]))";

// pip puts this command beside the Python of its environment.
std::string python_for(const std::filesystem::path& command) {
  if (const char* const chosen = std::getenv("SNUGFIT_PYTHON"); chosen != nullptr && *chosen != 0) return chosen;
  const std::filesystem::path beside = command.parent_path() / "python3";
  return exists(beside) ? beside : "python3";
}

[[noreturn]] void run_python(std::span<char* const> arguments, std::size_t input, std::string_view adapter) {
  const std::filesystem::path command = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::string> words{python_for(command),  "-c",         kScript,         command,
                                 std::string(adapter), arguments[1], arguments[input]};
  for (std::size_t at = 2; at < arguments.size(); ++at) {
    if (at != input) words.emplace_back(arguments[at]);
  }
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ::execvp(pointers[0], pointers.data());
  const int cause = errno;
  throw std::system_error(
      cause, std::generic_category(),
      fmt::format("reading a model needs Python, and Snugfit's package (pip install . in its source "
                  "folder): cannot run {}",
                  words[0]));
}

}  // namespace

void hand_over_if_model(std::span<char* const> arguments) {
  if (arguments.size() < 3 || std::ranges::count(kCommandsForModels, arguments[1]) == 0) return;
  for (std::size_t at = 2; at < arguments.size(); ++at) {
    const bool is_flag = arguments[at][0] == '-' && arguments[at - 1] != "--"sv;
    if (is_flag || std::ranges::count(kNamingFlags, arguments[at - 1]) > 0) continue;
    if (const std::string_view adapter = model_adapter(arguments[at]); !adapter.empty()) {
      run_python(arguments, at, adapter);
    }
  }
}

}  // namespace snugfit::cli

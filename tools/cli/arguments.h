// Turns the command line into the command to run. CLI11 is slow to compile, so only this header's source includes it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/solve.h"
#include "io/read_options.h"
#include "tools/cli/exit_status.h"
#include "tools/cli/search_flags.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace snugfit::cli {

inline constexpr int kMaxThreads = 1024;

using Command = std::function<ExitStatus()>;

// Throws BadValue for anything but digits, or past `most`.
[[nodiscard]] std::uint64_t parse_count(std::string_view text, std::uint64_t most);

[[nodiscard]] inline std::int64_t parse_work(std::string_view text) {
  return static_cast<std::int64_t>(parse_count(text, std::numeric_limits<std::int64_t>::max()));
}

// What one subcommand takes. `names` is like "-o,--output". The values must outlive the parsing.
class Flags {
 public:
  using Store = std::function<void(const std::string&)>;  // may throw BadValue
  enum class Times { kAtMostOnce, kOnce, kAny };          // kAny also splits at commas

  explicit Flags(CLI::App& command) : command_(command) {}

  void positional(const std::string& name, std::string& value, const std::string& help);
  void positional(const std::string& name, std::optional<std::string>& value, const std::string& help);
  void positional(const std::string& name, std::vector<std::string>& values, const std::string& help);  // none or more

  void flag(const std::string& names, bool& value, const std::string& help);
  void option(const std::string& names, const std::string& value_name, const Store& store, const std::string& help,
              Times times = Times::kAtMostOnce);
  void path(const std::string& names, std::optional<std::string>& value, const std::string& help);
  void path(const std::string& names, std::string& value, const std::string& help);                 // required
  void paths(const std::string& names, std::vector<std::string>& values, const std::string& help);  // one or more

  template <class Value, class Parse>
  void parsed(const std::string& names, const std::string& value_name, Value& value, Parse parse,
              const std::string& help) {
    const auto store = [&value, parse](const std::string& text) { value = parse(text); };
    option(names, value_name, store, help);
  }
  template <class Integer>
  void count(const std::string& names, Integer& value, const std::string& help,
             Integer most = std::numeric_limits<Integer>::max()) {
    const auto parse = [most](const std::string& text) { return static_cast<Integer>(parse_count(text, most)); };
    parsed(names, "N", value, parse, help);
  }

  // Adds a paragraph under the flags in --help.
  void footer(const std::string& text);

  // The flags that subcommands share.
  void input(std::string& path);
  void architecture(std::optional<std::string>& path);
  void read_options(ReadOptions& options);
  void json(bool& value);
  void capacity(std::optional<Bytes>& value);
  void solver_options(SearchFlags& search);  // --capacity among them

 private:
  void rule_switches(Rules& rules);

  CLI::App& command_;
};

// Throws a std::exception if more than one of the paths is "-".
void require_one_standard_input(std::initializer_list<std::optional<std::string>> paths);

// Throws a std::exception for bad usage. --help and --version are commands too.
[[nodiscard]] Command parse_arguments(int argc, const char* const* argv);

}  // namespace snugfit::cli

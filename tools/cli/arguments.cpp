#include "tools/cli/arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <sstream>

#include "io/text/numbers.h"
#include "tools/cli/console.h"
#include "tools/cli/subcommands.h"

namespace snugfit::cli {
namespace {

Device parse_device(std::string_view text) {
  if (text == "auto") return Device::kAuto;
  if (text == "cpu") return Device::kCpu;
  if (text == "gpu") return Device::kGpu;
  throw BadValue(text, "is not auto, cpu or gpu");
}

UpperBound parse_upper(std::string_view text) {
  if (text == "inclusive") return UpperBound::kInclusive;
  if (text == "exclusive") return UpperBound::kExclusive;
  throw BadValue(text, "is not inclusive or exclusive");
}

std::string parse_path(const std::string& text) { return text.empty() ? throw BadValue(text, "is not a path") : text; }

}  // namespace

std::uint64_t parse_count(std::string_view text, std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value > most) {
    throw BadValue(text, fmt::format("is not a whole number from 0 to {}", most));
  }
  return value;
}

void Flags::positional(const std::string& name, std::string& value, const std::string& help) {
  command_.add_option(name, value, help)->type_name("")->required();
}

void Flags::positional(const std::string& name, std::optional<std::string>& value, const std::string& help) {
  parsed(name, "", value, parse_path, help);
}

void Flags::positional(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  command_.add_option(name, values, help)->type_name("");
}

void Flags::flag(const std::string& names, bool& value, const std::string& help) {
  command_.add_flag(names, value, help);
}

// CLI11's own conversions read 010 as octal and wrap -1 around, so every value is handed over as text.
void Flags::option(const std::string& names, const std::string& value_name, const Store& store, const std::string& help,
                   Times times) {
  const auto store_all = [names, store](const CLI::results_t& texts) {
    try {
      std::ranges::for_each(texts, store);
    } catch (const BadValue& error) {
      throw CLI::ValidationError(names, error.what());
    }
    return true;
  };
  CLI::Option& added = *command_.add_option(names, CLI::callback_t(store_all), help);
  added.type_name(value_name)->required(times == Times::kOnce);
  if (times == Times::kAny) added.delimiter(',')->take_all();
}

void Flags::path(const std::string& names, std::optional<std::string>& value, const std::string& help) {
  parsed(names, "FILE", value, parse_path, help);
}

void Flags::path(const std::string& names, std::string& value, const std::string& help) {
  const auto store = [&value](const std::string& text) { value = parse_path(text); };
  option(names, "FILE", store, help, Times::kOnce);
}

void Flags::paths(const std::string& names, std::vector<std::string>& values, const std::string& help) {
  command_.add_option(names, values, help)->type_name("FILE");
}

void Flags::footer(const std::string& text) {
  const std::string before = command_.get_footer();
  command_.footer(before.empty() ? text : before + "\n\n" + text);
}

void Flags::input(std::string& path) {
  positional("INPUT", path,
             "A problem as CSV or JSON, - for standard input, or a model: give it with --help for its flags");
}

void Flags::architecture(std::optional<std::string>& path) {
  this->path("--architecture", path, "The chip whose memories the problem's pools are");
}

void Flags::read_options(ReadOptions& options) {
  parsed("--upper", "inclusive|exclusive", options.upper, parse_upper,
         "Whether a buffer is still live at the time in a CSV column titled upper");
  flag("--free-pins", options.free_pins, "Drop the problem's pins, such as an earlier plan's offsets");
}

void Flags::json(bool& value) { flag("--json", value, "Print the summary as a JSON object"); }

void Flags::capacity(std::optional<Bytes>& value) {
  parsed("-c,--capacity", "BYTES", value, parse_capacity, "The memory to fit in: 1048576, 1MiB, 1.5GB");
}

void Flags::solver_options(SearchFlags& search) {
  Options& options = search.options;
  capacity(options.capacity);
  const auto set_minimize = [&search](std::int64_t count) { search.minimize = count > 0; };
  command_.add_flag_function("--minimize", set_minimize,
                             "Go on after the first plan that fits; implied with no capacity");
  const auto set_reorder = [&search](std::int64_t count) { search.reorder = count > 0; };
  command_.add_flag_function("--reorder", set_reorder, "Choose the order of a graph's operators too");
  parsed("--time-limit", "TIME", options.time_limit, parse_duration, "Stop after 10s, 500ms, 1h30m or inf");
  parsed("--work-limit", "N", options.work_limit, parse_work,
         "Stop reproducibly, after about N microseconds of one core");
  count("--threads", options.threads, "Default, or 0: all cores", kMaxThreads);
  const auto parse_seed = [](std::string_view text) {
    return parse_count(text, std::numeric_limits<std::uint64_t>::max());
  };
  parsed("--seed", "N", search.seed, parse_seed, "Vary the search; the file's, or else 0, by default");
  parsed("--device", "auto|cpu|gpu", options.device, parse_device, "Where to search; auto by default");
  rule_switches(options.rules);
}

void Flags::rule_switches(Rules& rules) {
  const auto disable = [&rules](const std::string& name) {
    const auto* const rule = std::ranges::find(kRuleSwitches, name, &RuleSwitch::name);
    if (rule == kRuleSwitches.end()) throw BadValue(name, "is not a rule");
    rules.*rule->enabled = false;
  };
  option("--disable", "RULE", disable, "Turn off a search rule; repeatable", Times::kAny);
  std::string help = "Rules for --disable:";
  for (const RuleSwitch& rule : kRuleSwitches) help += fmt::format("\n  {:<18}{}", rule.name, rule.reason);
  footer(help);
}

void require_one_standard_input(std::initializer_list<std::optional<std::string>> paths) {
  if (std::ranges::count(paths, std::optional<std::string>("-")) > 1) {
    throw std::invalid_argument("only one file can come from standard input");
  }
}

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Snugfit gives buffers offsets in as little memory as it can.", "snugfit");
  app.set_version_flag("--version", "snugfit " SNUGFIT_VERSION);
  app.require_subcommand(0, 1);

  Command chosen;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App& command = *app.add_subcommand(subcommand.name, subcommand.description);
    // Declaring every subcommand's flags takes longer than solving a small problem.
    if (std::find(argv, argv + argc, std::string_view(subcommand.name)) == argv + argc) continue;
    Flags flags(command);
    command.callback([&chosen, run = subcommand.declare(flags)] { chosen = run; });
  }

  try {
    app.parse(argc, argv);
    if (!chosen) throw CLI::RequiredError("a command");
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return [text = text.str()] {
      print(stdout, text);
      return ExitStatus::kSuccess;
    };
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(fmt::format("{} (see --help)", error.what()));
  }
  return chosen;
}

}  // namespace snugfit::cli

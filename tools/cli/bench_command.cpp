// snugfit bench

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "io/csv/csv_format.h"
#include "io/file_error.h"
#include "io/input_guard.h"
#include "io/json/json.h"
#include "io/text/numbers.h"
#include "tools/baselines/baselines.h"
#include "tools/baselines/list_schedules.h"
#include "tools/cli/console.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"
#include "tools/compare/comparison.h"
#include "tools/compare/manifest.h"
#include "tools/compare/runner.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMostRepeats = 100'000;

constexpr const char* kResults = "results.jsonl";
constexpr const char* kManifest = "manifest.csv";
constexpr const char* kSummaryCsv = "summary.csv";
constexpr const char* kSummaryMarkdown = "summary.md";
constexpr const char* kPlot = "waste-time.svg";

struct BenchRequest {
  std::vector<std::string> paths;
  std::vector<std::string> saved;
  std::optional<std::string> output;
  ReadOptions reading;
  bool project = false;
  bool manifest_only = false;
  Experiment experiment;
};

class Bench {
 public:
  explicit Bench(const BenchRequest& request) : request_(request), experiment_(request.experiment) {
    if (experiment_.seeds == 0 || experiment_.repetitions == 0) {
      throw std::invalid_argument("--seeds and --repetitions must be at least 1");
    }
  }

  ExitStatus run() {
    for (const std::string& path : request_.saved) include_saved(path);
    const bool rebuilds = request_.paths.empty() && !request_.saved.empty();
    const std::vector<Source> sources = request_.paths.empty() && !rebuilds
                                            ? generated_corpus()
                                            : corpus_at(request_.paths, request_.output, request_.reading);
    if (request_.output) prepare_output(sources);
    const std::atomic<bool>& cancelled = cancel_on_interrupt();
    experiment_.options.cancel = &cancelled;
    for (std::size_t at = 0; at < sources.size() && !cancelled; ++at) {
      if (::isatty(STDERR_FILENO) == 1 && !request_.manifest_only) {
        print(stderr, fmt::format("[{}/{}] {}\n", at + 1, sources.size(), escape_controls(sources[at].name)));
      }
      take(sources[at]);
    }
    if (has_entries_) save(kManifest, manifest_.csv());
    if (request_.manifest_only) {
      print(stdout, manifest_.csv());
    } else {
      write_reports();
    }
    if (cancelled) print_message("note", "interrupted; the results are those of the runs that had ended");
    if (unreadable_) return ExitStatus::kError;
    if (std::ranges::count(runs_, RunOutcome::kInvalid, &Run::outcome) > 0) return ExitStatus::kRefuted;
    return cancelled ? ExitStatus::kUnknown : ExitStatus::kSuccess;
  }

 private:
  [[nodiscard]] std::string output_path(const char* name) const { return fs::path(*request_.output) / name; }

  void prepare_output(const std::vector<Source>& sources) {
    for (const Source& source : sources) {
      if (source.path) inputs_.add(*source.path);
    }
    for (const char* name : {kResults, kManifest, kSummaryCsv, kSummaryMarkdown, kPlot}) {
      inputs_.require_distinct(output_path(name));
    }
    prepare_output_folder(*request_.output);
  }

  void add(const std::vector<Run>& runs) {
    for (const Run& run : runs) results_ += json_line(runs_.emplace_back(run));
  }

  // The output folder's own results are added to. Their lines stay as they are, with any fields that are not read.
  void include_saved(const std::string& path) {
    std::vector<Run> runs = read_runs(path);
    if (!request_.output || !InputGuard{path}.guards(output_path(kResults))) {
      inputs_.add(path);
      return add(runs);
    }
    const std::string text = InputFile(output_path(kResults)).read_all(kMaxJsonBytes);
    results_.append(without_byte_order_mark(text)).append(text.ends_with('\n') ? "" : "\n");
    std::ranges::move(runs, std::back_inserter(runs_));
  }

  // A file that cannot be read costs only its own results.
  void take(const Source& source) {
    std::vector<Entry> entries;
    try {
      Notes notes;
      entries.emplace_back(source.name, source.read(notes));
      print_notes(notes);
      if (request_.project) entries = plain_projections(entries[0]);
    } catch (const FileError& error) {
      return leave_out(error.what());
    } catch (const InvalidProblem& error) {
      return leave_out(source.name + ": " + error.what());
    }
    for (const Entry& entry : entries) {
      manifest_.add(entry);
      has_entries_ = true;
      for (const PlanFolder& folder : experiment_.plans) {
        if (const auto plan = folder.plan_for(entry)) inputs_.add(*plan);
      }
      if (request_.project) save_projection(entry);
      if (!request_.manifest_only) add(run_experiment(experiment_, entry));
    }
  }

  void leave_out(const std::string& message) {
    print_message("error", message);
    unreadable_ = true;
  }

  void save_projection(const Entry& entry) const {
    if (!request_.output) return;
    // A name may be a path that leads anywhere.
    fs::path path = fs::path(*request_.output) / "projected";
    for (const fs::path& part : fs::path(entry.name).relative_path()) path /= part == ".." ? "__" : part;
    inputs_.require_distinct(path);
    create_folders(path.parent_path());
    OutputFile file(path);
    write_problem_csv(entry.file.problem, file);
    file.commit();
  }

  void write_reports() const {
    if (runs_.empty()) return;
    const Comparison comparison(runs_);
    save(kResults, results_);
    save(kSummaryCsv, comparison.csv());
    save(kSummaryMarkdown, comparison.markdown() + "\nWaste by problem:\n\n" + comparison.markdown_by_problem());
    save(kPlot, comparison.plot_svg());
    print(stdout, comparison.markdown());
  }

  void save(const char* name, std::string_view text) const {
    if (!request_.output) return;
    inputs_.require_distinct(output_path(name));
    OutputFile file(output_path(name));
    file.write(text);
    file.commit();
  }

  const BenchRequest& request_;
  Experiment experiment_;
  Manifest manifest_;
  InputGuard inputs_;
  std::vector<Run> runs_;
  std::string results_;  // their lines
  bool has_entries_ = false;
  bool unreadable_ = false;
};

bool is_algorithm(std::string_view name) {
  return name == kOwnAlgorithm || baseline_named(name) != nullptr || list_schedule_named(name) != nullptr;
}

PlanFolder parse_plan_folder(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos) throw BadValue(text, "is not NAME=FOLDER");
  PlanFolder plans{text.substr(0, sign), text.substr(sign + 1)};
  if (is_algorithm(plans.tool)) {
    throw BadValue(plans.tool, "is already the name of an algorithm");
  }
  if (!fs::is_directory(plans.path)) throw BadValue(plans.path, "is not a folder");
  return plans;
}

}  // namespace

Command declare_bench(Flags& flags) {
  const auto request = std::make_shared<BenchRequest>();
  Experiment& experiment = request->experiment;
  Options& options = experiment.options;
  options.threads = 1;
  constexpr auto kRepeatable = Flags::Times::kAny;
  const auto add_algorithm = [&names = experiment.algorithms](const std::string& name) {
    if (!is_algorithm(name)) throw BadValue(name, "is not an algorithm");
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const auto add_plans = [&](const std::string& text) { experiment.plans.push_back(parse_plan_folder(text)); };
  const auto add_limit = [&](const std::string& text) { experiment.time_limits.push_back(parse_duration(text)); };
  const auto add_saved = [&saved = request->saved](const std::string& path) { saved.push_back(path); };
  const auto set_output = [&output = request->output](const std::string& path) { output = path; };
  const auto add_work = [&](const std::string& text) { experiment.work_limits.push_back(parse_work(text)); };

  flags.positional("FILES", request->paths, "Problems, or folders of them; generated ones by default");
  flags.option("-o,--output", "FOLDER", set_output, "Where to write the results, tables, plot and manifest");
  flags.option("--algorithms", "NAME,...", add_algorithm, "All by default", kRepeatable);
  flags.option("--plans", "NAME=FOLDER", add_plans, "Score another tool's plans; repeatable", kRepeatable);
  flags.count<std::uint64_t>("--seeds", experiment.seeds, "Run with seeds 0 to N-1; 1 by default", kMostRepeats);
  flags.count("--repetitions", experiment.repetitions, "Runs behind each median time; 1 by default", kMostRepeats);
  flags.option("--time-limit", "TIME,...", add_limit, "For each run; several give curves in the plot", kRepeatable);
  flags.option("--work-limit", "N,...", add_work, "Likewise, in about microseconds of one core", kRepeatable);
  flags.capacity(options.capacity);
  flags.flag("--minimize", options.minimize, "Go on after the first plan that fits; implied with no --capacity");
  flags.flag("--reorder", options.reorder, "Let snugfit reorder graphs; implied beside a list schedule");
  flags.count("--threads", options.threads, "For snugfit; 1 by default, as the others have; 0 for all cores",
              kMaxThreads);
  flags.read_options(request->reading);
  flags.flag("--project", request->project, "Use each pool of each problem as a plain problem");
  flags.flag("--manifest", request->manifest_only, "Run nothing, and print the manifest");
  flags.option("--from", "FILE", add_saved, "Include a saved results.jsonl; repeatable", kRepeatable);
  std::string help = fmt::format("Algorithms:\n  {:<22}The solver", kOwnAlgorithm);
  for (const Baseline& baseline : baselines()) help += fmt::format("\n  {:<22}{}", baseline.name, baseline.summary);
  for (const ListSchedule& each : list_schedules()) help += fmt::format("\n  {:<22}{}", each.name, each.summary);
  flags.footer(help);
  return [request] { return Bench(*request).run(); };
}

}  // namespace snugfit::cli

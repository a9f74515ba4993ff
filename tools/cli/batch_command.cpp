// snugfit batch

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <memory>
#include <utility>

#include "core/util/digits.h"
#include "io/file_error.h"
#include "io/json/json_tree.h"
#include "io/output_file.h"
#include "io/text/text.h"
#include "tools/cli/batch_inputs.h"
#include "tools/cli/batch_job.h"
#include "tools/cli/console.h"
#include "tools/cli/input_lines.h"
#include "tools/cli/progress_line.h"
#include "tools/cli/signals.h"
#include "tools/cli/subcommands.h"

namespace snugfit::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBarWidth = 24;

struct BatchRequest {
  std::vector<std::string> paths;
  BatchSetting setting;
};

class BatchRun {
 public:
  explicit BatchRun(BatchSetting setting) : setting_(std::move(setting)), queue_(setting_.search.options.threads) {
    setting_.search.options.threads = queue_.threads_inside();
    setting_.search.options.cancel = &cancel_;
  }
  BatchRun(const BatchRun&) = delete;
  BatchRun& operator=(const BatchRun&) = delete;
  // If the output failed, there is no use in finishing the searches.
  ~BatchRun() { cancel_ = true; }

  void add_files(const std::vector<BatchFile>& files) {
    total_ = files.size();
    for (auto file = files.begin(); file != files.end() && !cancel_; ++file) {
      std::error_code unknown;
      const std::uintmax_t bytes = std::filesystem::file_size(file->path, unknown);
      add({.name = file->path, .plan_name = file->name}, unknown ? 0 : bytes);
    }
  }

  void add_lines() {
    InputLines lines;
    bool is_first = true;
    for (std::size_t number = 0; !lines.ended() && !cancel_; report_what_is_due()) {
      std::optional<std::string> text = lines.next(queue_.empty() ? 100ms : 1ms, kMaxJsonBytes);
      number += text ? 1 : 0;
      if (!text) continue;
      std::string_view content = without_byte_order_mark(*text);
      content = trim(content.substr(0, content.find_last_not_of(kWhiteSpace) + 1));
      if (content.empty() || content.starts_with("//")) continue;
      if (std::exchange(is_first, false) && (content == "{" || content == "[")) {
        throw FileError("standard input", "give each problem on one line, as `jq -c` writes it");
      }
      const std::size_t bytes = text->size();
      add({.name = fmt::format("line {}", number), .text = std::move(text)}, bytes);
    }
  }

  ExitStatus finish() {
    while (!queue_.empty()) report_oldest();
    progress_.erase();
    if (cancel_) {
      print_message("note", setting_.output ? "interrupted; the same command goes on from here" : "interrupted");
    }
    if (done_ == 0 && !cancel_) print_message("note", "there were no problems to solve");
    if (const std::int64_t errors = counts_[ExitStatus::kError]; errors > 0) {
      print_message("error", fmt::format("{} of {} problems failed; their lines say why", errors, done_));
      return ExitStatus::kError;
    }
    if (cancel_ || counts_[ExitStatus::kUnknown] > 0) return ExitStatus::kUnknown;
    return counts_[ExitStatus::kRefuted] > 0 ? ExitStatus::kRefuted : ExitStatus::kSuccess;
  }

 private:
  void add(BatchJob::Input input, std::size_t bytes) {
    queue_.push(std::make_unique<BatchJob>(setting_, std::move(input)), bytes);
    report_what_is_due();
  }

  void report_what_is_due() {
    while (queue_.ready() || queue_.full()) report_oldest();
  }

  void report_oldest() {
    const std::unique_ptr<QueuedJob> popped = queue_.pop();
    if (popped->error) std::rethrow_exception(popped->error);
    const auto& job = static_cast<const BatchJob&>(*popped);
    if (job.line.empty()) return;
    ++done_;
    ++counts_[job.status];
    if (lines_are_on_screen_) progress_.erase();
    print(stdout, job.line);
    if (progress_.enabled()) show_progress();
  }

  void show_progress() {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    std::string text = group_digits(static_cast<std::int64_t>(done_));
    if (total_ > 0) {
      text = fmt::format("[{:<{}}] {} of {}", std::string(kBarWidth * done_ / total_, '#'), kBarWidth, text,
                         group_digits(static_cast<std::int64_t>(total_)));
    }
    const std::int64_t without_plan = static_cast<std::int64_t>(done_) - counts_[ExitStatus::kSuccess];
    progress_.show(seconds,
                   fmt::format("{} done, {} with no plan, {:.0f} s", text, group_digits(without_plan), seconds));
  }

  std::atomic<bool>& cancel_ = cancel_on_interrupt();
  BatchSetting setting_;
  JobQueue queue_;
  ProgressLine progress_;
  bool lines_are_on_screen_ = ::isatty(STDOUT_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::size_t total_ = 0;  // 0 if it is not known
  std::size_t done_ = 0;
  std::map<ExitStatus, std::int64_t> counts_;
};

ExitStatus run_batch(const BatchRequest& request) {
  const BatchSetting& setting = request.setting;
  const bool from_lines = request.paths.empty() || request.paths == std::vector<std::string>{"-"};
  if (setting.output && (from_lines || *setting.output == "-")) {
    throw std::invalid_argument("--output is a folder for the plans of files; without it, each line has its plan");
  }
  if (setting.architecture && !std::filesystem::is_regular_file(*setting.architecture)) {
    throw std::invalid_argument("--architecture must be a file that can be read again for each problem");
  }
  BatchRun run(setting);
  if (from_lines) {
    run.add_lines();
  } else {
    const std::vector<BatchFile> files = batch_files(request.paths, setting.output);
    if (setting.output) prepare_output_folder(*setting.output);
    run.add_files(files);
  }
  return run.finish();
}

}  // namespace

Command declare_batch(Flags& flags) {
  const auto request = std::make_shared<BatchRequest>();
  flags.positional("PATH", request->paths, "Problems, or folders of them; with none, JSON Lines on standard input");
  flags.path("-o,--output", request->setting.output,
             "A folder for the plans; a run into it skips what is already done");
  flags.architecture(request->setting.architecture);
  flags.read_options(request->setting.reading);
  flags.footer("Prints one JSON object per problem, in order. Limits apply to each problem, and threads to them all.");
  flags.solver_options(request->setting.search);
  return [request] { return run_batch(*request); };
}

}  // namespace snugfit::cli

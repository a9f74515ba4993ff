#include "api/batch.h"

#include <utility>

#include "cpu/threads/job_queue.h"

namespace snugfit {
namespace {

// What a queued problem is taken to hold, to bound the queue's memory.
constexpr std::size_t kBytesPerBuffer = 64;
constexpr std::size_t kBytesPerOperator = 256;

class SolveJob final : public QueuedJob {
 public:
  SolveJob(std::shared_ptr<const Problem> problem, Options options)
      : problem_(std::move(problem)), options_(std::move(options)) {}

  void run() override { result = solve(*problem_, options_); }

  Result result;

 private:
  std::shared_ptr<const Problem> problem_;
  Options options_;
};

// `add_next` returns false once there is nothing more to add.
void solve_in_order(int threads, const std::function<bool(Batch&)>& add_next,
                    const std::function<void(Answer)>& deliver) {
  Batch batch(threads);
  std::exception_ptr source_error;
  for (bool more = true; more || !batch.empty();) {
    if (!more || batch.due()) {
      deliver(batch.take());
      continue;
    }
    try {
      more = add_next(batch);
    } catch (...) {  // The problems before it still get their answers.
      source_error = std::current_exception();
      more = false;
    }
  }
  if (source_error) std::rethrow_exception(source_error);
}

}  // namespace

struct Batch::State {
  explicit State(int threads) : queue(threads) {}

  std::atomic<bool> abandoned = false;
  JobQueue queue;
};

Batch::Batch(int threads) : state_(std::make_unique<State>(threads)) {}

Batch::~Batch() { state_->abandoned = true; }

void Batch::add(Problem problem, Options options) {
  add(std::make_shared<const Problem>(std::move(problem)), std::move(options));
}

void Batch::add(std::shared_ptr<const Problem> problem, Options options) {
  options.threads = state_->queue.threads_inside();
  if (options.cancel == nullptr) options.cancel = &state_->abandoned;
  const std::size_t bytes = problem->buffers() * kBytesPerBuffer + problem->graph.operators.size() * kBytesPerOperator +
                            2 * problem->clocks.lower.size() * sizeof(Time);
  state_->queue.push(std::make_unique<SolveJob>(std::move(problem), std::move(options)), bytes);
}

bool Batch::due() const { return state_->queue.ready() || state_->queue.full(); }

bool Batch::empty() const { return state_->queue.empty(); }

Answer Batch::take() {
  const std::unique_ptr<QueuedJob> job = state_->queue.pop();
  return {std::move(static_cast<SolveJob&>(*job).result), job->error};
}

std::vector<Answer> solve_many(std::span<const Problem> problems, const Options& options) {
  std::vector<Answer> answers;
  answers.reserve(problems.size());
  auto next = problems.begin();
  const auto add_next = [&](Batch& batch) {
    if (next == problems.end()) return false;
    // A pointer that owns nothing: the problems outlive the batch.
    batch.add(std::shared_ptr<const Problem>(std::shared_ptr<void>(), &*next++), options);
    return true;
  };
  solve_in_order(options.threads, add_next, [&](Answer answer) { answers.push_back(std::move(answer)); });
  return answers;
}

void solve_many(const std::function<std::optional<Problem>()>& next, const std::function<void(Answer)>& deliver,
                const Options& options) {
  const auto add_next = [&](Batch& batch) {
    std::optional<Problem> problem = next();
    if (problem) batch.add(std::move(*problem), options);
    return problem.has_value();
  };
  solve_in_order(options.threads, add_next, deliver);
}

}  // namespace snugfit

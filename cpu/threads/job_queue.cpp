#include "cpu/threads/job_queue.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cpu/threads/threads.h"

namespace snugfit {
namespace {

constexpr std::size_t kJobsPerThread = 256;                // the queue is full at this many
constexpr std::size_t kMostBytes = std::size_t{64} << 20;  // or at this much, if every thread has a job
constexpr std::chrono::milliseconds kLongestDelay{10};     // how long a finished job may wait for later ones

void attempt(QueuedJob& job) {
  try {
    job.run();
  } catch (...) {
    job.error = std::current_exception();
  }
}

}  // namespace

struct JobQueue::State {
  struct Entry {
    Entry(std::unique_ptr<QueuedJob> queued, std::size_t held) : job(std::move(queued)), bytes(held) {}

    std::unique_ptr<QueuedJob> job;
    std::size_t bytes;
    std::atomic<bool> done = false;
  };

  // Returns when no job is waiting, which frees the thread to help with those still running.
  void work() {
    std::unique_lock lock(mutex);
    while (!waiting.empty()) {
      Entry& entry = *waiting.front();
      waiting.pop_front();
      lock.unlock();
      attempt(*entry.job);
      lock.lock();
      if (awaited == &entry) awaited_is_done.notify_one();
      entry.done = true;  // The entry may be gone from here on.
    }
    --workers;
  }

  void wait_for_oldest() {
    if (entries.front().done) return;
    std::unique_lock lock(mutex);
    // Waking for every short job would take a core from the workers each time, so first wait for many.
    const auto is_done = [this] { return awaited->done.load(); };
    awaited = &entries[entries.size() / 2];
    awaited_is_done.wait_for(lock, kLongestDelay, is_done);
    awaited = &entries.front();
    awaited_is_done.wait(lock, is_done);
    awaited = nullptr;
  }

  [[nodiscard]] bool orphaned() const { return crew && crew->orphaned(); }
  void require_threads() const {
    if (orphaned()) throw std::logic_error("a batch cannot go on in a forked child: begin another");
  }

  std::deque<Entry> entries;
  std::size_t bytes = 0;

  std::mutex mutex;  // guards what follows
  std::condition_variable awaited_is_done;
  std::deque<Entry*> waiting;
  const Entry* awaited = nullptr;
  int workers = 0;

  std::unique_ptr<Crew> crew;  // last, so that its threads end first
};

JobQueue::JobQueue(int threads) : state_(std::make_unique<State>()) {
  if (threads != 1) state_->crew = make_crew(threads);
}

JobQueue::~JobQueue() {
  if (state_->orphaned()) {
    std::ignore = state_.release();  // The fork may have caught it locked, and its jobs half done.
    return;
  }
  const std::scoped_lock lock(state_->mutex);
  state_->waiting.clear();
}

int JobQueue::threads_inside() const { return state_->crew ? 0 : 1; }

bool JobQueue::empty() const { return state_->entries.empty(); }

bool JobQueue::full() const {
  if (!state_->crew) return !empty();
  const auto threads = static_cast<std::size_t>(state_->crew->threads());
  const std::size_t jobs = state_->entries.size();
  return jobs >= kJobsPerThread * threads || (jobs >= threads && state_->bytes >= kMostBytes);
}

bool JobQueue::ready() const {
  if (empty() || !state_->crew) return !empty();
  return state_->entries.front().done;
}

void JobQueue::push(std::unique_ptr<QueuedJob> job, std::size_t bytes) {
  State& state = *state_;
  state.require_threads();
  state.entries.emplace_back(std::move(job), bytes);
  state.bytes += bytes;
  if (!state.crew) return;
  {
    const std::scoped_lock lock(state.mutex);
    state.waiting.push_back(&state.entries.back());
    if (state.workers == state.crew->threads()) return;
    ++state.workers;
  }
  state.crew->start([&state] { state.work(); });
}

std::unique_ptr<QueuedJob> JobQueue::pop() {
  State& state = *state_;
  if (empty()) throw std::logic_error("the batch is empty");
  state.require_threads();
  State::Entry& oldest = state.entries.front();
  if (state.crew) {
    state.wait_for_oldest();
  } else {
    attempt(*oldest.job);
  }
  std::unique_ptr<QueuedJob> job = std::move(oldest.job);
  state.bytes -= oldest.bytes;
  state.entries.pop_front();
  return job;
}

}  // namespace snugfit

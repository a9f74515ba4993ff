// cpu/threads/threads.h on std::thread, for ThreadSanitizer, which cannot see the synchronisation inside a stock
// oneTBB.
#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "cpu/threads/threads.h"

namespace snugfit {
namespace {

// Races need no more cores than the machine has, only more threads.
int threads_for(int wanted) { return wanted > 0 ? wanted : 4; }

class PlainArena final : public Arena {
 public:
  explicit PlainArena(int threads) : threads_(threads) {}

  void repeat(int times, const std::function<void()>& task) override {
    std::atomic<int> left = times;
    const auto work = [&] {
      while (left.fetch_sub(1, std::memory_order_relaxed) > 0) task();
    };
    std::vector<std::future<void>> workers(std::min(times, threads_));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
  }

 private:
  int threads_;
};

class PlainCrew final : public Crew {
 public:
  explicit PlainCrew(int threads) : threads_(threads) {}

  [[nodiscard]] int threads() const override { return threads_; }
  void start(std::function<void()> task) override { tasks_.push_back(std::async(std::launch::async, std::move(task))); }
  [[nodiscard]] bool orphaned() const override { return false; }

 private:
  int threads_;
  std::vector<std::future<void>> tasks_;  // each waits for its task as it is destroyed
};

}  // namespace

std::unique_ptr<Arena> make_arena(int threads) { return std::make_unique<PlainArena>(threads_for(threads)); }

std::unique_ptr<Crew> make_crew(int threads) { return std::make_unique<PlainCrew>(threads_for(threads)); }

}  // namespace snugfit

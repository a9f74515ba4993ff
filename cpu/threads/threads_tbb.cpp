#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "cpu/threads/threads.h"

namespace snugfit {
namespace {

// oneTBB does not survive fork, so only the process that first used it may go on doing so.
bool owns_threads() {
  static std::atomic<pid_t> owner = 0;
  const pid_t self = ::getpid();
  pid_t found = 0;
  return owner.compare_exchange_strong(found, self) || found == self;
}

int allowed_threads(int wanted) {
  const auto allowed =
      static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  return wanted <= 0 ? allowed : std::min(wanted, allowed);
}

// oneTBB 2021 can leak kilobytes when an arena is destroyed soon after its work, so arenas are pooled and reused.
class LentArena {
 public:
  LentArena(int seats, int reserved_seats) {
    const std::scoped_lock lock(shelf().mutex);
    lent_ = shelf().idle.extract({seats, reserved_seats});
    if (!lent_)
      lent_ = shelf().idle.extract(
          shelf().idle.emplace(Seating{seats, reserved_seats}, tbb::task_arena(seats, reserved_seats)));
  }
  LentArena(const LentArena&) = delete;
  LentArena& operator=(const LentArena&) = delete;
  ~LentArena() {
    const std::scoped_lock lock(shelf().mutex);
    shelf().idle.insert(std::move(lent_));
  }

  template <class Work>
  void execute(const Work& work) {
    lent_.mapped().execute(work);
  }

 private:
  using Seating = std::pair<int, int>;
  using Arenas = std::multimap<Seating, tbb::task_arena>;
  struct Shelf {
    std::mutex mutex;
    Arenas idle;
  };
  // Never destroyed, because other threads may still be solving as the process exits.
  static Shelf& shelf() {
    static auto* const shelf = new Shelf;
    return *shelf;
  }

  Arenas::node_type lent_;
};

class TbbArena final : public Arena {
 public:
  explicit TbbArena(int threads) {
    if (threads != 0) own_.emplace(allowed_threads(threads), 1);
  }

  void repeat(int times, const std::function<void()>& task) override {
    const auto share = [&] {
      // Were it bound to the caller's context, a cancel there would skip tasks.
      tbb::task_group_context context(tbb::task_group_context::isolated);
      tbb::parallel_for(
          0, times, [&](int) { task(); }, tbb::simple_partitioner(), context);
    };
    if (own_) {
      own_->execute(share);
    } else if (entered_.exchange(true)) {
      share();
    } else {
      // A thread that waits here must not pick up its caller's other work, such as a whole other problem.
      tbb::this_task_arena::isolate(share);
      entered_ = false;
    }
  }

 private:
  std::optional<LentArena> own_;
  std::atomic<bool> entered_ = false;
};

// oneTBB starts one worker fewer than there are cores, expecting the caller to work too. A crew's caller does not, so
// an extra thread works in its place. The arena reserves a seat for each of the two.
class TbbCrew final : public Crew {
 public:
  explicit TbbCrew(int threads) : threads_(threads), arena_(threads + 1, 2) {
    arena_.execute([this] { keep_waiting_ = tasks_.defer([] {}); });
    stand_in_ = std::thread([this] { arena_.execute([this] { tasks_.wait(); }); });
  }
  TbbCrew(const TbbCrew&) = delete;
  TbbCrew& operator=(const TbbCrew&) = delete;
  ~TbbCrew() noexcept override {
    keep_waiting_ = {};
    stand_in_.join();
  }

  [[nodiscard]] int threads() const override { return threads_; }
  void start(std::function<void()> task) override {
    arena_.execute([&] { tasks_.run(std::move(task)); });
  }
  [[nodiscard]] bool orphaned() const override { return !owns_threads(); }

 private:
  int threads_;
  LentArena arena_;
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group tasks_{context_};
  tbb::task_handle keep_waiting_;
  std::thread stand_in_;
};

}  // namespace

std::unique_ptr<Arena> make_arena(int threads) {
  return owns_threads() ? std::make_unique<TbbArena>(threads) : nullptr;
}

std::unique_ptr<Crew> make_crew(int threads) {
  if (!owns_threads() || allowed_threads(threads) == 1) return nullptr;
  return std::make_unique<TbbCrew>(allowed_threads(threads));
}

}  // namespace snugfit

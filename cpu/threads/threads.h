// All that the solver asks of a thread library. The build links threads_tbb.cpp or threads_serial.cpp.
#pragma once

#include <functional>
#include <memory>

namespace snugfit {

// Threads that share work with their caller.
class Arena {
 public:
  virtual ~Arena() = default;
  // Returns when `task` has run `times` times. Tasks may call this too.
  virtual void repeat(int times, const std::function<void()>& task) = 0;
};

// Threads that work while their caller does something else. The destructor waits for every task.
class Crew {
 public:
  virtual ~Crew() = default;
  [[nodiscard]] virtual int threads() const = 0;
  // The task must not throw.
  virtual void start(std::function<void()> task) = 0;
  // True in a child forked after the crew was made. It has none of the threads, and must not even destroy the crew.
  [[nodiscard]] virtual bool orphaned() const = 0;
};

// Both return null if the caller has to work alone: in a serial build, or in a child forked after threads were used.
// An arena of 0 threads borrows those that its caller runs among, such as a crew; otherwise 0 means all cores.
[[nodiscard]] std::unique_ptr<Arena> make_arena(int threads);
[[nodiscard]] std::unique_ptr<Crew> make_crew(int threads);

}  // namespace snugfit

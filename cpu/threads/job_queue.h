// Runs independent jobs in one arena, and hands them back in the order in which they came.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>

namespace snugfit {

class QueuedJob {
 public:
  virtual ~QueuedJob() = default;
  virtual void run() = 0;

  std::exception_ptr error;  // what run() threw
};

// For use by one thread at a time. Where there are no other threads, each job runs inside its pop().
class JobQueue {
 public:
  // 0 threads means all cores.
  explicit JobQueue(int threads);
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;
  // Waits for the jobs that have begun, and drops the others.
  ~JobQueue();

  // The thread count with which a job's Scheduler shares the queue's threads, and starts no others.
  [[nodiscard]] int threads_inside() const;

  // `bytes` is about what the job holds until it is popped.
  void push(std::unique_ptr<QueuedJob> job, std::size_t bytes);
  // Enough is queued to keep the threads busy, or as much as should be held in memory.
  [[nodiscard]] bool full() const;
  [[nodiscard]] bool empty() const;
  // The oldest job is done, or only pop() will get it done.
  [[nodiscard]] bool ready() const;
  // Waits for the oldest job.
  std::unique_ptr<QueuedJob> pop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace snugfit

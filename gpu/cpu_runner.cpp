#include "gpu/cpu_runner.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "gpu/ejection_chain.h"
#include "gpu/spatial_bound.h"

namespace snugfit {
namespace {

// The replicas of one window. Only the best one's states are kept, so memory does not grow with their number.
struct Contest {
  std::once_flag screened;
  bool worth_running = false;
  std::atomic<int> first_finisher = std::numeric_limits<int>::max();
  std::vector<ChainResult> chains;

  std::mutex mutex;
  std::pair<std::uint64_t, int> best{kNotRun, -1};
  PieceStates states;
};

void run_slot(const PieceTable& table, const PieceStates& states, const Window& window, const RoundSettings& round,
              int replica, Contest& contest, const Interrupt& interrupt) {
  const auto moot = [&] { return contest.first_finisher.load(std::memory_order_relaxed) < replica || interrupt.due(); };
  if (moot()) return;
  std::call_once(contest.screened, [&] {
    contest.worth_running = worth_a_chain(OneLane(), table.view(), window, states.data(), round.capacity);
  });
  if (!contest.worth_running) return;

  const auto nodes = std::make_unique_for_overwrite<Node[]>(window.nodes());
  const auto indices = std::make_unique_for_overwrite<Index[]>(SlotMemory::indices_for(window));
  const auto scratch = std::make_unique_for_overwrite<ChainScratch>();
  const SlotMemory memory(window, nodes.get(), indices.get());
  EjectionChain chain(OneLane(), table.view(), window, round, replica, memory, *scratch);
  const ChainResult result = contest.chains[replica] = chain.run(states.data(), moot);

  const std::scoped_lock lock(contest.mutex);
  if (std::pair(result.weight_waiting, replica) > contest.best) return;
  contest.states.assign(states.begin() + window.begin, states.begin() + window.end);
  store_chain(OneLane(), table.view(), window, memory, contest.states.data());
  contest.best = {result.weight_waiting, replica};
  if (result.weight_waiting == 0) contest.first_finisher = replica;
}

}  // namespace

std::vector<WindowResult> run_on_cpu(const PieceTable& table, PartialOffsets& plan, std::span<const Window> windows,
                                     const RoundSettings& round, Scheduler& scheduler) {
  const auto count = static_cast<int>(windows.size());
  std::vector<Contest> contests(count);
  for (Contest& contest : contests) contest.chains.assign(round.replicas, {kNotRun, 0, 0});
  // Every window's first replica goes before any second one, which is needed only if the first fails.
  scheduler.run_all(count * round.replicas, windows.front().budget, [&](int slot) {
    run_slot(table, plan.states, windows[slot % count], round, slot / count, contests[slot % count],
             scheduler.interrupt());
  });
  std::vector<WindowResult> results(count);
  for (int at = 0; at < count; ++at) {
    for (int replica = 0; replica < round.replicas; ++replica) results[at].count(replica, contests[at].chains[replica]);
    std::ranges::copy(contests[at].states, plan.states.begin() + windows[at].begin);
  }

  std::vector<Index> waiting;
  auto earlier = plan.waiting.begin();
  for (const Window& window : windows) {
    for (; earlier != plan.waiting.end() && *earlier < window.end; ++earlier) {
      if (*earlier < window.begin) waiting.push_back(*earlier);
    }
    for (Index piece = window.begin; piece < window.end; ++piece) {
      if (plan.states[piece].offset == kWaiting) waiting.push_back(piece);
    }
  }
  waiting.insert(waiting.end(), earlier, plan.waiting.end());
  plan.waiting = std::move(waiting);
  return results;
}

}  // namespace snugfit

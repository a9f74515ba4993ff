// A round of ejection chains on a device. Only memory and the launch are left to a `Platform`, so all of this also
// runs, and is tested, where there is no GPU. A platform has these static members:
//
//   allocate(bytes), release(pointer)    device memory; release() never throws
//   copy(to, from, bytes)                in any direction, once earlier work is done
//   policy()                             for Thrust
//   launch(count, job)                   calls job(team, index, scratch) for each index below `count`, on a team each
//   kSlotBytes                           how much memory the slots of one launch should take at most
#pragma once

#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <limits>

#include "gpu/ejection_chain.h"
#include "gpu/open_gpu.h"
#include "gpu/spatial_bound.h"

namespace snugfit {

// Not thrust::device_vector, whose destructor throws after a lasting device error, and so ends the process.
template <class Platform, class Value>
class DeviceArray {
 public:
  // Loses the contents.
  Value* reserve(std::size_t count) {
    if (count > capacity_) {
      values_.reset();
      capacity_ = 0;
      values_.reset(static_cast<Value*>(Platform::allocate(count * sizeof(Value))));
      capacity_ = count;
    }
    return data();
  }
  Value* upload(std::span<const Value> values) {
    if (!values.empty()) Platform::copy(reserve(values.size()), values.data(), values.size_bytes());
    return data();
  }
  [[nodiscard]] std::vector<Value> download(std::size_t begin, std::size_t end) const {
    std::vector<Value> values(end - begin);
    if (begin < end) Platform::copy(values.data(), data() + begin, values.size() * sizeof(Value));
    return values;
  }
  [[nodiscard]] Value* data() const { return values_.get(); }

 private:
  struct Release {
    void operator()(Value* values) const { Platform::release(values); }
  };
  std::unique_ptr<Value, Release> values_;
  std::size_t capacity_ = 0;
};

// A window, where its slots' memory begins within one replica's, and how its replicas stand.
struct DeviceWindow {
  Window window;
  std::int64_t first_node;
  std::int64_t first_index;
  int first_finisher;  // later replicas need not run; negative if none need
  WindowResult result;
};

// The replicas [first_replica, first_replica + replicas) of every window: as many as fit in memory at once.
struct Wave {
  PieceTableView table;
  RoundSettings round;
  const PieceState* states;
  PieceState* next_states;
  DeviceWindow* windows;
  int window_count;
  int first_replica;
  int replicas;
  Node* nodes;
  Index* indices;
  std::int64_t nodes_per_replica;
  std::int64_t indices_per_replica;
  ChainResult* chains;  // by slot

  [[nodiscard]] SNUGFIT_HOST_DEVICE SlotMemory memory_of(const DeviceWindow& at, int replica) const {
    return {at.window, nodes + (replica - first_replica) * nodes_per_replica + at.first_node,
            indices + (replica - first_replica) * indices_per_replica + at.first_index};
  }
};

struct ScreenWindow {
  Wave wave;

  template <class Team>
  SNUGFIT_HOST_DEVICE void operator()(const Team& team, int index, ChainScratch& /*scratch*/) const {
    DeviceWindow& at = wave.windows[index];
    if (!worth_a_chain(team, wave.table, at.window, wave.states, wave.round.capacity) && team.lane() == 0)
      at.first_finisher = -1;
  }
};

struct RunSlot {
  Wave wave;

  template <class Team>
  SNUGFIT_HOST_DEVICE void operator()(const Team& team, int slot, ChainScratch& scratch) const {
    DeviceWindow& at = wave.windows[slot % wave.window_count];
    const int replica = wave.first_replica + slot / wave.window_count;
    const auto moot = [&] { return team.min(team.peek(at.first_finisher) < replica ? 0 : 1) == 0; };
    ChainResult result{kNotRun, 0, 0};
    if (!moot()) {
      EjectionChain<Team> chain(team, wave.table, at.window, wave.round, replica, wave.memory_of(at, replica), scratch);
      result = chain.run(wave.states, moot);
    }
    if (team.lane() != 0) return;
    wave.chains[slot] = result;
    if (result.weight_waiting == 0) team.lower(at.first_finisher, replica);
  }
};

struct PickWinner {
  Wave wave;

  SNUGFIT_HOST_DEVICE void operator()(int index) const {
    for (int at = 0; at < wave.replicas; ++at)
      wave.windows[index].result.count(wave.first_replica + at, wave.chains[at * wave.window_count + index]);
  }
};

struct StoreWinner {
  Wave wave;

  template <class Team>
  SNUGFIT_HOST_DEVICE void operator()(const Team& team, int index, ChainScratch& /*scratch*/) const {
    const DeviceWindow& at = wave.windows[index];
    if (at.result.winner < wave.first_replica) return;
    store_chain(team, wave.table, at.window, wave.memory_of(at, at.result.winner), wave.next_states + at.window.begin);
  }
};

struct IsWaiting {
  const PieceState* states;

  SNUGFIT_HOST_DEVICE bool operator()(Index piece) const { return states[piece].offset == kWaiting; }
};

template <class Platform>
class ThrustRunner final : public DeviceRunner {
 public:
  explicit ThrustRunner(const PieceTable& table)
      : table_{pieces_.upload(table.pieces), checkpoints_.upload(table.checkpoints), live_.upload(table.live),
               table.constrained},
        size_(table.size()) {
    waiting_.reserve(size_);
  }

  void upload(const PieceStates& states) override {
    states_.upload(states);
    next_states_.upload(states);
  }

  [[nodiscard]] Outcome run(std::span<const Window> windows, const RoundSettings& round) override {
    Wave wave = first_wave(windows, round);
    const thrust::counting_iterator<int> numbers(0);
    Platform::launch(wave.window_count, ScreenWindow{wave});
    for (; wave.first_replica < round.replicas; wave.first_replica += wave.replicas) {
      wave.replicas = std::min(wave.replicas, round.replicas - wave.first_replica);
      Platform::launch(wave.replicas * wave.window_count, RunSlot{wave});
      thrust::for_each_n(Platform::policy(), numbers, wave.window_count, PickWinner{wave});
      Platform::launch(wave.window_count, StoreWinner{wave});
    }
    const Index begin = windows.front().begin;
    const Index end = windows.back().end;
    Platform::copy(states_.data() + begin, next_states_.data() + begin, (end - begin) * sizeof(PieceState));
    const Index* const waiting_end =
        thrust::copy_if(Platform::policy(), numbers, numbers + size_, waiting_.data(), IsWaiting{states_.data()});

    Outcome outcome{{}, states_.download(begin, end), waiting_.download(0, waiting_end - waiting_.data())};
    for (const DeviceWindow& at : windows_.download(0, windows.size())) outcome.results.push_back(at.result);
    return outcome;
  }

 private:
  Wave first_wave(std::span<const Window> windows, const RoundSettings& round) {
    Wave wave{};
    std::vector<DeviceWindow> staged;
    for (const Window& window : windows) {
      staged.push_back({window, wave.nodes_per_replica, wave.indices_per_replica, std::numeric_limits<int>::max(), {}});
      wave.nodes_per_replica += window.nodes();
      wave.indices_per_replica += SlotMemory::indices_for(window);
    }
    const std::size_t bytes = wave.nodes_per_replica * sizeof(Node) + wave.indices_per_replica * sizeof(Index);
    wave.replicas = static_cast<int>(std::clamp<std::size_t>(Platform::kSlotBytes / bytes, 1, round.replicas));
    wave.table = table_;
    wave.round = round;
    wave.states = states_.data();
    wave.next_states = next_states_.data();
    wave.windows = windows_.upload(staged);
    wave.window_count = static_cast<int>(windows.size());
    wave.nodes = nodes_.reserve(wave.replicas * wave.nodes_per_replica);
    wave.indices = indices_.reserve(wave.replicas * wave.indices_per_replica);
    wave.chains = chains_.reserve(wave.replicas * windows.size());
    return wave;
  }

  DeviceArray<Platform, Piece> pieces_;
  DeviceArray<Platform, Checkpoint> checkpoints_;
  DeviceArray<Platform, Index> live_;
  PieceTableView table_;
  Index size_;
  DeviceArray<Platform, PieceState> states_;
  DeviceArray<Platform, PieceState> next_states_;  // later waves still start from `states_`
  DeviceArray<Platform, Index> waiting_;
  DeviceArray<Platform, DeviceWindow> windows_;
  DeviceArray<Platform, Node> nodes_;
  DeviceArray<Platform, Index> indices_;
  DeviceArray<Platform, ChainResult> chains_;
};

}  // namespace snugfit

// First fit and guided ejection on a problem's own conflicts. An elastic plan needs conflicts that are a timeline's, so
// here offsets are fixed: a move prices every run of offsets exactly, and ejects whatever it overlaps.
#pragma once

#include <queue>
#include <vector>

#include "core/effort.h"
#include "core/util/integer_math.h"
#include "solver/constraints/price_sweep.h"

namespace snugfit {

// Offsets by leader.
struct Mended {
  std::vector<Bytes> offsets;
  Ticks ticks = 0;
};

// Each item in turn goes as low as it can. Past `most` effort or an interrupt, the rest are stacked on top.
[[nodiscard]] Mended first_fit(const Conflicts& conflicts, const std::vector<Index>& order, Ticks most,
                               const Interrupt& interrupt);

class Mender {
 public:
  Mender(const Conflicts& conflicts, std::uint64_t seed);

  // Its partial plan is under this. A valid plan that is no higher makes its work moot.
  [[nodiscard]] Bytes capacity() const { return capacity_; }
  void start_from(std::vector<Bytes> offsets, Bytes goal);
  // Returns the lowest valid plan that it reached, if any, and stops at `goal`.
  [[nodiscard]] Mended run(Bytes goal, Ticks effort, const Interrupt& interrupt);

 private:
  struct Offer {
    Bytes offset = kWaiting;
    std::int64_t price = 0;
  };

  void step_down(Bytes goal);
  void eject(Index item);
  void fade();
  [[nodiscard]] Offer cheapest(const Conflicts::Item& item);
  void move();

  const Conflicts& conflicts_;
  Random random_;
  std::vector<Bytes> offsets_;
  std::vector<Weight> weights_;
  std::priority_queue<std::pair<Weight, Index>> waiting_;
  Bytes capacity_ = kSky;
  Bytes valid_peak_ = kSky;  // of the last plan in which nothing waited
  Ticks spent_ = 0;
  Ticks patient_until_ = 0;
  std::int64_t moves_ = 0;
  std::vector<Barrier> barriers_;
  PriceSweep<std::int64_t> sweep_;
};

}  // namespace snugfit

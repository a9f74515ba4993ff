#include "core/lowering/separations.h"

#include <algorithm>

#include "core/tuning.h"

namespace snugfit {
namespace {

class SeparationCover {
 public:
  SeparationCover(const Problem& problem, std::span<const BufferPair> separations, Pieces& pieces)
      : problem_(problem),
        pieces_(pieces),
        meetings_(problem, pieces, true),
        neighbours_(problem.buffers()),
        latest_(problem.buffers(), kNone) {
    for (const auto [a, b] : separations) {
      if (problem.size[a] == 0 || problem.size[b] == 0 || meetings_.meet(a, b)) continue;
      neighbours_[a].push_back({b});
      neighbours_[b].push_back({a});
    }
    for (std::vector<Neighbour>& list : neighbours_) {
      std::ranges::sort(list, {}, &Neighbour::buffer);
      const auto same = [](Neighbour a, Neighbour b) { return a.buffer == b.buffer; };
      list.erase(std::unique(list.begin(), list.end(), same), list.end());
    }
    if (problem.buffers() > tuning::kCliqueFewBuffers) return;
    for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) largest_first_.push_back(buffer);
    std::ranges::sort(largest_first_, {}, [&](std::size_t buffer) { return std::pair(-problem.size[buffer], buffer); });
  }

  void run() {
    for (std::size_t buffer = 0; buffer < neighbours_.size(); ++buffer) {
      const std::vector<Neighbour>& list = neighbours_[buffer];
      for (auto next = list.begin(); next != list.end(); ++next) {
        if (next->covered) continue;
        clique_.assign({buffer, next->buffer});
        int refusals = 0;
        for (auto other = next + 1; other != list.end() && refusals < tuning::kCliqueMostRefusals; ++other) {
          refusals += static_cast<int>(other->covered || !try_to_add(other->buffer));
        }
        for (const std::size_t other : largest_first_) try_to_add(other);
        add_section();
      }
    }
  }

 private:
  struct Neighbour {
    std::size_t buffer;
    bool covered = false;
  };

  Neighbour* find(std::size_t a, std::size_t b) {
    const auto found = std::ranges::lower_bound(neighbours_[a], b, {}, &Neighbour::buffer);
    return found != neighbours_[a].end() && found->buffer == b ? &*found : nullptr;
  }

  bool try_to_add(std::size_t buffer) {
    const bool apart = std::ranges::all_of(clique_, [&](std::size_t member) {
      return member != buffer && (meetings_.meet(buffer, member) || find(buffer, member) != nullptr);
    });
    if (apart) clique_.push_back(buffer);
    return apart;
  }

  void add_section() {
    const Section section = pieces_.sections++;
    for (const std::size_t member : clique_) {
      for (const std::size_t other : clique_) {
        if (Neighbour* neighbour = find(member, other)) neighbour->covered = true;
      }
      pieces_.extend(latest_[member], member, section, problem_.size[member]);
    }
  }

  const Problem& problem_;
  Pieces& pieces_;
  Meetings meetings_;
  std::vector<std::vector<Neighbour>> neighbours_;
  std::vector<Index> latest_;  // by buffer: its last piece here
  std::vector<std::size_t> largest_first_;
  std::vector<std::size_t> clique_;
};

}  // namespace

void add_separations(const Problem& problem, std::span<const BufferPair> separations, Pieces& pieces) {
  SeparationCover(problem, separations, pieces).run();
}

}  // namespace snugfit

#include "test/support/breeder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/util/integer_math.h"
#include "test/support/brute_force.h"

namespace snugfit::test {
namespace {

struct Row {
  Time lower = 0, upper = 0;
  Bytes size = 0;
  Bytes alignment = 1;
  Bytes pin = kNoOffset;
  std::vector<Gap> gaps{};
};
using Rows = std::vector<Row>;

constexpr std::size_t kMostRows = 18;
constexpr Bytes kMostLoad = 20;

Problem to_problem(const Rows& rows) {
  Problem problem;
  for (const Row& row : rows) {
    Time free_from = row.lower;
    for (Gap gap : row.gaps) {
      if (gap.lower < free_from || gap.upper > row.upper || gap.high > row.size) continue;
      gap.buffer = problem.buffers();
      free_from = gap.upper;
      problem.gaps.push_back(gap);
    }
    problem.lower.push_back(row.lower);
    problem.upper.push_back(row.upper);
    problem.size.push_back(row.size);
    problem.alignment.push_back(row.alignment);
    problem.pin.push_back(row.pin);
  }
  return problem;
}

class Mutator {
 public:
  Mutator(Traits traits, std::uint64_t seed) : traits_(traits), random_(seed) {}

  Rows offspring(const std::vector<Rows>& pool) {
    // Favouring the founders keeps the pool from drifting to problems that are above their load for a dull reason.
    Rows rows = pool[random_.below(random_.below(3) == 0 ? std::min<std::size_t>(pool.size(), 8) : pool.size())];
    for (int changes = 1 + random_.below(3); changes > 0 && !rows.empty(); --changes) {
      random_.below(3) == 0 ? constrain(rows) : reshape(rows);
      std::erase_if(rows, [](const Row& row) {
        return row.size < 1 || row.size > kMostLoad || row.lower < 0 || row.lower >= row.upper ||
               row.upper > kBruteForceSteps;
      });
    }
    return rows;
  }

 private:
  int nudge() { return 2 * random_.below(2) - 1; }

  void reshape(Rows& rows) {
    const std::size_t at = random_.below(rows.size());
    const Row row = rows[at];
    const Time end = std::ranges::max(rows, {}, &Row::upper).upper;
    const Time time = random_.below(end);
    switch (random_.below(10)) {
      case 0:
        rows[at].size += nudge();
        break;
      case 1:
        (random_.below(2) == 0 ? rows[at].lower : rows[at].upper) += nudge();
        break;
      case 2:
        rows[at].size = 0;
        break;
      case 3:
        rows[at].size = 1 + random_.below(row.size);
        rows.push_back({row.lower, row.upper, row.size - rows[at].size});
        break;
      case 4:
        rows.push_back({time, time + 1 + random_.below(5), 1 + random_.below(3)});
        break;
      case 5:
        for (Row& each : rows) each.lower = end - std::exchange(each.upper, end - each.lower);
        break;
      case 6:
        for (Row& each : rows) each.size *= 2;
        break;
      case 7:
        for (Row& each : rows) {
          each.lower += static_cast<Time>(each.lower > time);
          each.upper += static_cast<Time>(each.upper > time);
        }
        break;
      default:
        fill_up(rows, time);
    }
  }

  static void fill_up(Rows& rows, Time time) {
    Bytes room = brute_force_load(to_problem(rows));
    for (const Row& row : rows) room -= row.lower <= time && time < row.upper ? row.size : 0;
    rows.push_back({time, time + 1, room});
  }

  void constrain(Rows& rows) {
    Row& row = rows[random_.below(rows.size())];
    const int kind = random_.below(9);
    if (kind < 2 && traits_.alignment) row.alignment = 1 + random_.below(4);
    if (kind == 2 && traits_.alignment) {
      const Bytes common = 1 + random_.below(3);
      for (Row& each : rows) each.alignment = common;
    }
    if (kind / 2 == 2 && traits_.pins) row.pin = random_.below(8) - 1;
    if (kind > 5 && traits_.gaps) {
      Gap gap;
      gap.lower = row.lower + random_.below(row.upper - row.lower + 1);
      gap.upper = gap.lower + 1 + random_.below(2);
      row.upper = std::max(row.upper, gap.upper + random_.below(3));
      if (traits_.windows) gap.low = random_.below(row.size);
      if (traits_.windows || random_.below(3) == 0) gap.high = gap.low + random_.below(row.size - gap.low + 1);
      row.gaps.push_back(gap);
    }
  }

  Traits traits_;
  Random random_;
};

}  // namespace

std::vector<Specimen> breed(Traits traits, int above_load, std::uint64_t seed) {
  std::vector<Rows> pool{
      {{0, 1, 2}, {0, 3, 3}, {1, 4, 2}, {3, 5, 2}, {3, 6, 1}, {4, 6, 1}, {4, 5, 1}, {5, 7, 3}, {6, 7, 2}}};
  Mutator mutator(traits, seed);
  std::set<std::string> seen;
  std::vector<Specimen> specimens;
  for (int above = 0; above < above_load;) {
    const Rows rows = mutator.offspring(pool);
    Problem problem = to_problem(rows);
    const Bytes load = brute_force_load(problem);
    if (rows.size() < 3 || rows.size() > kMostRows || load > kMostLoad || !seen.insert(describe(problem)).second)
      continue;
    const std::optional<Bytes> optimum = brute_force_optimum(problem);
    if (!optimum || (*optimum == load && std::ssize(specimens) > 2 * above)) continue;
    above += static_cast<int>(*optimum > load);
    if (*optimum == load + 1) pool.push_back(rows);
    specimens.push_back({std::move(problem), *optimum, load});
  }
  return specimens;
}

std::string describe(const Problem& problem) {
  std::string text = "id,lower,upper,size,alignment,offset,gaps\n";
  for (std::size_t b = 0; b < problem.buffers(); ++b) {
    text += fmt::format("{},{},{},{},{},{},", b, problem.lower[b], problem.upper[b], problem.size[b],
                        problem.alignment_of(b), problem.pin_of(b));
    for (const Gap& gap : problem.gaps) {
      if (gap.buffer == b) text += fmt::format("{}-{}@{}:{} ", gap.lower, gap.upper, gap.low, gap.high);
    }
    text += '\n';
  }
  return text;
}

}  // namespace snugfit::test

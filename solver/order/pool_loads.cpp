#include "solver/order/pool_loads.h"

#include <numeric>

#include "core/lowering/lowering.h"
#include "core/tuning.h"
#include "core/util/wide.h"
#include "solver/order/frontier.h"

namespace snugfit::order {
namespace {

constexpr int kPassesPerModel = 6;  // its effort

bool has_peak_term(const Objective& objective) {
  const auto is_peak = [](Term term) { return term == Term::kTotalPeak || term == Term::kMaxPeak; };
  return !objective.first_fit && std::ranges::any_of(objective.terms, is_peak);
}

Bytes reserved_bytes(const Pool& pool) {
  Bytes bytes = 0;
  for (const auto [begin, end] : merge_ranges(pool.reserved)) bytes += end - begin;
  return bytes;
}

// What divides every offset of the buffers that have a size, and the ends of the reserved ranges.
Bytes unit_of(const Problem& problem, const Pool& pool, const std::vector<Bytes>& sizes) {
  Bytes own = 0;
  for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
    if (sizes[buffer] > 0) own = std::gcd(own, problem.alignment_of(buffer));
  }
  Bytes unit = std::gcd(std::max(own, pool.alignment), pool.base);
  for (const auto [begin, end] : pool.reserved) unit = std::gcd(unit, std::gcd(begin, end));
  return unit;
}

Bytes least_first_load(const LoadModel& model) {
  Bytes least = kSky;
  const Frontier start(model.graph);
  for (Index step = 0; step < model.graph.size(); ++step) {
    if (start.is_ready(step)) least = std::min(least, start.load_of(step));
  }
  return least + model.unused;
}

// A step's own inputs and outputs are live in any order. That is all that is known before a search.
Bytes heaviest_step(const LoadGraph& graph) {
  Bytes lasting = graph.start;
  for (const auto [bytes, writer] : graph.holds) lasting -= writer == kNone ? bytes : 0;
  Bytes heaviest = 0;
  for (Index step = 0; step < graph.size(); ++step) {
    Freed inputs;
    for (const auto [hold, release] : graph.reads[step]) inputs.add(release, graph.holds[hold].bytes);
    heaviest = std::max(heaviest, inputs.all() + graph.steps[step].rise(inputs));
  }
  return lasting + heaviest;
}

// Those that the most bytes prefer.
std::vector<PoolIndex> fullest_pools(const Problem& problem) {
  std::vector<Bytes> bytes(problem.pool_count());
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    bytes[problem.pools_of(buffer)[0]] += problem.size[buffer];
  }
  std::vector<PoolIndex> pools = numbered_order(problem.pool_count());
  std::ranges::stable_sort(pools, std::greater(), [&](PoolIndex pool) { return bytes[pool]; });
  std::erase_if(pools, [&](PoolIndex pool) { return bytes[pool] == 0; });
  pools.resize(std::min<std::size_t>(pools.size(), tuning::kOrderMostPools));
  return pools;
}

}  // namespace

// Sizes whose padding is more than `padding` are a byte short of a unit. So a load of whole units rules out both a
// lower multiple of the unit and such a buffer at the top.
Bytes PoolLoads::View::bound() const {
  if (!proves) return 0;
  return reserved + std::max(least, search ? search->bound() : 0) / unit * unit - padding;
}

PoolLoads::PoolLoads(const Problem& problem, std::span<const std::size_t> given, const Objective& objective,
                     Budget& budget)
    : problem_(problem),
      given_(given),
      limit_(budget.options().capacity),
      minimizes_peak_(has_peak_term(objective)),
      is_flexible_(problem.has_flexible_buffers()),
      overflow_(is_flexible_ ? find_overflow() : Overflow()),
      random_(budget.options().seed) {
  add_views(problem.pool_count() == 1 ? 0 : kAllPools);
  if (problem.pool_count() > 1) {
    for (const PoolIndex pool : fullest_pools(problem)) {
      if (!budget.interrupted()) add_views(pool);
    }
  }
  lasting_views_ = views_.size();
  for (const View& view : views_) budget.spend("lowering", kPassesPerModel * view.model.graph.pass());
}

PoolLoads::Overflow PoolLoads::find_overflow() const {
  std::vector<bool> is_preferred(problem_.pool_count());
  Overflow overflow{.cost = kMaxTotalBytes};
  for (std::size_t buffer = 0; buffer < problem_.buffers(); ++buffer) {
    is_preferred[problem_.pools_of(buffer)[0]] = true;
    const Cost cost = problem_.spill_cost_of(buffer);
    const Bytes size = problem_.size[buffer];
    if (Wide{cost} * overflow.bytes < Wide{overflow.cost} * size) overflow = {.cost = cost, .bytes = size};
  }
  for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
    const Bytes room = is_preferred[pool] ? problem_.capacity_of(pool, limit_).value_or(kMaxTotalBytes)
                                          : reserved_bytes(problem_.pool(pool));
    overflow.room = std::min(overflow.room + std::clamp<Bytes>(room, 0, kMaxTotalBytes), kMaxTotalBytes);
  }
  return overflow;
}

void PoolLoads::add_views(PoolIndex pool) {
  View& proving = add_view(pool, Counting::kAtLeast);
  proving.guides = !proving.model.leaves_out;
  if (!proving.guides) add_view(pool, Counting::kInFull).guides = true;
}

PoolLoads::View& PoolLoads::add_view(PoolIndex pool, Counting counting, std::optional<Bytes> padding) {
  View& view = views_.emplace_back();
  view.pool = pool;
  view.proves = counting == Counting::kAtLeast;
  std::vector<Bytes> sizes = problem_.size;
  bool leaves_out = false;
  if (pool == kAllPools) {
    for (const Pool& each : problem_.pools) view.reserved += reserved_bytes(each);
  } else {
    for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
      const std::span<const PoolIndex> allowed = problem_.pools_of(buffer);
      const bool may_leave = allowed[0] == pool && allowed.size() > 1 && view.proves;
      if (allowed[0] != pool || may_leave) sizes[buffer] = 0;
      leaves_out |= may_leave;
    }
    view.reserved = reserved_bytes(problem_.pool(pool));
    view.unit = unit_of(problem_, problem_.pool(pool), sizes);
  }
  for (Bytes& size : sizes) {
    const Bytes own_padding = round_up(size, view.unit) - size;
    view.padding = padding.value_or(std::max(view.padding, own_padding));
    size += own_padding - (own_padding > view.padding ? 1 : 0);
  }
  view.model = load_model(problem_, given_, std::move(sizes), counting, view.unit);
  view.model.leaves_out |= leaves_out;
  view.least = std::max(least_first_load(view.model), heaviest_step(view.model.graph));
  return view;
}

void PoolLoads::question_padding(Bytes peak, Budget& budget) {
  const View& whole = views_.front();
  if (problem_.pool_count() > 1 || peak <= total_bound() || peak > whole.bound() + whole.padding) return;
  const Bytes padding = whole.bound() + whole.padding - peak;
  if (views_.size() > lasting_views_) {
    if (views_.back().padding == padding) return;
    views_.pop_back();
  }
  budget.spend("lowering", kPassesPerModel * add_view(0, Counting::kAtLeast, padding).model.graph.pass());
}

// The load that the capacities allow, if all have one.
std::optional<Bytes> PoolLoads::room_of(const View& view) const {
  Bytes room = 0;
  for (PoolIndex pool = 0; pool < problem_.pool_count(); ++pool) {
    if (view.pool != kAllPools && view.pool != pool) continue;
    const std::optional<Bytes> capacity = problem_.capacity_of(pool, limit_);
    if (!capacity) return std::nullopt;
    room = std::min(room + std::clamp<Bytes>(*capacity, 0, kMaxTotalBytes), kMaxTotalBytes);
  }
  return std::max<Bytes>(room - view.reserved, 0);
}

Bytes PoolLoads::enough_for(const View& view) const {
  const std::optional<Bytes> room = room_of(view);
  if (minimizes_peak_ && !(room && spills(view))) return 0;
  if (!room) return kSky;
  // A 64th of the room is left after one miss, then a 16th, a quarter, and all that can be.
  return misses_ == 0 ? *room : *room - (*room >> 2 * (kMostMisses - misses_));
}

bool PoolLoads::is_open(const View& view) const {
  return view.search ? !view.search->is_settled(enough_for(view)) : enough_for(view) != kSky;
}

bool PoolLoads::is_settled() const {
  return std::ranges::none_of(views_, [&](const View& view) { return is_open(view); });
}

void PoolLoads::run(Ticks effort, Budget& budget) {
  auto open = std::ranges::count_if(views_, [&](const View& view) { return is_open(view); });
  effort /= std::max<std::ptrdiff_t>(open, 1);
  for (View& view : views_) {
    if (!is_open(view) || budget.exhausted()) continue;
    if (!view.search) {
      view.suggested = std::ranges::max(profile_of(view.model.graph, numbered_order(view.model.graph.size())).load);
      view.search.emplace(view.model.graph, budget);
    }
    Budget share = budget.share(static_cast<int>(open--));
    view.search->run(enough_for(view), std::max<Ticks>(effort, 1), share);
  }
}

std::vector<Order> PoolLoads::suggest(Ticks effort, Budget& budget) {
  std::vector<Order> orders;
  for (View& view : views_) {
    if (!view.search || view.search->peak() >= view.suggested) continue;
    view.suggested = view.search->peak();
    orders.push_back(near_given(view.search->order(), effort, budget));
  }
  return orders;
}

Order PoolLoads::near_given(Order order, Ticks effort, Budget& budget) const {
  if (minimizes_peak_) return order;
  std::vector<Aim> aims;
  for (const View& view : views_) {
    const Bytes enough = enough_for(view);
    if (!view.guides || enough == kSky) continue;
    if (std::ranges::max(profile_of(view.model.graph, order).load) > enough) return order;
    aims.push_back({&view.model.graph, enough});
  }
  if (aims.empty()) return order;
  Budget share = budget.share(2, effort);
  Walk walk = towards_numbered(aims, std::move(order), share.left(), share.scheduler().interrupt());
  share.spend("order-restoring", walk.ticks);
  static_cast<void>(share.interrupted());
  return std::move(walk.order);
}

// The searches' own orders have the lowest loads. Walks from the best plan's order also reach those that fusion rules
// out, and those that suit all pools at once.
Order PoolLoads::variant(const Order& from, Bytes most, Ticks effort, Budget& budget) {
  std::vector<View*> guides;
  for (View& view : views_) {
    if (view.guides && view.search && view.pool != kAllPools) guides.push_back(&view);
  }
  const auto top_of = [&](const View& view) {
    const Bytes reached = std::max(view.search->peak(), enough_for(view));
    return spills(view) ? room_of(view).value_or(reached) : reached;
  };
  if (!guides.empty() && ++variants_ % tuning::kOrderWalkEvery != 0) {
    View& view = *guides[random_.below(guides.size())];
    view.search->loosen(spills(view) ? std::optional(top_of(view)) : std::nullopt, effort, budget);
    return near_given(view.search->order(), effort, budget);
  }
  const bool is_alone = problem_.pool_count() == 1;
  const bool has_slack = is_alone || random_.below(2) == 0;
  std::vector<Aim> aims;
  for (const View* view : guides) {
    const Bytes ceiling = is_alone ? std::max(view->search->peak(), most - view->reserved) : kSky;
    aims.push_back({&view->model.graph, ceiling, top_of(*view), has_slack ? draw_slack(top_of(*view), random_) : 0});
  }
  if (aims.empty()) aims.push_back({&total_graph(), kSky, 0});
  Walk walk = flatten(aims, from, random_.next(), std::min(effort, budget.left()), budget.scheduler().interrupt());
  budget.spend("order-flattening", walk.ticks);
  return budget.interrupted() ? walk.order : near_given(std::move(walk.order), effort, budget);
}

Bytes PoolLoads::bound_of(PoolIndex pool) const {
  Bytes bound = 0;
  for (const View& view : views_) bound = std::max(bound, view.pool == pool ? view.bound() : 0);
  return bound;
}

Cost PoolLoads::spill_bound() const {
  const Wide cost = Wide{std::max<Bytes>(total_bound() - overflow_.room, 0)} * overflow_.cost;
  return static_cast<Cost>(std::min<Wide>((cost + overflow_.bytes - 1) / overflow_.bytes, kMaxTotalBytes));
}

Bytes PoolLoads::lowest_total() const {
  const View& guide = *std::ranges::find_if(views_, &View::guides);
  return guide.search ? guide.reserved + guide.search->peak() - guide.padding : 0;
}

Bytes PoolLoads::total_bound() const { return bound_of(views_.front().pool); }

}  // namespace snugfit::order

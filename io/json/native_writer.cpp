#include <algorithm>
#include <vector>

#include "io/json/json_fields.h"
#include "io/json/json_file_sink.h"
#include "io/json/json_labels.h"
#include "io/json/json_writer.h"
#include "io/json/native_format.h"
#include "io/problem_columns.h"
#include "io/stored_options.h"
#include "io/text/numbers.h"

namespace snugfit {
namespace {

class NativeWriter {
 public:
  NativeWriter(const Problem& problem, Sink& sink)
      : problem_(problem), labels_(problem), exclusive_(exclusive_flags(problem)), json_(sink) {}

  void write(const Options& options) {
    json_.tall_object([&] {
      json_.field("snugfit", kJsonVersion);
      list_if_any("pools", problem_.pools, [this](const Pool& pool) { json_.object([&] { write_pool(pool); }); });
      json_.key("buffers").tall_list([this] {
        for (std::size_t buffer = 0; buffer < problem_.buffers(); ++buffer) json_.object([&] { write_buffer(buffer); });
      });
      write_graph();
      write_relations();
      if (!problem_.objective.empty()) {
        json_.key("objective").list(problem_.objective, [this](Term term) { json_.value(name_of(term)); });
      }
      if (count_set_options(options) > 0) json_.key("options").object([&] { write_options(options); });
    });
    json_.finish();
  }

 private:
  void list_if_any(std::string_view key, const auto& entries, const auto& write_entry) {
    if (!entries.empty()) json_.key(key).tall_list(entries, write_entry);
  }

  void field_unless(std::string_view key, std::int64_t value, std::int64_t unused) {
    if (value != unused) json_.field(key, value);
  }

  void write_pool(const Pool& pool) {
    json_.field("name", labels_.pool(static_cast<PoolIndex>(&pool - problem_.pools.data())));
    if (pool.capacity) json_.field("capacity", *pool.capacity);
    field_unless("base", pool.base, 0);
    field_unless("alignment", pool.alignment, 1);
    if (!pool.reserved.empty()) {
      json_.key("reserved").list(pool.reserved, [this](ByteRange range) { json_.tuple(range.begin, range.end); });
    }
    if (!pool.banks) return;
    json_.key("banks").object([&] {
      json_.field("size", pool.banks->size);
      json_.field("count", pool.banks->count);
    });
  }

  void write_buffer(std::size_t buffer) {
    json_.field("id", labels_.buffer(buffer));
    if (problem_.has_clocks()) {
      write_clocks(buffer);
    } else if (problem_.has_graph()) {
      write_gaps(gaps_of(problem_, buffer));
    } else {
      write_times(buffer);
    }
    json_.field("size", problem_.size[buffer]);
    field_unless("alignment", problem_.alignment_of(buffer), 1);
    if (problem_.pools.size() > 1) {
      const auto allowed = problem_.pools_of(buffer);
      const auto write_name = [this](PoolIndex pool) { json_.value(labels_.pool(pool)); };
      json_.key("pool");
      allowed.size() == 1 ? write_name(allowed[0]) : json_.list(allowed, write_name);
    }
    field_unless("pin", problem_.pin_of(buffer), kNoOffset);
    field_unless("hint", problem_.hint_of(buffer), kNoOffset);
    if (problem_.pools.size() > 1 && !problem_.hint_pool.empty() && problem_.hint_pool[buffer] != -1) {
      json_.field("hint_pool", labels_.pool(problem_.hint_pool[buffer]));
    }
    if (!problem_.spill_cost.empty()) field_unless("spill_cost", problem_.spill_cost[buffer], -1);
    if (exclusive_[buffer]) json_.field("exclusive", true);
  }

  void write_clocks(std::size_t buffer) {
    json_.key("clocks").object([&] {
      json_.key("lower").values(problem_.clocks.lower_of(buffer));
      json_.key("upper").values(problem_.clocks.upper_of(buffer));
    });
  }

  // Gaps go into `live` only if they would be read back from there unchanged.
  void write_times(std::size_t buffer) {
    const std::span<const Gap> gaps = gaps_of(problem_, buffer);
    const auto is_plain = [](const Gap& gap) { return gap.high == 0 && gap.lower < gap.upper; };
    if (!gaps.empty() && std::ranges::all_of(gaps, is_plain)) {
      if (const std::vector<Interval> live = live_intervals(problem_, buffer); live.size() == gaps.size() + 1) {
        json_.key("live").list(live, [this](Interval span) { json_.tuple(span.lower, span.upper); });
        return;
      }
    }
    json_.key("live").tuple(problem_.lower[buffer], problem_.upper[buffer]);
    write_gaps(gaps);
  }

  void write_gaps(std::span<const Gap> gaps) {
    if (gaps.empty()) return;
    json_.key("gaps").list(gaps, [this](const Gap& gap) {
      json_.object([&] {
        json_.key("during").tuple(gap.lower, gap.upper);
        if (gap.high != 0) json_.key("holds").tuple(gap.low, gap.high);
      });
    });
  }

  void write_ids(const std::vector<std::size_t>& buffers) {
    json_.list(buffers, [this](std::size_t buffer) { json_.value(labels_.buffer(buffer)); });
  }

  void write_sharing(const MayShare& pair) {
    json_.list([&] {
      json_.value(labels_.buffer(pair.buffer));
      json_.value(labels_.buffer(pair.other));
      if (pair.distance != MayShare::kSameOffset) json_.value(pair.distance);
    });
  }

  void write_operator(const Operator& step) {
    json_.field("id", labels_.step(&step - problem_.graph.operators.data()));
    json_.key("reads");
    write_ids(step.reads);
    json_.key("writes");
    write_ids(step.writes);
    if (!step.in_place.empty()) {
      json_.key("in_place").list(step.in_place, [this](const MayShare& pair) { write_sharing(pair); });
    }
    if (!step.after.empty()) {
      json_.key("after").list(step.after, [this](std::size_t earlier) { json_.value(labels_.step(earlier)); });
    }
    field_unless("stream", step.stream, 0);
  }

  void write_graph() {
    const Graph& graph = problem_.graph;
    list_if_any("operators", graph.operators,
                [this](const Operator& step) { json_.object([&] { write_operator(step); }); });
    if (graph.outputs.empty()) return;
    json_.key("outputs");
    write_ids(graph.outputs);
  }

  void write_relations() {
    const auto write_names = [this](const auto& pair) {
      json_.value(labels_.buffer(pair.first));
      json_.value(labels_.buffer(pair.second));
    };
    const auto write_pair = [&](BufferPair pair) { json_.list([&] { write_names(pair); }); };
    list_if_any("aliases", problem_.aliases, [this](const Alias& alias) {
      json_.object([&] {
        json_.field("buffer", labels_.buffer(alias.buffer));
        json_.field("base", labels_.buffer(alias.base));
        field_unless("displacement", alias.displacement, 0);
      });
    });
    list_if_any("separations", problem_.separations, write_pair);
    list_if_any("exclusions", problem_.exclusions, write_pair);
    list_if_any("penalties", problem_.penalties, [&](const Penalty& penalty) {
      json_.list([&] {
        write_names(penalty);
        json_.value(penalty.cost);
      });
    });
    list_if_any("may_share", problem_.may_share, [this](const MayShare& pair) { write_sharing(pair); });
    list_if_any("branches", problem_.branches, [this](const Branch& branch) {
      json_.list(branch, [this](const std::vector<std::size_t>& arm) { write_ids(arm); });
    });
  }

  // The limits are brought into the range that the reader takes.
  void write_options(Options options) {
    if (auto& limit = options.time_limit) limit = std::clamp(*limit, {}, kLongestDuration);
    if (auto& limit = options.work_limit) limit = std::max<std::int64_t>(*limit, 0);
    for_each_set_option(options, [this](const char* name, const auto& value) { json_.field(name, value); });
  }

  const Problem& problem_;
  JsonLabels labels_;
  std::vector<bool> exclusive_;
  JsonWriter json_;
};

}  // namespace

void write_native_problem(const Problem& problem, const Options& options, Sink& sink) {
  JsonFileSink limited(sink);
  NativeWriter(problem, limited).write(options);
}

}  // namespace snugfit

// What makes a graph malformed.

#include <algorithm>

#include "core/check/checker_order.h"
#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "core/graph/lifetimes.h"

namespace snugfit {
namespace {

using std::to_string;

void validate_size(const Problem& problem) {
  const Graph& graph = problem.graph;
  if (graph.operators.size() > kMaxBuffers) throw InvalidProblem("more than " + to_string(kMaxBuffers) + " operators");
  std::size_t links = 0;
  for (const Operator& op : graph.operators) links += op.reads.size() + op.after.size() + op.in_place.size();
  if (links > kMaxPairs) {
    throw InvalidProblem("more than " + to_string(kMaxPairs) + " entries in the operators' reads, after and in_place");
  }
}

class OperatorValidator {
 public:
  explicit OperatorValidator(const Problem& problem)
      : problem_(problem), reader_(problem.buffers(), kNoOperator), writer_(reader_) {}

  void validate(std::size_t index) {
    index_ = index;
    const Operator& op = problem_.graph.operators[index];
    for (const std::size_t buffer : op.reads) reader_[existing(buffer, "reads")] = index;
    for (const std::size_t buffer : op.writes) writer_[existing(buffer, "writes")] = index;
    for (const std::size_t other : op.after) {
      if (other >= problem_.graph.operators.size()) {
        reject("is after operator " + to_string(other) + ", which does not exist");
      }
    }
    if (op.stream < 0) reject("has the negative stream " + to_string(op.stream));
    for (const MayShare& entry : op.in_place) validate_in_place(entry);
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const {
    throw InvalidProblem("operator " + quoted_operator(problem_.graph, index_) + " " + cause);
  }

  [[nodiscard]] std::size_t existing(std::size_t buffer, const char* verb) const {
    if (buffer >= problem_.buffers()) reject(verb + (" buffer " + to_string(buffer)) + ", which does not exist");
    return buffer;
  }

  void validate_in_place(const MayShare& entry) const {
    const std::size_t output = existing(entry.buffer, "has an in_place entry for");
    const std::size_t input = existing(entry.other, "has an in_place entry for");
    const auto reject_entry = [&](const std::string& cause) {
      reject("has the in_place entry [" + problem_.quoted_name_of(output) + ", " + problem_.quoted_name_of(input) +
             "], " + cause);
    };
    if (writer_[output] != index_) {
      reject_entry("but does not write " + problem_.quoted_name_of(output) + " (the output comes first)");
    }
    if (reader_[input] != index_) reject_entry("but does not read " + problem_.quoted_name_of(input));
    if (entry.distance < MayShare::kSameOffset)
      reject_entry("whose distance " + to_string(entry.distance) + " is negative");
    if (entry.distance > kMaxTotalBytes) reject_entry("whose distance is more than " + to_string(kMaxTotalBytes));
  }

  const Problem& problem_;
  std::vector<std::size_t> reader_;  // by buffer: the last that was validated
  std::vector<std::size_t> writer_;
  std::size_t index_ = 0;
};

void validate_gaps(const Problem& problem, std::size_t streams) {
  const std::string counted = "gaps are counted in positions of the listed order, ";
  if (streams > 1) throw InvalidProblem(problem.gaps[0].buffer, counted + "so they need a single stream");
  if (const auto fault = checking::order_fault(problem, {})) throw InvalidProblem(counted + "in which " + *fault);
  const Clocks times = lifetimes_in_sequence(problem, listed_order(problem.graph)).buffers;
  for (const Gap& gap : problem.gaps) {
    if (gap.lower >= times.lower[gap.buffer] && gap.upper <= times.upper[gap.buffer]) continue;
    throw InvalidProblem(gap.buffer, "gap " + to_string(gap.lower) + "-" + to_string(gap.upper) +
                                         " is outside the lifetime " + to_string(times.lower[gap.buffer]) + "-" +
                                         to_string(times.upper[gap.buffer]) + " that the operators give");
  }
}

}  // namespace

void validate_graph(const Problem& problem) {
  const Graph& graph = problem.graph;
  if (!problem.has_graph()) {
    if (!graph.outputs.empty()) throw InvalidProblem("the problem has outputs, but no operators");
    return;
  }
  validate_size(problem);
  OperatorValidator validator(problem);
  for (std::size_t index = 0; index < graph.operators.size(); ++index) validator.validate(index);
  for (const std::size_t buffer : graph.outputs) {
    if (buffer >= problem.buffers()) throw InvalidProblem("output buffer " + to_string(buffer) + " does not exist");
  }
  const std::size_t streams = streams_of(graph).size();
  if (streams > kMaxStreams) throw InvalidProblem("the operators use more than " + to_string(kMaxStreams) + " streams");
  static_cast<void>(runnable_order(problem));
  if (!problem.gaps.empty()) validate_gaps(problem, streams);
}

}  // namespace snugfit

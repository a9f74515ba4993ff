#include "tools/generate/dataflow.h"

#include <algorithm>
#include <string>
#include <utility>

namespace snugfit {
namespace {

constexpr Bytes kElement = 4;
constexpr std::int64_t kPathStreams = 4;

struct Tensor {
  std::size_t buffer = 0;
  Bytes pixels = 0;
  Bytes channels = 0;
};
using Tensors = std::vector<Tensor>;

// Hourglasses, one after another. Each goes down through some resolutions and up again, with a skip across each. At
// every resolution it has a few cells. Operators after the last one that is wanted are forgotten.
class Network {
 public:
  Network(std::size_t wanted, bool streams, Random& random) : wanted_(wanted), streams_(streams), random_(random) {}

  Problem build() {
    Tensor x = add("Input", {}, 128 * 128, 3);
    for (int glass = 0; problem_.buffers() < wanted_; ++glass) {
      glass_ = "net" + std::to_string(glass);
      cells_ = 0;
      module_ = glass_;
      x = convolve(x, 8 * (2 + random_.below(3)));
      x = hourglass(x, 2 + random_.below(3));
    }
    std::vector<bool> read(wanted_);
    for (const Operator& step : problem_.graph.operators) {
      for (const std::size_t buffer : step.reads) read[buffer] = true;
    }
    for (std::size_t buffer = 0; buffer < wanted_; ++buffer) {
      if (!read[buffer]) problem_.graph.outputs.push_back(buffer);
    }
    return std::move(problem_);
  }

 private:
  Tensor add(const char* kind, const Tensors& inputs, Bytes pixels, Bytes channels, bool in_place = false) {
    const Tensor made{problem_.buffers(), pixels, channels};
    if (made.buffer == wanted_) return made;
    Operator step{.name = module_ + "/" + kind + "#" + std::to_string(made.buffer), .writes = {made.buffer}};
    step.stream = streams_ ? path_ % kPathStreams : 0;
    for (const Tensor& input : inputs) {
      if (std::ranges::count(step.reads, input.buffer) > 0) continue;
      step.reads.push_back(input.buffer);
      if (in_place) step.in_place.push_back({made.buffer, input.buffer});
    }
    problem_.graph.operators.push_back(std::move(step));
    problem_.size.push_back(kElement * pixels * channels);
    return made;
  }

  Tensor elementwise(const char* kind, const Tensors& inputs) {
    return add(kind, inputs, inputs[0].pixels, inputs[0].channels, true);
  }
  Tensor convolve(const Tensor& x, Bytes channels) { return add("Conv", {x}, x.pixels, channels); }
  Tensor activated(const Tensor& x, Bytes channels) { return elementwise("Relu", {convolve(x, channels)}); }
  Tensor separable(const Tensor& x) { return convolve(activated(x, x.channels * (1 + random_.below(3))), x.channels); }

  // Brings the paths of a cell together again.
  Tensor merge(const Tensors& paths, Bytes channels) {
    path_ = 0;
    Bytes all = 0;
    for (const Tensor& path : paths) all += path.channels;
    return convolve(add("Concat", paths, paths[0].pixels, all), channels);
  }

  Tensor hourglass(Tensor x, int depth) {
    const Tensor skip = x = cells(x);
    if (depth == 0) return x;
    module_ = glass_;
    x = hourglass(add("Conv", {x}, x.pixels / 4, x.channels * (2 + random_.below(2))), depth - 1);
    module_ = glass_;
    return cells(merge({add("Resize", {convolve(x, skip.channels)}, skip.pixels, skip.channels), skip}, skip.channels));
  }

  Tensor cells(Tensor x) {
    Tensor before = x;
    for (int count = 1 + random_.below(3); count > 0; --count) {
      module_ = glass_ + ".cell" + std::to_string(cells_++);
      const int kind = random_.below(4);
      const Tensor y = kind == 0 ? residual(x) : kind == 1 ? inception(x) : kind == 2 ? searched(before, x) : wired(x);
      before = std::exchange(x, y);
    }
    return x;
  }

  Tensor residual(const Tensor& x) { return elementwise("Relu", {elementwise("Add", {separable(x), x})}); }

  Tensor inception(const Tensor& x) {
    Tensors paths(3 + random_.below(3), x);
    for (Tensor& path : paths) {
      for (int layers = random_.below(3); layers > 0; --layers)
        path = activated(path, x.channels * (1 + random_.below(8)) / 2);
      path = activated(path, x.channels / 2);
      ++path_;
    }
    return merge(paths, x.channels);
  }

  // As architecture searches find them: each sum takes two earlier results, and those that no sum takes are joined.
  Tensor searched(const Tensor& before, const Tensor& x) {
    Tensors results{convolve(before, x.channels), convolve(x, x.channels)};
    Tensors unused = results;
    for (int sums = 0; sums < 5; ++sums) {
      Tensors terms;
      for (int term = 0; term < 2; ++term, ++path_) {
        const Tensor from = take(results, results.size(), unused);
        terms.push_back(random_.below(3) == 0 ? add("Pool", {from}, x.pixels, x.channels) : separable(from));
      }
      unused.push_back(results.emplace_back(elementwise("Add", terms)));
    }
    return merge(unused, x.channels);
  }

  // Randomly wired: each node adds up a few of the latest results.
  Tensor wired(const Tensor& x) {
    Tensors results{x};
    Tensors unused;
    for (int nodes = 6 + random_.below(11); nodes > 0; --nodes, ++path_) {
      Tensors terms(1 + random_.below(3));
      for (Tensor& term : terms) term = take(results, 8, unused);
      unused.push_back(results.emplace_back(separable(terms.size() == 1 ? terms[0] : elementwise("Sum", terms))));
    }
    return merge(unused, x.channels);
  }

  Tensor take(const Tensors& results, std::size_t latest, Tensors& unused) {
    const Tensor taken = results[results.size() - 1 - random_.below(std::min(latest, results.size()))];
    std::erase_if(unused, [&](const Tensor& tensor) { return tensor.buffer == taken.buffer; });
    return taken;
  }

  std::size_t wanted_;
  bool streams_;
  Random& random_;
  Problem problem_;
  std::string glass_;
  std::string module_ = "stem";
  int cells_ = 0;
  std::int64_t path_ = 0;
};

}  // namespace

Problem dataflow(std::size_t operators, bool streams, Random& random) {
  return Network(operators, streams, random).build();
}

}  // namespace snugfit

#include "tools/generate/transformer.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace snugfit {
namespace {

constexpr Bytes kHalf = 2;  // bytes in an element
constexpr Bytes kSingle = 4;
constexpr std::size_t kNoTensor = -1;

using TensorIds = std::vector<std::size_t>;

// Turns operations into lifetimes, and forgets the tensors after the last one that is wanted.
class Schedule {
 public:
  explicit Schedule(std::size_t wanted) : wanted_(wanted) {}

  [[nodiscard]] bool full() const { return made_ >= wanted_; }
  Problem finish() { return std::move(problem_); }

  // Adds a result to the operation that is running.
  std::size_t write(const std::string& name, Bytes size) {
    if (!full()) {
      problem_.names.push_back(name);
      problem_.lower.push_back(now_);
      problem_.upper.push_back(now_ + 1);
      problem_.size.push_back(size);
    }
    return made_++;
  }

  // Starts the next operation.
  void read(const TensorIds& inputs) {
    if (full()) return;
    now_ += made_ == 0 ? 0 : 1;
    for (const std::size_t input : inputs) {
      if (input != kNoTensor) problem_.upper[input] = now_ + 1;
    }
  }

 private:
  Problem problem_;
  std::size_t wanted_;
  std::size_t made_ = 0;
  Time now_ = 0;
};

struct Model {
  Model(std::size_t buffers, std::size_t buffers_per_layer, Random& random)
      : heads(4 * (2 + random.below(7))),
        width(64 * heads),
        hidden((width * (8 + random.below(5)) / 3 + 63) / 64 * 64),
        vocabulary(8000 + random.below(24000)),
        layers(std::clamp<std::size_t>(buffers / buffers_per_layer, 1, 48)) {}

  Bytes heads, width, hidden, vocabulary;
  std::size_t layers;
};

struct Operation {
  std::string name;
  Bytes size;
  TensorIds inputs;
  Bytes weights;      // elements
  bool keeps_inputs;  // for its gradient
};

// One run through the model, which remembers its operations in order to differentiate them.
class Pass {
 public:
  Pass(Schedule& schedule, const Model& model, Random& random, std::string prefix)
      : schedule_(schedule), model_(model), random_(random), prefix_(std::move(prefix)) {}

  // Each of `tokens` attends to `context` others. `cache` has each layer's keys and values, or is empty.
  void forward(Bytes tokens, Bytes context, std::span<std::size_t> cache) {
    const Bytes width = model_.width;
    const Bytes row = kHalf * tokens * width;
    const Bytes wide_row = kHalf * tokens * model_.hidden;
    const Bytes attention = model_.heads * tokens * context;
    std::size_t x = run({"embedding", row, {}, model_.vocabulary * width, false});
    for (std::size_t layer = 0; layer < model_.layers; ++layer) {
      const std::string at = "layer" + std::to_string(layer) + ".";
      const std::size_t norm = run({at + "norm1", row, {x}, width, true});
      const std::size_t query = run({at + "query", row, {norm}, width * width, true});
      std::size_t keys = run({at + "key_value", 2 * row, {norm}, 2 * width * width, true});
      if (!cache.empty()) {
        schedule_.read({cache[layer], tensors_[keys]});
        cache[layer] = tensors_[keys] = schedule_.write(prefix_ + at + "cache", 2 * kHalf * context * width);
      }
      const std::size_t scores = run({at + "scores", kSingle * attention, {query, keys}, 0, true});
      const std::size_t softmax = run({at + "softmax", kHalf * attention, {scores}, 0, false});
      const std::size_t mixed = run({at + "context", row, {softmax, keys}, 0, true});
      const std::size_t output = run({at + "output", row, {mixed}, width * width, true});
      x = run({at + "residual1", row, {x, output}, 0, false});
      const std::size_t norm2 = run({at + "norm2", row, {x}, width, true});
      const std::size_t up = run({at + "up", wide_row, {norm2}, width * model_.hidden, true});
      const std::size_t active = run({at + "gelu", wide_row, {up}, 0, true});
      const std::size_t down = run({at + "down", row, {active}, width * model_.hidden, true});
      x = run({at + "residual2", row, {x, down}, 0, false});
    }
    run({"logits", kHalf * (cache.empty() ? tokens : 1) * model_.vocabulary, {x}, model_.vocabulary * width, true});
  }

  // The gradients of the weights stay until the update at the end.
  void backward() {
    TensorIds gradients(tape_.size(), kNoTensor);
    TensorIds weight_gradients;
    gradients.back() = tensors_.back();
    for (std::size_t at = tape_.size(); at-- > 0;) {
      const Operation& operation = tape_[at];
      TensorIds needed{gradients[at]};
      for (const std::size_t input : operation.inputs) {
        needed.push_back(gradients[input]);
        if (operation.keeps_inputs) needed.push_back(tensors_[input]);
      }
      schedule_.read(needed);
      for (const std::size_t input : operation.inputs) {
        if (gradients[input] != kNoTensor) continue;  // it accumulates in place
        gradients[input] = schedule_.write(prefix_ + tape_[input].name + ".grad", tape_[input].size);
      }
      if (operation.weights == 0) continue;
      weight_gradients.push_back(schedule_.write(prefix_ + operation.name + ".weight_grad", kHalf * operation.weights));
    }
    for (const std::size_t gradient : weight_gradients) schedule_.read({gradient});
  }

 private:
  // Inputs and the result are places on the tape. Some matrix products need scratch memory.
  std::size_t run(Operation operation) {
    TensorIds inputs;
    for (const std::size_t input : operation.inputs) inputs.push_back(tensors_[input]);
    schedule_.read(inputs);
    tensors_.push_back(schedule_.write(prefix_ + operation.name, operation.size));
    if (operation.weights > model_.width && random_.below(3) == 0) {
      schedule_.write(prefix_ + operation.name + ".scratch", 256 * (1 + random_.below(1 + operation.size / 256)));
    }
    tape_.push_back(std::move(operation));
    return tape_.size() - 1;
  }

  Schedule& schedule_;
  const Model& model_;
  Random& random_;
  std::string prefix_;
  std::vector<Operation> tape_;
  TensorIds tensors_;  // the result of each operation on the tape
};

}  // namespace

Problem transformer_training(std::size_t buffers, Random& random) {
  const Model model(buffers, 38, random);
  Schedule schedule(buffers);
  for (std::size_t step = 0; !schedule.full(); ++step) {
    const Bytes length = 16 * (8 + random.below(25));
    Pass pass(schedule, model, random, "step" + std::to_string(step) + ".");
    pass.forward(length * (4 + random.below(5)), length, {});
    pass.backward();
  }
  return schedule.finish();
}

Problem transformer_inference(std::size_t buffers, Random& random) {
  struct Conversation {
    Bytes length = 0;
    int steps_left = 0;
    TensorIds cache;
  };
  const Model model(buffers, 400, random);
  Schedule schedule(buffers);
  std::array<Conversation, 4> conversations;
  for (std::size_t step = 0; !schedule.full(); ++step) {
    Conversation& conversation = conversations[random.below(conversations.size())];
    Bytes tokens = 1;
    if (conversation.steps_left == 0) {
      tokens = 16 + random.below(240);
      conversation = {0, 2 + random.below(14), TensorIds(model.layers, kNoTensor)};
    }
    conversation.length += tokens;
    --conversation.steps_left;
    Pass(schedule, model, random, "step" + std::to_string(step) + ".")
        .forward(tokens, conversation.length, conversation.cache);
  }
  return schedule.finish();
}

}  // namespace snugfit

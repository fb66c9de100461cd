#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/detail/graph/sequence.hpp"

namespace weft::inline v1::detail {

/// Makes one sized layer of several, which is one operator at the shapes that allow it. See sequence.hpp.
class GuardedFusion {
 public:
  /// Gives the operator for a sequence at its current shapes, if there is one.
  using Choose = std::function<std::optional<Operation>(const SequenceParams&)>;

  /// The members are the `layers` that lead to `last`. `operands` are what the operator reads. Whatever else
  /// the members read from outside follows those.
  GuardedFusion(Rewriter& rewriter, std::span<const LayerId> layers, LayerId last,
                std::vector<Value> operands)
      : rewriter_(rewriter), inputs_(std::move(operands)) {
    collect(layers, last);
    std::vector<Value> tensors = inputs_;
    for (const LayerId id : members_) {
      const Layer& layer = rewriter.layer(id);
      SequenceParams::Member member{.operation = *layer.operation,
                                    .first_output = static_cast<int>(tensors.size()),
                                    .output_count = static_cast<int>(layer.outputs.size()),
                                    .size_count = static_cast<int>(layer.inputs.size()) - layer.first_size()};
      for (const Value input : operands_of(layer))
        member.inputs.push_back(
            static_cast<int>(std::find(tensors.begin(), tensors.end(), input) - tensors.begin()));
      for (int slot = 0; slot < member.output_count; ++slot) tensors.push_back({id, slot});
      sizes_.insert(sizes_.end(), layer.inputs.begin() + layer.first_size(), layer.inputs.end());
      example_.members.push_back(std::move(member));
    }
    for (const Value tensor : tensors) example_.tensors.push_back(rewriter.graph().info(tensor));
  }

  /// A layer's position among the members.
  int member(LayerId id) const {
    return static_cast<int>(std::find(members_.begin(), members_.end(), id) - members_.begin());
  }

  /// The operator at the example shapes, if the layers can become it.
  std::optional<Operation> propose(const Choose& choose) const {
    const auto is_guessed = [&](LayerId id) { return rewriter_.layer(id).facts.is_guessed; };
    if (std::any_of(members_.begin(), members_.end(), is_guessed)) return std::nullopt;
    const std::optional<Operation> operation = choose(example_);
    if (!operation) return std::nullopt;
    const Layer candidate{.operation = operation, .inputs = inputs_, .outputs = {example_.tensors.back()}};
    return rewriter_.stays_with(signature_of(rewriter_.graph(), candidate), anchors()) ? operation
                                                                                       : std::nullopt;
  }

  /// Returns whether the layers were fused.
  bool apply(const Choose& choose) {
    std::optional<Operation> operation = propose(choose);
    if (!operation) return false;
    const auto resolve = [example = example_, choose](const Sizes& sizes) -> Operation {
      const SequenceParams sequence = example.at(sizes);
      const std::optional<Operation> fused = choose(sequence);
      return fused ? *fused : sequence;
    };
    Validator::sizing(*operation) =
        std::make_shared<const Sizing>(Sizing{static_cast<int>(sizes_.size()), resolve});
    std::vector<Value> inputs = inputs_;
    inputs.insert(inputs.end(), sizes_.begin(), sizes_.end());
    return rewriter_.rewrite(members_.back(), *operation, inputs, anchors());
  }

 private:
  static std::span<const Value> operands_of(const Layer& layer) {
    return std::span(layer.inputs).first(layer.first_weight());
  }

  /// Lists each member after those that it reads.
  void collect(std::span<const LayerId> layers, LayerId id) {
    for (const Value input : operands_of(rewriter_.layer(id))) {
      if (std::count(inputs_.begin(), inputs_.end(), input) > 0) continue;
      if (std::count(layers.begin(), layers.end(), input.layer) == 0) {
        inputs_.push_back(input);
      } else if (member(input.layer) == std::ssize(members_)) {
        collect(layers, input.layer);
      }
    }
    members_.push_back(id);
  }

  /// The members that need a kernel.
  std::vector<LayerId> anchors() const {
    std::vector<LayerId> anchors = members_;
    std::erase_if(anchors, [&](LayerId id) { return is_reshape(rewriter_.layer(id)); });
    return anchors;
  }

  Rewriter& rewriter_;
  std::vector<LayerId> members_;
  std::vector<Value> inputs_;
  std::vector<Value> sizes_;
  SequenceParams example_;
};

}  // namespace weft::inline v1::detail

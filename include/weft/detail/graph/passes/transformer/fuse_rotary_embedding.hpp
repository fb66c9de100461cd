#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/transformer/guarded_fusion.hpp"
#include "weft/detail/graph/passes/transformer/matching.hpp"
#include "weft/detail/graph/passes/transformer/strided_view.hpp"
#include "weft/ops/add.hpp"
#include "weft/ops/concat.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/neg.hpp"
#include "weft/ops/rotary_embedding.hpp"
#include "weft/ops/sub.hpp"

namespace weft::inline v1::detail {

/// The parts that the members of a sequence play in a rotary embedding of its first input.
struct RotaryRoles {
  struct Half {
    int member = 0;
    int output = 0;
  };

  std::array<Half, 2> halves{};
  int concat = 0;
  bool per_element = false;

  /// The operator, if the halves are those of the last axis and the tables broadcast as it expects.
  std::optional<Operation> operator()(const SequenceParams& sequence) const {
    const Shape& input = sequence.tensors[0].shape;
    const Shape& table = sequence.tensors[1].shape;
    const int axis = sequence.members[concat].operation.get_if<ConcatParams>()->axis;
    const bool has_steps = table.rank() == 2 || table.rank() == 4 || (table.rank() == 3 && table[0] == 1);
    if (input.rank() != 4 || sequence.tensors.back().shape != input ||
        sequence.output_shape(concat) != input || !is_last_axis(axis, input) || !has_steps ||
        sequence.tensors[2].shape != table || table.back() * (per_element ? 1 : 2) != input.back())
      return std::nullopt;
    const Shape half_shape{input[0], input[1], input[2], input[3] / 2};
    for (Index start = 0; const auto [member, output] : halves) {
      StridedView found(input);
      found.follow(sequence, member, output);
      StridedCopy copy{.from_offset = std::exchange(start, half_shape.back())};
      copy.push_back({input.size(0, 3), input.back(), 0});
      copy.push_back({half_shape.back(), 1, 0});
      StridedView wanted(input);
      wanted.follow(copy);
      if (!found.is_valid() || found != wanted ||
          sequence.outputs(sequence.members[member])[output].shape != half_shape)
        return std::nullopt;
    }
    return RotaryEmbeddingParams{.per_element = per_element};
  }
};

/// Finds either spelling of the rotation of a tensor `x` whose halves are `a` and `b`:
///
///     x * cos + concat(-b, a) * sin
///     concat(a * cos - b * sin, b * cos + a * sin)
class RotaryMatch {
 public:
  RotaryMatch(Rewriter& rewriter, LayerId id) : rewriter_(rewriter), last_(id) {}

  bool fuse_sum() {
    const Layer& sum = rewriter_.layer(last_);
    if (!is_plain<AddParams>(sum)) return false;
    for (const int side : {0, 1}) {
      for (const int slot : {0, 1}) {
        const Layer* const product = take<MulParams>(sum.inputs[side]);
        const Layer* const concat = product ? take<ConcatParams>(product->inputs[slot]) : nullptr;
        const Layer* const negation = is_pair(concat) ? take<NegParams>(concat->inputs[0]) : nullptr;
        if (!negation || !find_input(concat->inputs[1], negation->inputs[0])) continue;
        const Value cosines = other_factor(sum.inputs[1 - side], input_);
        if (cosines) return fuse(product->inputs[slot].layer, cosines, product->inputs[1 - slot], true);
      }
    }
    return false;
  }

  bool fuse_concat() {
    const Layer& concat = rewriter_.layer(last_);
    if (!is_plain<ConcatParams>(concat) || !is_pair(&concat)) return false;
    const Layer* const first = take<SubParams>(concat.inputs[0]);
    const Layer* const second = take<AddParams>(concat.inputs[1]);
    const Layer* const left = first ? take<MulParams>(first->inputs[0]) : nullptr;
    const Layer* const right = first ? take<MulParams>(first->inputs[1]) : nullptr;
    if (!second || !left || !right) return false;
    for (const int choice : {0, 1, 2, 3}) {
      const Value a = left->inputs[choice % 2];
      const Value b = right->inputs[choice / 2];
      const Value cosines = left->inputs[1 - choice % 2];
      const Value sines = right->inputs[1 - choice / 2];
      for (const int side : {0, 1}) {
        if (other_factor(second->inputs[side], b) == cosines &&
            other_factor(second->inputs[1 - side], a) == sines && find_input(a, b) &&
            fuse(last_, cosines, sines, false))
          return true;
      }
    }
    return false;
  }

 private:
  static bool is_pair(const Layer* concat) { return concat != nullptr && concat->inputs.size() == 2; }

  /// Notes the layer that gives a value, if it is this operator and nothing else reads the value.
  template <class Params>
  const Layer* take(Value value) {
    if (!rewriter_.has_one_reader(value) || !is_plain<Params>(rewriter_.producer(value))) return nullptr;
    layers_.push_back(value.layer);
    return &rewriter_.producer(value);
  }

  /// What a product multiplies a factor by, or `Value{}`.
  Value other_factor(Value product, Value factor) {
    const Layer* const found = take<MulParams>(product);
    if (found && found->inputs[0] == factor) return found->inputs[1];
    return found && found->inputs[1] == factor ? found->inputs[0] : Value{};
  }

  /// Whether both are cut from one tensor.
  bool find_input(Value a, Value b) {
    const auto source = [&](Value half) {
      const Layer& cut = rewriter_.producer(half);
      return is_any_of<SliceParams, StridedSliceParams, SplitterParams>(cut) && !is_hosted(cut)
                 ? cut.inputs[0]
                 : Value{};
    };
    input_ = source(a);
    halves_ = {a, b};
    return input_ && input_ == source(b);
  }

  bool fuse(LayerId concat, Value cosines, Value sines, bool per_element) {
    std::vector<LayerId> layers = layers_;
    for (const Value half : halves_) {
      if (half == cosines || half == sines) return false;
      layers.push_back(half.layer);
    }
    GuardedFusion fusion(rewriter_, layers, last_, {input_, cosines, sines});
    const auto role_of = [&](Value half) { return RotaryRoles::Half{fusion.member(half.layer), half.slot}; };
    return fusion.apply(
        RotaryRoles{{role_of(halves_[0]), role_of(halves_[1])}, fusion.member(concat), per_element});
  }

  Rewriter& rewriter_;
  LayerId last_;
  std::vector<LayerId> layers_;
  Value input_;
  std::array<Value, 2> halves_;
};

inline void fuse_rotary_embedding(Rewriter& rewriter, LayerId id) {
  if (!is_float(rewriter.layer(id).outputs[0].type) || RotaryMatch(rewriter, id).fuse_sum()) return;
  RotaryMatch(rewriter, id).fuse_concat();
}

}  // namespace weft::inline v1::detail

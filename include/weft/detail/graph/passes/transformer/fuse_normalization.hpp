#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/transformer/statistics.hpp"
#include "weft/ops/div.hpp"
#include "weft/ops/layer_normalization.hpp"
#include "weft/ops/neg.hpp"
#include "weft/ops/rms_normalization.hpp"

namespace weft::inline v1::detail {

/// A sum of products of an input `x`, its mean `m` and the inverse `r` of its spread. Exporters multiply out
/// `(x - m) * r * scale + bias` in many ways, and all of them have the same terms.
class NormalizationTerms {
 public:
  /// The powers of x, m and r.
  using Powers = std::array<int, 3>;
  /// One value for each step along the normalised axis, or one for all.
  using Coefficient = std::vector<float>;

  static constexpr Powers one{};
  static constexpr Powers x{1, 0, 0};
  static constexpr Powers m{0, 1, 0};
  static constexpr Powers r{0, 0, 1};
  static constexpr Powers xr{1, 0, 1};
  static constexpr Powers mr{0, 1, 1};

  explicit NormalizationTerms(const Powers& powers, Coefficient coefficient = {1})
      : terms_{{powers, std::move(coefficient)}} {}

  std::size_t size() const { return terms_.size(); }

  /// Empty if there is no such term.
  Coefficient operator[](const Powers& powers) const {
    const auto found = terms_.find(powers);
    return found == terms_.end() ? Coefficient{} : found->second;
  }

  NormalizationTerms operator+(NormalizationTerms other) const {
    for (const auto& [powers, coefficient] : terms_) other.add(powers, coefficient);
    return other;
  }

  NormalizationTerms operator*(const NormalizationTerms& other) const {
    NormalizationTerms product;
    for (const auto& [ours, left] : terms_) {
      for (const auto& [theirs, right] : other.terms_)
        product.add({ours[0] + theirs[0], ours[1] + theirs[1], ours[2] + theirs[2]},
                    combined(left, right, std::multiplies{}));
    }
    return product;
  }

  NormalizationTerms operator-() const { return *this * NormalizationTerms(one, {-1}); }

  /// Only a power of `r` has one here.
  std::optional<NormalizationTerms> inverse() const {
    const Powers powers = terms_.begin()->first;
    if (size() > 1 || powers[0] != 0 || powers[1] != 0 || (*this)[powers] != Coefficient{1})
      return std::nullopt;
    return NormalizationTerms({0, 0, -powers[2]});
  }

 private:
  NormalizationTerms() = default;

  static Coefficient combined(const Coefficient& a, const Coefficient& b, const auto& combine) {
    Coefficient both(std::max(a.size(), b.size()));
    for (std::size_t at = 0; at < both.size(); ++at) both[at] = combine(a[at % a.size()], b[at % b.size()]);
    return both;
  }

  void add(const Powers& powers, const Coefficient& coefficient) {
    const auto [term, is_new] = terms_.try_emplace(powers, coefficient);
    if (!is_new) term->second = combined(term->second, coefficient, std::plus{});
  }

  std::map<Powers, Coefficient> terms_;
};

/// Works out whether a layer's result is a normalisation.
class NormalizationMatch {
  using Terms = NormalizationTerms;
  using Result = std::optional<Terms>;

 public:
  explicit NormalizationMatch(Rewriter& rewriter) : rewriter_(rewriter), statistics_(rewriter) {}

  void fuse(LayerId id) {
    if (!(find_normalization(rewriter_.layer(id)) || find_spread(rewriter_.layer(id), deepest)) ||
        !find_axis())
      return;
    const Result terms = read(rewriter_.layer(id), deepest);
    if (!terms) return;
    const Terms::Coefficient scale = (*terms)[Terms::xr];
    const Terms::Coefficient bias = (*terms)[Terms::one];
    const std::size_t expected = (spread_.centers ? 2 : 1) + (bias.empty() ? 0 : 1);
    if (scale.empty() || terms->size() != expected || (spread_.centers && (-*terms)[Terms::mr] != scale))
      return;

    Graph& graph = rewriter_.graph();
    const auto weight = [&](const Terms::Coefficient& values) {
      return values.empty() ? Value{} : graph.constant(Tensor<float>::from({values.size()}, values));
    };
    const std::vector<Value> inputs{spread_.of.input, weight(scale), weight(bias)};
    const bool trailing = spread_.of.axes.size() > 1;
    const Operation operation = spread_.centers
                                    ? Operation(LayerNormalizationParams{axis_, spread_.epsilon, trailing})
                                    : RmsNormalizationParams{axis_, spread_.epsilon, trailing};
    if (rewriter_.rewrite(id, operation, inputs, {id}) && depends_on_rank_) assume_rank();
    for (const Value unused : std::span(inputs).subspan(1)) rewriter_.erase_if_unread(unused.layer);
  }

 private:
  /// The most layers between the spread and the result.
  static constexpr int deepest = 5;

  static bool is_arithmetic(const Layer& layer) {
    return is_plain<AddParams>(layer) || is_plain<SubParams>(layer) || is_plain<MulParams>(layer) ||
           is_plain<DivParams>(layer) || is_plain<NegParams>(layer);
  }

  const Shape& input_shape() const { return rewriter_.graph().info(spread_.of.input).shape; }

  /// A normalisation that only this layer reads may take it in.
  bool find_normalization(const Layer& layer) {
    if (!is_arithmetic(layer)) return false;
    for (const Value input : layer.inputs) {
      const Layer& found = rewriter_.producer(input);
      if (!rewriter_.has_one_reader(input) || has_computed_weights(rewriter_.graph(), found)) continue;
      visit_params<LayerNormalizationParams, RmsNormalizationParams>(
          found, [&]<class Params>(const Params& params) {
            if (params.trailing && params.axis != -1) return;
            const auto [scale, bias, epsilon] =
                Definition<Params>::standardization(params, weight_views(rewriter_.graph(), found));
            if (scale.empty()) return;
            spread_ = {{found.inputs[0], {params.axis}}, Definition<Params>::centers, epsilon};
            const Terms deviation = spread_.centers ? Terms(Terms::x) + -Terms(Terms::m) : Terms(Terms::x);
            known_ = {input, deviation * Terms(Terms::r, scale) + Terms(Terms::one, bias)};
            steps_ = std::ssize(scale);
          });
    }
    return known_.has_value();
  }

  bool find_spread(const Layer& layer, int depth) {
    if (depth == 0 || !is_arithmetic(layer)) return false;
    for (const Value input : layer.inputs) {
      const std::optional<Spread> spread = statistics_.spread(input);
      if (!spread) continue;
      spread_ = *spread;
      known_ = {input, Terms({0, 0, spread->is_inverse ? 1 : -1})};
      return true;
    }
    return std::any_of(layer.inputs.begin(), layer.inputs.end(),
                       [&](Value input) { return find_spread(rewriter_.producer(input), depth - 1); });
  }

  /// There is one axis, or else the trailing ones.
  bool find_axis() {
    std::vector<int> axes = spread_.of.axes;
    const int rank = input_shape().rank();
    axis_ = axes[0];
    if (rewriter_.producer(known_->first).facts.is_guessed || axis_ < -rank || axis_ >= rank) return false;
    if (axes.size() == 1) return true;
    for (int& axis : axes) {
      depends_on_rank_ = depends_on_rank_ || axis >= 0;
      if (axis >= 0) axis -= rank;
    }
    std::sort(axes.begin(), axes.end());
    axis_ = axes[0];
    return std::adjacent_find(axes.begin(), axes.end()) == axes.end() && axis_ == -std::ssize(axes);
  }

  /// A finite constant that has one value, or one for each step along the axis.
  Result read_constant(Value value) {
    const TensorInfo& info = rewriter_.graph().info(value);
    const Shape& shape = info.shape;
    const int rank = input_shape().rank();
    const int axis = axis_ < 0 ? axis_ + rank : axis_;
    if (shape.rank() > rank || shape.size() == 0) return std::nullopt;
    if (shape.size() > 1) {
      const bool fits = input_shape()[axis] == shape.size() || input_shape()[axis] == 1;
      if (spread_.of.axes.size() > 1 || aligned_extent(shape, axis, rank) != shape.size() || !fits ||
          (steps_ > 1 && steps_ != shape.size()))
        return std::nullopt;
      steps_ = shape.size();
      depends_on_rank_ = depends_on_rank_ || axis_ >= 0;
    }
    depends_on_rank_ = depends_on_rank_ || shape.rank() > std::max(-axis_, 1);
    const std::vector<float> values = real_values(constant_view(rewriter_.producer(value)));
    return std::all_of(values.begin(), values.end(), is_finite) ? Result(Terms(Terms::one, values))
                                                                : std::nullopt;
  }

  Result read(Value value, int depth) {
    if (value == known_->first) return known_->second;
    if (value == spread_.of.input) return Terms(Terms::x);
    if (rewriter_.is_constant(value)) return read_constant(value);
    if (statistics_.mean(value) == spread_.of) return Terms(Terms::m);
    return read(rewriter_.producer(value), depth - 1);
  }

  Result read(const Layer& layer, int depth) {
    if (depth < 0 || !is_arithmetic(layer)) return std::nullopt;
    const Result left = read(layer.inputs[0], depth);
    if (left && layer.get_if<NegParams>()) return -*left;
    Result right = left ? read(layer.inputs[1], depth) : std::nullopt;
    if (right && layer.get_if<DivParams>()) right = right->inverse();
    if (!right) return std::nullopt;
    if (layer.get_if<AddParams>()) return *left + *right;
    return layer.get_if<SubParams>() ? *left + -*right : *left * *right;
  }

  /// Constants line up with the input's last axis, and an axis may be counted from its first. At another rank
  /// the layers would be no normalisation, so a run with one is refused.
  void assume_rank() const {
    const auto check = [rank = input_shape().rank()](ShapeParams& /*params*/, const Sizes& sizes) {
      Checker{"a normalisation that was fused"}.rank(sizes.inputs[0], "the input", rank);
    };
    const ShapeParams params{.value = AnyTensor(TensorInfo{DataType::int32}),
                             .arithmetic = rewriter_.backends()[0].get(),
                             .is_check = true};
    rewriter_.graph().add({.type = DataType::int32}, with_sizes(params, 0, check), spread_.of.input);
  }

  Rewriter& rewriter_;
  StatisticsReader statistics_;
  Spread spread_;
  /// The value that is the spread or an earlier normalisation, and its terms.
  std::optional<std::pair<Value, Terms>> known_;
  int axis_ = -1;
  /// The length of the coefficients that have more than one value.
  Index steps_ = 1;
  bool depends_on_rank_ = false;
};

/// Makes a `LayerNormalization` or an `RmsNormalization` of its spelled-out form, and then has it take in the
/// scale and the bias that follow.
inline void fuse_normalization(Rewriter& rewriter, LayerId id) {
  if (is_float(rewriter.layer(id).outputs[0].type)) NormalizationMatch(rewriter).fuse(id);
}

}  // namespace weft::inline v1::detail

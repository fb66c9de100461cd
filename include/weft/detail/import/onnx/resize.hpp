#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"
#include "weft/detail/import/onnx/resampling.hpp"

namespace weft::inline v1::detail::onnx {

/// Resize and Upsample. weft's kernel takes the usual kinds on images, and the rest go axis by axis through
/// tables.
class Resizer {
 public:
  explicit Resizer(const Node& node) : node_(node), x_(node[0]) {
    using Mode = Resampling::Mode;
    const Attribute* const mode = node.attribute("mode");
    rule_.mode = mode != nullptr && mode->word == "bilinear"
                     ? Mode::linear
                     : node.choice<Mode>("mode", {"nearest", "linear", "cubic"});
    for (const int axis : node.integers("axes", axes_between(0, x_.rank())))
      rule_.axes.push_back(x_.axis(axis));
    if (node.opset() >= 11) {
      read_attributes();
      sizes_ = {crops() ? node[1] : node.site().list({}), node.list(2), node.list(3)};
    } else {
      const Attribute* const scales = node.attribute("scales");
      const Term given =
          scales != nullptr ? node.site().constant(Tensor<float>::from({scales->reals.size()}, scales->reals))
                            : node[1];
      sizes_ = {node.site().list({}), given, node.site().list({})};
    }
    find_examples();
  }

  Term result() const {
    if (const std::optional<ResizeParams> params = kernel_params()) return by_kernel(*params);
    const bool blends = rule_.mode != Resampling::Mode::nearest;
    Term y = blends ? cast(x_, DataType::float32) : x_;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      if (!stays(axis)) y = along(y, axis);
    }
    if (!blends) return y;
    return (is_float(x_.type()) ? y : y.apply(RoundParams{})).apply(CastParams{}, {}, {x_.type()});
  }

 private:
  using Axis = Resampling::Axis;

  bool crops() const { return rule_.coordinates == Resampling::Coordinates::tf_crop_and_resize; }
  bool is_scaled() const { return sizes_[2].shape().size() == 0; }
  bool has_constant_sizes() const {
    return std::all_of(sizes_.begin(), sizes_.end(), [](const Term& list) { return list.is_constant(); });
  }

  void read_attributes() {
    rule_.coordinates = node_.choice<Resampling::Coordinates>(
        "coordinate_transformation_mode",
        {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
         "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    rule_.rounding = node_.choice<Resampling::Rounding>(
        "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    rule_.aspect = node_.choice<Resampling::Aspect>("keep_aspect_ratio_policy",
                                                    {"stretch", "not_larger", "not_smaller"});
    rule_.antialias = node_.flag("antialias");
    rule_.excludes_outside = node_.flag("exclude_outside");
    rule_.cubic_slope = node_.real("cubic_coeff_a", -0.75F);
  }

  /// The axes at the example shapes, if the sizes are known before a run.
  void find_examples() {
    std::vector<AnyConstView> values;
    for (const Term& list : sizes_) {
      const Layer& layer = list.layer();
      if (!list.is_constant() && !layer.facts.is_planned()) return;
      values.push_back(list.is_constant() ? layer.view() : (*layer.facts.values)[list.value().slot].view());
    }
    try {
      examples_ = rule_.resolve(x_.shape(), {.values = values});
    } catch (const InvalidArgument&) {
      if (x_.has_fixed_shape()) throw;
    }
  }

  bool is_settled() const { return has_constant_sizes() && (is_scaled() || x_.has_fixed_shape()); }

  /// Exporters give the batch and the channels the input's own extents. Where that holds for the examples it
  /// is taken to hold always, and a run in which it does not is refused.
  bool stays(int axis) const {
    if (std::count(rule_.axes.begin(), rule_.axes.end(), axis) == 0) return true;
    const bool is_image =
        x_.rank() >= 3 && !examples_.empty() && examples_[0].is_unchanged() && examples_[1].is_unchanged();
    return !examples_.empty() && examples_[axis].is_unchanged() && (is_settled() || (is_image && axis < 2));
  }

  /// Resolves the axes when a run is planned.
  std::function<std::vector<Axis>(const Shape&, const Sizes&)> resolver() const {
    std::vector<int> fixed;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      if (stays(axis)) fixed.push_back(axis);
    }
    return [rule = rule_, fixed](const Shape& input, const Sizes& sizes) {
      std::vector<Axis> axes = rule.resolve(input, sizes);
      for (const int axis : fixed)
        require(axes[axis].is_unchanged(), "the model was read for a Resize that leaves axis ", axis,
                " as it is");
      return axes;
    };
  }

  /// weft's kernel takes its step from the two extents, so a scale must be exactly their ratio.
  std::optional<ResizeParams> kernel_params() const {
    using enum Resampling::Coordinates;
    using Rounding = Resampling::Rounding;
    const bool is_image = (x_.rank() == 3 || x_.rank() == 4) && is_float(x_.type()) && stays(0) && stays(1);
    if (!is_image || rule_.antialias || rule_.aspect != Resampling::Aspect::stretch) return std::nullopt;
    const auto all_axes = [&](const auto& test) {
      return is_settled() && !examples_.empty() && std::all_of(examples_.begin(), examples_.end(), test);
    };
    const bool multiplies = all_axes([](const Axis& axis) { return axis.scale == std::floor(axis.scale); });
    const bool divides =
        x_.has_fixed_shape() && all_axes([](const Axis& axis) {
          return axis.scale * static_cast<double>(axis.input) == static_cast<double>(axis.output);
        });
    if (is_scaled() && !multiplies && !divides && rule_.coordinates != align_corners) return std::nullopt;
    const bool has_no_single_output = multiplies || !x_.has_fixed_shape() || all_axes([](const Axis& axis) {
                                        return axis.output > 1 || axis.input == 1;
                                      });
    const bool is_centred =
        rule_.coordinates == half_pixel || (rule_.coordinates == pytorch_half_pixel && has_no_single_output);
    if (rule_.mode == Resampling::Mode::linear &&
        (is_centred || rule_.coordinates == align_corners || rule_.coordinates == asymmetric))
      return ResizeParams{.kind = ResizeKind::bilinear,
                          .align_corners = rule_.coordinates == align_corners,
                          .half_pixel_centers = is_centred};
    if (rule_.mode != Resampling::Mode::nearest) return std::nullopt;
    const bool floors =
        rule_.rounding == Rounding::floor || (rule_.rounding == Rounding::towards_coarse && multiplies);
    // A whole scale puts no centre halfway between two others.
    const bool rounds = rule_.rounding == Rounding::round_prefer_ceil ||
                        (rule_.rounding == Rounding::round_prefer_floor && multiplies);
    if (rule_.coordinates == asymmetric && floors) return ResizeParams{};
    if ((is_centred && rounds) || (rule_.coordinates == tf_half_pixel_for_nn && floors))
      return ResizeParams{.half_pixel_centers = true};
    return std::nullopt;
  }

  Term by_kernel(const ResizeParams& start) const {
    const bool is_pytorch = rule_.coordinates == Resampling::Coordinates::pytorch_half_pixel;
    const auto set = [resolve = resolver(), is_sequence = x_.rank() == 3, is_pytorch](ResizeParams& params,
                                                                                      const Sizes& sizes) {
      const Shape& pixels = sizes.inputs[0].shape;
      const std::vector<Axis> axes = resolve(is_sequence ? Shape{pixels[0], pixels[3], pixels[2]}
                                                         : Shape{pixels[0], pixels[3], pixels[1], pixels[2]},
                                             sizes);
      params.size = {is_sequence ? 1 : static_cast<int>(axes[2].output),
                     static_cast<int>(axes.back().output)};
      // There a single output is the first input, and not the middle one.
      const auto shrinks_to_one = [](const Axis& axis) { return axis.output == 1 && axis.input > 1; };
      if (!is_pytorch || std::none_of(axes.begin(), axes.end(), shrinks_to_one)) return;
      require(params.size == std::array{1, 1},
              "pytorch_half_pixel shrinks just one axis to one element, behind a free dimension");
      params.half_pixel_centers = false;
    };
    return on_pixels(x_, [&](const Term& pixels) { return pixels.apply(with_sizes(start, 3, set), sizes_); });
  }

  Term table(DataType type, int rank, int axis, AnyTensor (*make)(const Resampling&, const Axis&)) const {
    return planned(type, rank, x_, sizes_,
                   [rule = rule_, resolve = resolver(), axis, make](const Sizes& sizes) {
                     return make(rule, resolve(sizes.inputs[0].shape, sizes)[axis]);
                   });
  }

  static AnyTensor nearest_inputs(const Resampling& rule, const Axis& axis) {
    return tabulate<Index>({axis.output}, [&](const Coordinates& at) {
      return axis.is_unchanged() ? at[0] : rule.nearest(axis, at[0]);
    });
  }

  static AnyTensor blended_inputs(const Resampling& rule, const Axis& axis) {
    return rule.blends(axis).first;
  }
  static AnyTensor blend_weights(const Resampling& rule, const Axis& axis) {
    return rule.blends(axis).second;
  }

  static AnyTensor lies_inside(const Resampling& rule, const Axis& axis) {
    return tabulate<bool>({axis.output}, [&](const Coordinates& at) {
      return rule.position(axis, at[0]) >= 0 &&
             rule.position(axis, at[0]) <= static_cast<double>(axis.input - 1);
    });
  }

  Term along(Term y, int axis) const {
    if (rule_.mode == Resampling::Mode::nearest) {
      y = gather(y, table(DataType::int64, 1, axis, nearest_inputs), axis);
    } else {
      const Term weights =
          unsqueeze(table(DataType::float32, 2, axis, blend_weights), axes_between(2, y.rank() - axis + 1));
      y = reduce(ReduceKind::sum, gather(y, table(DataType::int64, 2, axis, blended_inputs), axis) * weights,
                 {axis + 1}, false);
    }
    if (!crops()) return y;
    return select(along_axis(table(DataType::boolean, 1, axis, lies_inside), axis, y.rank()), y,
                  node_.real("extrapolation_value", 0));
  }

  const Node& node_;
  Term x_;
  Resampling rule_;
  Terms sizes_;
  std::vector<Axis> examples_;
};

inline Terms convert_resize(const Node& node) { return Resizer(node).result(); }

inline constexpr auto resize_converters = std::to_array<Converter>({
    {"Resize", convert_resize,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
     "keep_aspect_ratio_policy mode nearest_mode",
     Domain::stored},
    {"Upsample", convert_resize, "mode scales", Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx

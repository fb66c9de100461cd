#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// How a convolution or a pooling slides over [N, C, ...]. Its axes are the last of a `Window`'s three.
class Windows {
 public:
  enum class AutoPad : std::uint8_t { none, same_upper, same_lower, valid };

  Windows(const Node& node, const Term& x, const std::vector<int>& kernel)
      : auto_pad_(node.attribute("auto_pad") != nullptr && node.attribute("auto_pad")->word.empty()
                      ? AutoPad::none
                      : node.choice<AutoPad>("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"})),
        keeps_partial_(node.flag("ceil_mode") && auto_pad_ == AutoPad::none) {
    require<Unsupported>(x.rank() >= 3 && x.rank() <= 5, "the input has the shape ", x.shape(),
                         ", expected 1 to 3 axes after the channels");
    count_ = x.rank() - 2;
    const auto checked = [&](std::string_view name, const std::vector<int>& list, int length, int least) {
      require(std::ssize(list) == length && *std::min_element(list.begin(), list.end()) >= least, name,
              " is ", list, ", expected ", length, " numbers of at least ", least);
      return list;
    };
    const auto attribute = [&](std::string_view name, int length, int least) {
      return checked(name, node.integers(name, std::vector(length, least)), length, least);
    };
    checked("the kernel", kernel, count_, 1);
    const std::vector<int> strides = attribute("strides", count_, 1);
    const std::vector<int> dilations = attribute("dilations", count_, 1);
    const std::vector<int> pads =
        auto_pad_ == AutoPad::none ? attribute("pads", 2 * count_, 0) : std::vector(2 * count_, 0);
    for (int axis = 0; axis < count_; ++axis) {
      (*this)[axis] = {kernel[axis], strides[axis], dilations[axis], pads[axis], pads[count_ + axis]};
      within_limits({(*this)[axis].span()});
    }
    within_limits(Shape(kernel));
    // With strides of 1, the pads do not depend on the input's size.
    if (x.has_fixed_shape() || strides == std::vector(count_, 1)) {
      if (auto_pad_ == AutoPad::same_lower) settle_pads(x.has_fixed_shape() ? x.shape() : ones(x.rank()));
    }
  }

  int count() const { return count_; }
  AutoPad auto_pad() const { return auto_pad_; }
  bool keeps_partial() const { return keeps_partial_; }
  WindowAxis& operator[](int axis) { return axes_[axes_.size() - count_ + axis]; }
  const WindowAxis& operator[](int axis) const { return axes_[axes_.size() - count_ + axis]; }
  Index taps() const { return axes_[0].kernel * axes_[1].kernel * axes_[2].kernel; }

  bool is_dilated() const {
    return std::any_of(axes_.begin(), axes_.end(), [](const WindowAxis& axis) { return axis.dilation > 1; });
  }

  /// Fills in the parameters of an operator on images or on volumes.
  template <class Params>
  Params params(Params params = {}) const {
    const std::size_t first = axes_.size() - params.strides.size();
    for (std::size_t index = 0; index < params.strides.size(); ++index) {
      const WindowAxis& axis = axes_[first + index];
      params.strides[index] = static_cast<int>(axis.stride);
      params.pads.before[index] = static_cast<int>(axis.before);
      params.pads.after[index] = static_cast<int>(axis.after);
      if constexpr (requires { params.dilations; }) params.dilations[index] = static_cast<int>(axis.dilation);
      if constexpr (requires { params.kernel; }) params.kernel[index] = static_cast<int>(axis.kernel);
    }
    params.padding = auto_pad_ == AutoPad::same_upper ? Padding::same : Padding::valid;
    return params;
  }

  /// The same windows with explicit pads, for an input of this shape.
  Windows over(const Shape& input) const {
    Windows settled = *this;
    settled.settle_pads(input);
    return settled;
  }

  /// The number of windows along each axis, once the pads are explicit.
  Shape output(const Shape& input) const {
    Shape counts;
    for (int index = 0; index < count_; ++index) {
      const WindowAxis& axis = (*this)[index];
      const Index length = input[2 + index];
      const Index room = length + axis.before + axis.after - axis.span();
      const bool has_partial = keeps_partial_ && room % axis.stride != 0 &&
                               round_up(std::max<Index>(room, 0), axis.stride) < length + axis.before;
      require(room >= 0, "the padded input has the extent ", room + axis.span(),
              ", expected at least the window's ", axis.span());
      counts.push_back(room / axis.stride + 1 + Index{has_partial});
    }
    return within_limits(counts);
  }

  /// Where one tap of one window lies.
  struct Tap {
    Coordinates at{};
    bool is_in_input = true;
    bool is_in_padded_input = true;
  };

  /// A table [taps, windows] of a number for each tap, which is given the input's extents after the channels
  /// too.
  Term table(const Term& x, const std::function<Index(const Tap&, const Shape&)>& entry) const {
    return planned(DataType::int64, 2, x, {}, [unsettled = *this, entry](const Sizes& sizes) {
      const Shape& input = sizes.inputs[0].shape;
      const Windows windows = unsettled.over(input);
      const Shape output = windows.output(input);
      const Shape pixels = splice(input, 0, 2, {});
      return tabulate<Index>({windows.taps(), output.size()}, [&](const Coordinates& at) {
        return entry(windows.locate(at[0], coordinates_of(output, at[1]), pixels), pixels);
      });
    });
  }

  /// Copies out what each window covers, as [N, C, taps, windows]. This serves what no kernel does.
  Term patches(const Term& x, const Term& filler) const {
    const Term pixels = merge_axes(x, 2, x.rank());
    const Term batch_and_channels = slice(shape_list(x), {.end = 2});
    const Term last_pixel = expand(reshape(filler, {}), concat({batch_and_channels, x.site().list({1})}, 0));
    const Term sources = table(x, [](const Tap& tap, const Shape& extents) {
      return tap.is_in_input ? offset_of(extents, tap.at) : extents.size();
    });
    return gather(concat({pixels, last_pixel}, 2), sources, 2);
  }

  /// Gives results [N, channels, windows] their axes.
  Term unflatten(const Term& results, const Term& x) const {
    return reshape(results, x.rank(), x, [windows = *this](std::span<const Shape> shapes) {
      return splice(shapes[0], 2, 3, windows.over(shapes[1]).output(shapes[1]));
    });
  }

 private:
  void settle_pads(const Shape& input) {
    if (auto_pad_ != AutoPad::same_upper && auto_pad_ != AutoPad::same_lower) return;
    for (int index = 0; index < count_; ++index) {
      WindowAxis& axis = (*this)[index];
      axis.pad_same(input[2 + index]);
      if (auto_pad_ == AutoPad::same_lower) std::swap(axis.before, axis.after);
    }
    auto_pad_ = AutoPad::none;
  }

  Tap locate(Index tap, const Coordinates& window, const Shape& pixels) const {
    Tap found;
    for (int index = count_ - 1; index >= 0; --index) {
      const WindowAxis& axis = (*this)[index];
      const Index at = found.at[index] = axis.source(window[index], tap % axis.kernel);
      found.is_in_input = found.is_in_input && at >= 0 && at < pixels[index];
      found.is_in_padded_input = found.is_in_padded_input && at < pixels[index] + axis.after;
      tap /= axis.kernel;
    }
    return found;
  }

  Window axes_{};
  int count_ = 0;
  AutoPad auto_pad_;
  bool keeps_partial_;
};

}  // namespace weft::inline v1::detail::onnx

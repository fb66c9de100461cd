#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "weft/detail/families/image/sampling.hpp"
#include "weft/detail/families/reduce/fold.hpp"
#include "weft/detail/families/window/volume.hpp"
#include "weft/detail/operator/functor.hpp"
#include "weft/detail/operator/state_tensor.hpp"
#include "weft/ops/image/geometry.hpp"

namespace weft::inline v1 {

struct ImageToTensorParams {
  /// The format of the frame.
  PixelFormat format = PixelFormat::rgb;
  /// The output's [height, width].
  std::array<int, 2> size{1, 1};
  /// A channel's real value is `(byte - mean) / deviation`. These are in the order of the output's channels.
  std::array<float, 3> mean{0, 0, 0};
  /// See `mean`. With 127.5 for both, values run from -1 to 1.
  std::array<float, 3> deviation{1, 1, 1};
  /// The layout of the output.
  Layout layout = Layout::nhwc;
  /// Whether the output's channels are blue, green and red, in place of red, green and blue.
  bool to_bgr = false;
  /// The red, green and blue of all that lies outside the frame.
  std::array<std::uint8_t, 3> border{0, 0, 0};
  /// How a frame of Y, U and V gives colours.
  YuvMatrix yuv = YuvMatrix::bt601;
  /// The frame's width in pixels, for planes whose shapes include the padding of their rows, as those of an
  /// OpenCL buffer must. With 0, the rows hold pixels alone.
  int frame_width = 0;

  bool operator==(const ImageToTensorParams&) const = default;
};

template <>
struct detail::Definition<ImageToTensorParams> : Defaults<"ImageToTensor"> {
  using Params = ImageToTensorParams;
  using Types = TypeList<std::uint8_t>;
  using OutputTypes = RealTypes;
  /// The planes, and then the map from the output to the frame.
  static constexpr int input_count = variadic;
  static constexpr bool takes_padded_rows = true;

  static void check_setup(const Params& params, DataType /*type*/, Infos /*weights*/) {
    require(params.size[0] >= 0 && params.size[1] >= 0, "size is ", params.size, ", expected at least 0");
    require(params.frame_width >= 0, "frame_width is ", params.frame_width, ", expected at least 0");
    require(std::all_of(params.mean.begin(), params.mean.end(), is_finite), "mean is ", params.mean,
            ", expected finite numbers");
    require(std::all_of(params.deviation.begin(), params.deviation.end(), is_valid_scale), "deviation is ",
            params.deviation, ", expected positive finite numbers");
  }

  static Shape tensor_shape(const Params& params) {
    return Volume{1, {1, params.size[0], params.size[1]}, 3}.shape(4, params.layout);
  }

  static void check_plane_count(const Params& params, Index found) {
    const int planes = PixelLayout::of(params.format).planes;
    require(found == planes, "the number of planes is ", found, ", expected ", planes, " for this format");
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    check_plane_count(params, std::ssize(operands.inputs) - 1);
    for (int plane = 0; plane + 1 < std::ssize(operands.inputs); ++plane)
      check_plane(params, operands.inputs, plane);
    require.shape(operands.inputs.back(), "the map", {2, 3});
    return tensor_shape(params);
  }

  static DataType output_type(const Params& /*params*/, const Operands& /*operands*/, int /*index*/) {
    return DataType::float32;
  }

  static void check_types(const Params& /*params*/, const Operands& operands, Infos outputs) {
    for (const TensorInfo& plane : operands.inputs.first(operands.inputs.size() - 1))
      require.type(plane, "a plane", DataType::uint8);
    require.type(operands.inputs.back(), "the map", DataType::float32);
    require.type_among<OutputTypes>(outputs[0], "the output");
    require.per_tensor(outputs[0], "the output");
  }

  static ImageSampling sampling(const Params& params, const Shape& first_plane, const TensorInfo& output) {
    const bool is_planar = params.layout == Layout::nchw;
    const Index pixels = Index{params.size[0]} * params.size[1];
    require(3 * pixels <= INT32_MAX, "size is ", params.size, ", which is too large for 32-bit indices");
    const auto coding = [&](int color) {
      const int channel = params.to_bgr ? 2 - color : color;
      return ColorCoding{
          .channel = channel,
          .border = params.border[color] * ColorCoding::unit,
          .mean = params.mean[channel] * ColorCoding::unit,
          .scale = multiplier(1 / double{params.deviation[channel]} / ColorCoding::unit, output)};
    };
    return {.pixel = PixelLayout::of(params.format),
            .yuv = YuvCoefficients::of(params.yuv),
            .frame_width = static_cast<std::int32_t>(frame_width(params, first_plane)),
            .frame_height = static_cast<std::int32_t>(first_plane[0]),
            .columns = params.size[1],
            .rows = params.size[0],
            .pixel_stride = is_planar ? 1 : 3,
            .channel_stride = is_planar ? static_cast<std::int32_t>(pixels) : 1,
            .colors = {coding(0), coding(1), coding(2)}};
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const ImageSampling plan = sampling(params, call.inputs[0].shape(), call.outputs[0].info());
    const HostFrame frame = host_frame(plan.pixel, plan.frame_width, call.inputs);
    const auto axes = FrameAxis::both_of(call.inputs.back());
    plan.require_reach(axes);
    for (Index pixel = 0; pixel < Index{plan.rows} * plan.columns; ++pixel) {
      const auto place = [&](const FrameAxis& axis) {
        return axis.column_term(pixel % plan.columns) + axis.row_term(pixel / plan.columns);
      };
      const FrameTap x(place(axes[0]), plan.frame_width);
      const FrameTap y(place(axes[1]), plan.frame_height);
      for (int color = 0; color < 3; ++color) {
        const auto along_row = [&](Index row) {
          return x.blend(rgb_at(plan, frame, x.first, row)[color], rgb_at(plan, frame, x.second, row)[color]);
        };
        const ColorCoding& coding = plan.colors[color];
        const bool is_inside = x.is_inside && y.is_inside;
        const std::int32_t blend =
            is_inside ? y.blend(along_row(y.first), along_row(y.second)) : coding.border;
        store_steps(call.outputs[0], pixel * plan.pixel_stride + Index{coding.channel} * plan.channel_stride,
                    (static_cast<float>(blend) - coding.mean) * coding.scale);
      }
    }
  }

 private:
  static Index frame_width(const Params& params, const Shape& first_plane) {
    if (params.frame_width > 0) return params.frame_width;
    return first_plane.size(1, first_plane.rank()) / PixelLayout::of(params.format).first_bytes;
  }

  static void check_plane(const Params& params, Infos planes, int plane) {
    const Shape& shape = planes[plane].shape;
    const int bytes = PixelLayout::of(params.format).sample_bytes(plane);
    require(shape.rank() == 2 || (shape.rank() == 3 && shape[2] == bytes), "plane ", plane, " has the shape ",
            shape, ", expected [rows, bytes of a row] or [rows, columns, ", bytes, ']');
    const Index height = planes[0].shape[0];
    const Index width = frame_width(params, planes[0].shape);
    require(std::min(height, width) > 0 && std::max(height, width) <= FrameAxis::reach, "the frame is ",
            width, " by ", height, " pixels, expected sides of 1 to ", FrameAxis::reach);
    const Index rows = PixelLayout::samples(plane, height);
    const Index row_bytes = PixelLayout::samples(plane, width) * bytes;
    const Index padding = shape.size(1, shape.rank()) - row_bytes;
    require(shape[0] == rows && (params.frame_width > 0 ? padding >= 0 : padding == 0), "plane ", plane,
            " has the shape ", shape, ", expected ", rows, " rows of ", row_bytes, " bytes for a frame of ",
            width, " by ", height, " pixels");
  }
};

/// Makes a model's input, [1, height, width, 3], from a camera's frame in one pass: it converts colours,
/// resamples bilinearly through an affine map, normalises, and quantises as the output says. A plane is
/// `uint8`, as [rows, bytes of a row] or [rows, columns, bytes], and its rows may be strided at no cost.
/// In a graph, the planes are followed by a float [2, 3], the map from the output to the frame.
template <detail::OneOf<detail::RealTypes> T, class Context = Cpu>
class ImageToTensor : public detail::Functor<ImageToTensorParams, std::uint8_t, Context> {
  using Base = detail::Functor<ImageToTensorParams, std::uint8_t, Context>;
  using Rules = detail::Definition<ImageToTensorParams>;
  using Output = typename Context::template View<T>;

 public:
  using Plane = typename Context::template View<const std::uint8_t>;

  WEFT_INLINE explicit ImageToTensor(const Context& context, const ImageToTensorParams& params = {})
      : Base(context, params), matrix_(context, {DataType::float32, {2, 3}}) {}

  Shape output_shape() const { return Rules::tensor_shape(this->params()); }

  /// The map that takes a region of the frame to the output.
  AffineMap fit(const ImageRegion& region, ImageFit how) const {
    return AffineMap::fit(region, this->params().size, how);
  }

  /// Plans ahead of the first call, for tensors like these. Their elements are not touched.
  void prepare(std::initializer_list<Plane> planes, const Output& output) {
    Rules::check_plane_count(this->params(), std::ssize(planes));
    std::array<TensorInfo, most_inputs> inputs;
    *std::transform(planes.begin(), planes.end(), inputs.begin(),
                    [](const Plane& plane) { return plane.info(); }) = matrix_.view().info();
    this->erased().prepare(std::span(inputs).first(planes.size() + 1), std::array{output.info()});
  }

  /// `to_tensor` takes places in the frame to places in the output. The result is its inverse, which takes
  /// what a model finds back to the frame. On OpenCL, a new map first waits for the queue.
  AffineMap operator()(std::span<const Plane> planes, const AffineMap& to_tensor, const Output& output) {
    Rules::check_plane_count(this->params(), std::ssize(planes));
    const AffineMap to_frame = to_tensor.inverse();
    if (written_ != to_frame) {
      matrix_.write(TensorView<const float>(to_frame.coefficients().data(), {2, 3}));
      written_ = to_frame;
    }
    std::array<detail::InputOf<Context>, most_inputs> inputs;
    *std::copy(planes.begin(), planes.end(), inputs.begin()) = matrix_.view();
    this->erased()(std::span(inputs).first(planes.size() + 1),
                   std::array<detail::OutputOf<Context>, 1>{output});
    return to_frame;
  }

  AffineMap operator()(std::initializer_list<Plane> planes, const AffineMap& to_tensor,
                       const Output& output) {
    return (*this)(std::span(planes.begin(), planes.size()), to_tensor, output);
  }

 private:
  static constexpr std::size_t most_inputs = 4;

  detail::StateTensor<Context> matrix_;
  std::optional<AffineMap> written_;
};

}  // namespace weft::inline v1

#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "weft/detail/families/spectrum/fourier.hpp"

namespace weft::inline v1 {

struct Rfft2dParams {
  /// The height and width of the transform, each a power of two. The input is cut or padded with zeros to
  /// these. A height of 1 transforms one row.
  std::array<int, 2> lengths{1, 1};
};

template <>
struct detail::Definition<Rfft2dParams> : HostDefinition<"Rfft2d"> {
  using Types = TypeList<float>;

  static void check_setup(const Rfft2dParams& params, DataType /*type*/, Infos /*weights*/) {
    for (const unsigned length : params.lengths) {
      require(std::has_single_bit(length) && length <= longest_transform, "lengths is ", params.lengths,
              ", expected powers of two up to ", longest_transform);
    }
  }

  static Shape output_shape(const Rfft2dParams& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    const int rank = shape.rank();
    require(rank >= 2 && rank < Shape::max_rank, "the input has the shape ", shape, ", expected rank 2 to ",
            Shape::max_rank - 1);
    shape[rank - 2] = params.lengths[0];
    shape[rank - 1] = spectrum_bins(params.lengths[1]);
    shape.push_back(2);
    return shape;
  }

  static void reference(const Rfft2dParams& params, const ReferenceCall& call) {
    const Shape& shape = call.inputs[0].shape();
    const Index rows = shape[shape.rank() - 2];
    const Index columns = shape.back();
    const Index height = params.lengths[0];
    const Index width = params.lengths[1];
    const Index bins = spectrum_bins(width);
    for (Index at = 0; at < call.outputs[0].shape().size() / 2; ++at) {
      const float* plane = data_as<float>(call.inputs[0]) + at / bins / height * rows * columns;
      Complex sum;
      for (Index row = 0; row < std::min(rows, height); ++row) {
        for (Index column = 0; column < std::min(columns, width); ++column) {
          const Index step = at / bins % height * row * width + at % bins * column * height;
          sum.add(plane[row * columns + column], Complex::root_of_unity(step, height * width));
        }
      }
      data_as<float>(call.outputs[0])[2 * at] = static_cast<float>(sum.real);
      data_as<float>(call.outputs[0])[2 * at + 1] = static_cast<float>(sum.imaginary);
    }
  }
};

/// The Fourier transform of real planes [..., H, W], giving [..., height, width / 2 + 1, 2]. The last axis
/// holds the real and the imaginary part.
template <detail::TypeOf<Rfft2dParams> T, class Context = Cpu>
using Rfft2d = detail::UnaryFunctor<Rfft2dParams, T, Context>;

}  // namespace weft::inline v1

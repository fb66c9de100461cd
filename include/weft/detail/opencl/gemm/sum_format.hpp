#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "weft/detail/families/gemm/convolution.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::inline v1::detail {

/// What a 32-bit word of an operand holds, as in kernels_cl/parts/sums.cl.j2.
enum class Arithmetic : std::uint8_t { real, integer, bytes, halves };

/// NVIDIA's compute capability, such as 90, or 0 on another vendor's device.
inline int nvidia_capability(const OpenCLDevice& device) {
  constexpr cl_device_info major = 0x4000;
  constexpr cl_device_info minor = 0x4001;
  if (!device.has_extension("cl_nv_device_attribute_query")) return 0;
  return query<cl_int>(clGetDeviceInfo, device.handle(), major) * 10 +
         query<cl_int>(clGetDeviceInfo, device.handle(), minor);
}

inline bool has_tensor_cores(const OpenCLDevice& device) {
  constexpr int ampere = 80;
  return nvidia_capability(device) >= ampere;
}

/// The kernels' name for the device's dot product of bytes.
inline std::string_view dot_instruction(const OpenCLDevice& device) {
  constexpr int first_with_dp4a = 61;
  if (nvidia_capability(device) >= first_with_dp4a) return "DP4A";
  if (device.has_extension("cl_arm_integer_dot_product_int8")) return "ARM";
  return device.has_extension("cl_khr_integer_dot_product") ? "KHRONOS" : "PORTABLE";
}

/// What uint8 values lose when kernels read them as int8 with the top bit flipped.
constexpr int sign_flip(DataType type) { return type == DataType::uint8 ? INT8_MIN : 0; }

/// How the operands of a convolution are stored and multiplied.
struct SumFormat {
  Arithmetic arithmetic = Arithmetic::real;
  DataType activations = DataType::float32;
  /// The type as which kernels read the packed weights.
  DataType weights = DataType::float32;
  /// Of weights packed as bytes. All others have had it taken off.
  int weight_zero_point = 0;

  /// One element to a word, which every device and shape can use.
  static SumFormat plain(DataType activations, DataType weights) {
    if (!is_float(activations)) return {Arithmetic::integer, activations, DataType::int16};
    const bool halves = activations == DataType::float16 && weights == DataType::float16;
    return {Arithmetic::real, activations, halves ? DataType::float16 : DataType::float32};
  }

  int word_channels() const {
    return arithmetic == Arithmetic::bytes ? 4 : arithmetic == Arithmetic::halves ? 2 : 1;
  }
  int chunk_channels() const { return 4 * word_channels(); }

  std::string_view arithmetic_name() const {
    constexpr std::array names{"REAL", "INTEGER", "BYTES", "HALVES"};
    return names[static_cast<std::size_t>(arithmetic)];
  }

  Defines defines() const {
    return {{"T", is_8bit(activations) ? DataType::int8 : activations},
            {"W", weights},
            {"ARITHMETIC", arithmetic_name()}};
  }
};

inline std::string to_string(const SumFormat& format) {
  return text(format.activations, " by ", format.weights, ' ', format.arithmetic_name(),
              format.weight_zero_point != 0 ? " offset" : "");
}

/// One axis of a window, as the kernels' `Axis`.
struct ConvolutionAxis {
  ConvolutionAxis() = default;

  /// Each of the `positions` stands for `outputs_each` outputs.
  ConvolutionAxis(const Convolution& conv, std::size_t axis, Index outputs_each = 1)
      : input(narrow(conv.input.extents[axis])),
        output(narrow(conv.output.extents[axis])),
        stride(narrow(conv.window[axis].stride)),
        dilation(narrow(conv.window[axis].dilation)),
        before(narrow(conv.window[axis].before)),
        kernel(conv.window[axis].kernel),
        positions(divide_up(conv.output.extents[axis], outputs_each)) {
    narrow(conv.window[axis].after);
  }

  std::uint32_t input = 1;
  std::uint32_t output = 1;
  std::uint32_t stride = 1;
  std::uint32_t dilation = 1;
  std::uint32_t before = 0;
  Divisor kernel;
  Divisor positions;

 private:
  static std::uint32_t narrow(Index value) {
    require<Unsupported>(value <= INT32_MAX, "OpenCL: a convolution's padding is ", value,
                         ", expected at most ", INT32_MAX);
    return static_cast<std::uint32_t>(value);
  }
};

/// Names the sizes of a convolution in a tuning file.
inline std::string describe(const Convolution& conv) {
  std::string name = text(conv.input.batch, " x ", conv.input.extents, " x ", conv.input.channels, " to ",
                          conv.output.extents, " x ", conv.output.channels, " kernel ", conv.filter.kernel,
                          " groups ", conv.filter.groups, " strides");
  for (const WindowAxis& axis : conv.window)
    name += text(' ', axis.stride, axis.dilation > 1 ? text('d', axis.dilation) : "");
  return conv.transposed ? name + " transposed" : name;
}

}  // namespace weft::inline v1::detail

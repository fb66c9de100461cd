#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/detail/opencl/gemm/epilogue.hpp"
#include "weft/detail/opencl/gemm/fed_residual.hpp"
#include "weft/detail/opencl/gemm/sum_format.hpp"

namespace weft::inline v1::detail {

/// The kernels' `SinkConstants`.
struct SinkConstants {
  int channels = 0;
  int output_pitch = 0;
  int residual_channels = 0;
  int residual_zero_point = 0;
  int halves_residual = 0;
  Divisor width{};
  QuantizedSum added{};
  Clamp added_activation{};
  Rounding added_rounding{};
};

/// What a sink asks of a program.
struct SinkForm {
  /// The costly functions of the epilogue, if there is one.
  std::optional<Index> epilogue{};
  /// Whether each pixel of the output and of the residual starts on a quad.
  bool has_whole_quads = true;
  bool halves_residual = false;

  Defines added_to(Defines defines) const {
    if (epilogue) defines.add({"EPILOGUE", *epilogue});
    if (halves_residual) defines.add({"MAY_HALVE", 1});
    return defines;
  }
};

/// What becomes of a convolution's results. See kernels_cl/parts/sink.cl.j2. In a graph, it can read a
/// `FedResidual`, apply an epilogue, and write into a concatenation.
class DeviceSink {
 public:
  /// The tensors of a launch that lie around the sums.
  struct Tensors {
    const AnyDeviceTensor& input;
    const AnyDeviceTensor& weights;
    const AnyDeviceTensor& biases;
    const AnyDeviceTensor& residual;
    const AnyDeviceTensor& output;
  };

  explicit DeviceSink(std::optional<ResidualAdd> add = {}) : add_(std::move(add)) {}

  /// Whether it can do all of a merger but the work of a feeder of the first input.
  static bool takes(const Merger& merger) {
    return merger.output.shape.size() > 0 && (!merger.feeds_other_input() || FedResidual::of(merger)) &&
           DeviceEpilogue::takes(merger);
  }

  void merge(const Merger* merger) { merger_ = merger; }
  void set_output_pitch(Index pitch) { pitch_ = pitch; }

  const std::optional<ResidualAdd>& add() const { return add_; }
  const Merger* merger() const { return merger_; }
  bool adds_residual() const { return constants_.residual_channels > 0; }

  /// `inputs` are the convolution's and, if it adds one, the residual.
  void plan(const OpenCL& gpu, Infos inputs, const TensorInfo& output) {
    const auto channels = static_cast<int>(output.shape.back());
    constants_ = {.channels = channels, .output_pitch = channels};
    epilogue_.plan(gpu, merger_);
    if (!add_ || inputs.size() == 1) return;
    const bool is_fed = merger_ != nullptr && merger_->feeds_other_input();
    const FedResidual residual = is_fed ? FedResidual::of(*merger_).value() : FedResidual{channels};
    constants_.residual_channels = static_cast<int>(residual.channels);
    constants_.halves_residual = residual.halved_width > 0 ? 1 : 0;
    constants_.width = Divisor(residual.halved_width);
    constants_.added_activation = add_->activation;
    if (is_float(output.type)) return;
    constants_.residual_zero_point = inputs[1].quantization.zero_point + sign_flip(output.type);
    constants_.added = QuantizedSum(add_->convolved, inputs[1].quantization, output);
    constants_.added_rounding = Rounding(output, add_->activation);
  }

  SinkForm form() const {
    return {epilogue_.exists() ? std::optional(epilogue_.links().costly_functions()) : std::nullopt,
            pitch_ % 4 == 0 && constants_.residual_channels % 4 == 0, constants_.halves_residual != 0};
  }

  /// Calls `enqueue` with the layer's own part of a graph's call. Only launches within that have the
  /// epilogue, the pitch and a halved residual, so the tuner's trials need no more than plain tensors.
  void serve(const Call<OpenCL>& call, FunctionRef<void(const Call<OpenCL>&)> enqueue) {
    struct Serving {
      const Call<OpenCL>*& slot;
      ~Serving() { slot = nullptr; }
    } const serving{served_ = &call};
    enqueue(
        {call.inputs.first(call.inputs.size() - epilogue_.arguments().operand_count), call.outputs.first(1)});
  }

  /// Enqueues a kernel that takes an input, weights, `SINK_PARAMETERS` and then `more`.
  void launch(Launch& kernel, const Tensors& tensors, const auto& sum_constants, const auto&... more) const {
    SinkConstants constants = constants_;
    if (served_ != nullptr && pitch_ > 0) constants.output_pitch = static_cast<int>(pitch_);
    if (served_ == nullptr) constants.halves_residual = 0;
    const auto beside_output = [&](const AnyDeviceTensor& tensor) {
      return Borrower{tensor, tensors.output};
    };
    const auto beside_weights = [&]<class Argument>(const Argument& argument) -> decltype(auto) {
      if constexpr (std::is_same_v<Argument, AnyDeviceTensor>) {
        return Borrower{argument, tensors.weights};
      } else {
        return argument;
      }
    };
    const auto enqueue = [&](const auto&... epilogue) {
      kernel(beside_output(tensors.input), tensors.weights, beside_weights(tensors.biases),
             beside_output(tensors.residual), tensors.output, sum_constants, constants, epilogue...,
             beside_weights(more)...);
    };
    if (!epilogue_.exists()) return enqueue();
    const EpilogueArguments arguments = served_ != nullptr ? epilogue_.arguments() : EpilogueArguments{};
    const auto operand = [&](int index) {
      return beside_output(
          index < arguments.operand_count ? served_->inputs.last(arguments.operand_count)[index] : absent_);
    };
    enqueue(beside_weights(epilogue_.links().on_device()), operand(0), operand(1),
            beside_output(arguments.keeps != 0 ? served_->outputs[1] : absent_), arguments);
  }

 private:
  std::optional<ResidualAdd> add_;
  const Merger* merger_ = nullptr;
  Index pitch_ = 0;
  SinkConstants constants_;
  DeviceEpilogue epilogue_;
  const Call<OpenCL>* served_ = nullptr;
  AnyDeviceTensor absent_;
};

}  // namespace weft::inline v1::detail

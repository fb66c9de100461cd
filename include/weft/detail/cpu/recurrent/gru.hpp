#pragma once

// The GRU on the CPU. One matrix product takes the inputs of all steps to the stacked gates. Each step then
// multiplies the state by the weights of the two gates, and by those of the candidate.

#include <algorithm>

#include "weft/detail/cpu/gemm/matrix_product.hpp"
#include "weft/detail/cpu/map/math.hpp"
#include "weft/ops/gru.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// One item of the batch at one step.
struct GruRow {
  Index units;
  /// The input's share of the two gates and of the candidate.
  const float* input_sums;
  /// The state's share of the two gates.
  const float* gate_sums;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/recurrent/gru.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class GruKernel {
  using Op = Definition<GruParams>;

 public:
  GruKernel(const Cpu& cpu, const GruParams& params, Weights weights)
      : params_(params),
        units_(weights[Op::recurrent_weights].shape()[1]),
        input_(cpu, weights[Op::input_weights], weights[Op::input_bias], {DataType::float32}),
        gates_(recurrent_rows(cpu, weights, 0, Op::candidate * units_)),
        candidate_(recurrent_rows(cpu, weights, Op::candidate * units_, units_)),
        reset_(WEFT_FOR_TARGET(features_of(cpu), reset_gru_row)),
        advance_(WEFT_FOR_TARGET(features_of(cpu), advance_gru_row)) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    sequence_ = Op::sequence(params_, inputs[0].shape);
    const Index state_size = sequence_.batch * units_;
    BufferLayout layout;
    input_sums_ = layout.add<float>(sequence_.steps * Op::gate_count * state_size);
    gate_sums_ = layout.add<float>(Op::candidate * state_size);
    recalled_ = layout.add<float>(state_size);
    reset_state_ = layout.add<float>(state_size);
    state_ = layout.add<float>(state_size);
    product_scratch_ =
        layout.add(std::max({input_.scratch_bytes(sequence_.rows()), gates_.scratch_bytes(sequence_.batch),
                             candidate_.scratch_bytes(sequence_.batch)}));
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// The state passes through the scratch, so its output may be the memory of its input.
  void run(const Call<Cpu>& call) {
    std::byte* const scratch = call.scratch;
    std::copy_n(data_as<float>(call.inputs[1]), sequence_.batch * units_, state_.in(scratch));
    if (sequence_.rows() > 0)
      input_.multiply(sequence_.rows(), call.inputs[0].data(), input_sums_.in(scratch),
                      product_scratch_.in(scratch));
    for (Index step = 0; step < sequence_.steps; ++step)
      run_step(step, data_as<float>(call.outputs[0]), scratch);
    std::copy_n(state_.in(scratch), sequence_.batch * units_, data_as<float>(call.outputs[1]));
  }

 private:
  static MatrixProduct recurrent_rows(const Cpu& cpu, Weights weights, Index first, Index count) {
    const AnyConstView& matrix = weights[Op::recurrent_weights];
    const AnyConstView& bias = weights[Op::recurrent_bias];
    const Index units = matrix.shape()[1];
    return {cpu,
            TensorView<const float>(data_as<float>(matrix) + first * units, Shape{count, units}),
            bias.info().present()
                ? AnyConstView(TensorView<const float>(data_as<float>(bias) + first, Shape{count}))
                : bias,
            {DataType::float32}};
  }

  void run_step(Index step, float* output, std::byte* scratch) {
    const Index batch = sequence_.batch;
    float* const state = state_.in(scratch);
    const auto row = [&](Index item) {
      return GruRow{units_, input_sums_.in(scratch) + sequence_.row(step, item) * Op::gate_count * units_,
                    gate_sums_.in(scratch) + item * Op::candidate * units_};
    };
    gates_.multiply(batch, state, gate_sums_.in(scratch), product_scratch_.in(scratch));
    for (Index item = 0; !params_.reset_after && item < batch; ++item)
      reset_(row(item), state + item * units_, reset_state_.in(scratch) + item * units_);
    candidate_.multiply(batch, params_.reset_after ? state : reset_state_.in(scratch), recalled_.in(scratch),
                        product_scratch_.in(scratch));
    for (Index item = 0; item < batch; ++item) {
      float* const recalled = recalled_.in(scratch) + item * units_;
      if (params_.reset_after) reset_(row(item), recalled, recalled);
      advance_(row(item), recalled, state + item * units_);
      std::copy_n(state + item * units_, units_, output + sequence_.row(step, item) * units_);
    }
  }

  GruParams params_;
  Index units_;
  MatrixProduct input_;
  MatrixProduct gates_;
  MatrixProduct candidate_;
  void (*reset_)(const GruRow&, const float*, float*);
  void (*advance_)(const GruRow&, const float*, float*);

  lstm::Sequence sequence_;
  BufferLayout::Slot<float> input_sums_;
  BufferLayout::Slot<float> gate_sums_;
  BufferLayout::Slot<float> recalled_;
  BufferLayout::Slot<float> reset_state_;
  BufferLayout::Slot<float> state_;
  BufferLayout::Slot<std::byte> product_scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

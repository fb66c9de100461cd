#pragma once

// The LSTMs on the CPU. One matrix product takes the inputs of all steps to the stacked gates. Each step
// then multiplies the last output by the recurrent weights, and passes once over the gates.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

#include "weft/detail/cpu/gemm/matrix_product.hpp"
#include "weft/detail/cpu/recurrent/gates.hpp"
#include "weft/detail/cpu/runtime/flush_denormals.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/families/recurrent/stacking.hpp"

namespace weft::inline v1::detail::lstm::inline WEFT_FLAGS {

template <class Value>
std::vector<Value> with_slack(std::vector<Value> values) {
  values.resize(values.size() + max_lanes);
  return values;
}

/// A matrix, and what must be added to its products. It is packed before the operand's zero point is
/// known, so the share of that joins the bias.
template <class Sum>
class BiasedMatrix {
 public:
  BiasedMatrix(const Cpu& cpu, const AnyConstView& matrix, std::vector<Sum> bias, DataType operand)
      : product(cpu, matrix, {}, TensorInfo{operand}), bias_(std::move(bias)) {
    if constexpr (std::is_integral_v<Sum>) {
      const std::vector<std::int16_t> values = centered_values<std::int16_t>(matrix);
      for (auto row = values.begin(); row != values.end(); row += matrix.shape()[1])
        row_sums_.push_back(std::accumulate(row, row + matrix.shape()[1], Index{0}));
    }
    offsets_ = with_slack(bias_);
  }

  const Sum* offsets_for(std::int32_t zero_point) {
    if constexpr (std::is_integral_v<Sum>) {
      std::transform(
          bias_.begin(), bias_.end(), row_sums_.begin(), offsets_.begin(),
          [&](Index bias, Index row_sum) { return static_cast<Sum>(bias - zero_point * row_sum); });
    }
    return offsets_.data();
  }

  MatrixProduct product;

 private:
  std::vector<Sum> bias_;
  std::vector<Index> row_sums_;
  std::vector<Sum> offsets_;
};

template <class T>
class CpuKernel {
  static constexpr bool integer = std::is_integral_v<T>;
  using Sum =
      std::conditional_t<!integer, float, std::conditional_t<sizeof(T) == 1, std::int32_t, std::int64_t>>;
  using Value = Lane<Sum>;
  using StoredCell = std::conditional_t<integer, std::int16_t, T>;
  /// What the projection multiplies.
  using Hidden = std::conditional_t<integer, T, float>;

 public:
  template <class Params>
  CpuKernel(const Cpu& cpu, const Params& params, Weights weights)
      : CpuKernel(cpu, weights, Definition<Params>::options(params), Cell(infos_of(weights))) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    sequence_ = Sequence(gates_.options.form, inputs[data].shape);
    gates_.bias = bias_.data();
    gates_.peephole = peephole_.data();
    gates_.norm = norm_.data();
    if constexpr (integer) {
      gates_.integer = IntegerCell(gates_.options, weight_infos_, inputs);
      gates_.sigmoid = &Curve::sigmoid();
      gates_.gate_tanh = &Curve::tanh(gate_integer_bits);
      gates_.cell_tanh = &Curve::tanh(gates_.integer.cell_bits);
    }
    gates_.input_offsets = input_.offsets_for(inputs[data].quantization.zero_point);
    gates_.recurrent_offsets = recurrent_.offsets_for(inputs[output_state].quantization.zero_point);
    if (projection_) gates_.projection_offsets = projection_->offsets_for(gates_.integer.hidden.zero_point);
    plan_scratch();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// The state passes through the scratch, so any output may be the memory of an input.
  void run(const Call<Cpu>& call) {
    const FlushDenormals flush;
    const Cell& cell = gates_.cell;
    std::byte* scratch = call.scratch;
    const Index output_count = sequence_.batch * cell.outputs;
    std::copy_n(data_as<T>(call.inputs[output_state]), output_count, last_output_.in(scratch));
    std::fill_n(cells_.in(scratch), sequence_.batch * row_stride_, Value{});
    for (Index item = 0; item < sequence_.batch; ++item)
      load_cell_(data_as<StoredCell>(call.inputs[cell_state]) + item * cell.units, cell_row(scratch, item),
                 cell.units);

    multiply(input_, sequence_.rows(), call.inputs[data].data(), input_sums_, scratch);
    for (Index step = 0; step < sequence_.steps; ++step)
      run_step(step, data_as<T>(call.outputs[data]), scratch);

    std::copy_n(last_output_.in(scratch), output_count, data_as<T>(call.outputs[output_state]));
    for (Index item = 0; item < sequence_.batch; ++item)
      store_cell_(cell_row(scratch, item), data_as<StoredCell>(call.outputs[cell_state]) + item * cell.units,
                  cell.units);
  }

 private:
  template <class U>
  using Slot = BufferLayout::Slot<U>;

  template <class From, class To>
  using Convert = void (*)(const From*, To*, Index);

  /// The gates of this many units take a few microseconds.
  static constexpr Index units_per_task = 2048;

  /// The gates' matrices are stacked before they are packed, so layers share them by the weights that they
  /// came from.
  static BiasedMatrix<Sum> shared_matrix(Weights weights, Index which,
                                         FunctionRef<BiasedMatrix<Sum>()> make) {
    return *pack_once<BiasedMatrix<Sum>>(weights, std::array{which, static_cast<Index>(data_type_of<T>)}, 0,
                                         make);
  }

  CpuKernel(const Cpu& cpu, Weights weights, const LstmOptions& options, const Cell& cell)
      : cpu_(cpu),
        weight_infos_(infos_of(weights)),
        input_(shared_matrix(weights, 0,
                             [&] {
                               std::vector<Sum> bias = cell.normalized
                                                           ? std::vector<Sum>(cell.width())
                                                           : stacked_values<Sum>(weights, cell, gate_bias);
                               return BiasedMatrix<Sum>(cpu, stacked_matrix(weights, cell, input_weights),
                                                        std::move(bias), data_type_of<T>);
                             })),
        recurrent_(shared_matrix(weights, 1,
                                 [&] {
                                   return BiasedMatrix<Sum>(cpu,
                                                            stacked_matrix(weights, cell, recurrent_weights),
                                                            std::vector<Sum>(cell.width()), data_type_of<T>);
                                 })),
        bias_(with_slack(stacked_values<Value>(weights, cell, gate_bias))),
        peephole_(with_slack(stacked_values<Value>(weights, cell, peephole_weights))),
        norm_(with_slack(stacked_values<Value>(weights, cell, norm_weights))),
        gates_{.cell = cell, .options = options, .half_cell = std::is_same_v<T, half>},
        row_stride_(round_up(std::max(cell.units, cell.outputs), max_lanes)),
        advance_(cell.normalized ? WEFT_FOR_TARGET(features_of(cpu), advance_normalized_lstm<Sum>)
                                 : WEFT_FOR_TARGET(features_of(cpu), advance_lstm<Sum>)) {
    if (!cell.projected) return;
    projection_.emplace(cpu, weights[projection_weights],
                        vector_values<Sum>(weights[projection_bias], cell.outputs), data_type_of<Hidden>);
  }

  template <class From, class To>
  Convert<From, To> converter() const {
    return WEFT_FOR_TARGET(features_of(cpu_), convert_lstm_row<From, To>);
  }

  void plan_scratch() {
    const Cell& cell = gates_.cell;
    const Index batch = sequence_.batch;
    const Index projected_batch = cell.projected ? batch : 0;
    BufferLayout layout;
    input_sums_ = layout.add<Sum>(sequence_.rows() * cell.width() + max_lanes);
    step_sums_ = layout.add<Sum>(batch * std::max(cell.width(), cell.outputs) + max_lanes);
    last_output_ = layout.add<T>(batch * cell.outputs);
    hidden_ = layout.add<Hidden>(projected_batch * cell.units);
    cells_ = layout.add<Value>(batch * row_stride_);
    workspaces_ = layout.add<Value>(workers_of(cpu_) * workspace_size());
    product_scratch_ = layout.add(
        std::max({input_.product.scratch_bytes(sequence_.rows()), recurrent_.product.scratch_bytes(batch),
                  projection_ ? projection_->product.scratch_bytes(batch) : 0}));
    scratch_bytes_ = layout.bytes();
  }

  /// A thread's hidden values, and then its staged gates.
  Index workspace_size() const { return (1 + gate_count) * row_stride_; }
  Value* cell_row(std::byte* scratch, Index item) const { return cells_.in(scratch) + item * row_stride_; }

  void multiply(BiasedMatrix<Sum>& matrix, Index rows, const void* operand, Slot<Sum> sums,
                std::byte* scratch) {
    if (rows > 0) matrix.product.multiply(rows, operand, sums.in(scratch), product_scratch_.in(scratch));
  }

  void run_step(Index step, T* output, std::byte* scratch) {
    const Cell& cell = gates_.cell;
    const auto emit = [&](Index item, const Value* values) {
      store_output_(values, last_output_.in(scratch) + item * cell.outputs, cell.outputs);
      store_output_(values, output + sequence_.row(step, item) * cell.outputs, cell.outputs);
    };
    multiply(recurrent_, sequence_.batch, last_output_.in(scratch), step_sums_, scratch);
    parallel_for(cpu_, sequence_.batch, grain_, [&](Index first, Index last, int worker) {
      Value* hidden = workspaces_.in(scratch) + worker * workspace_size();
      for (Index item = first; item < last; ++item) {
        advance_(gates_, {.input_sums = input_sums_.in(scratch) + sequence_.row(step, item) * cell.width(),
                          .recurrent_sums = step_sums_.in(scratch) + item * cell.width(),
                          .cell = cell_row(scratch, item),
                          .hidden = hidden,
                          .staged = hidden + row_stride_});
        if (projection_) {
          store_hidden_(hidden, hidden_.in(scratch) + item * cell.units, cell.units);
        } else {
          emit(item, hidden);
        }
      }
    });
    if (!projection_) return;
    multiply(*projection_, sequence_.batch, hidden_.in(scratch), step_sums_, scratch);
    for (Index item = 0; item < sequence_.batch; ++item) {
      finish_projection_(gates_, step_sums_.in(scratch) + item * cell.outputs, workspaces_.in(scratch));
      emit(item, workspaces_.in(scratch));
    }
  }

  Cpu cpu_;
  std::vector<TensorInfo> weight_infos_;
  BiasedMatrix<Sum> input_;
  BiasedMatrix<Sum> recurrent_;
  std::optional<BiasedMatrix<Sum>> projection_;
  std::vector<Value> bias_;
  std::vector<Value> peephole_;
  std::vector<Value> norm_;
  GatePlan<Sum> gates_;
  Index row_stride_;
  Index grain_ = divide_up(units_per_task, gates_.cell.units);

  void (*advance_)(const GatePlan<Sum>&, const GateRow<Sum>&);
  void (*finish_projection_)(const GatePlan<Sum>&, const Sum*,
                             Value*) = WEFT_FOR_TARGET(features_of(cpu_), finish_lstm_projection<Sum>);
  Convert<StoredCell, Value> load_cell_ = converter<StoredCell, Value>();
  Convert<Value, StoredCell> store_cell_ = converter<Value, StoredCell>();
  Convert<Value, Hidden> store_hidden_ = converter<Value, Hidden>();
  Convert<Value, T> store_output_ = converter<Value, T>();

  Sequence sequence_;
  Slot<Sum> input_sums_;
  Slot<Sum> step_sums_;
  Slot<T> last_output_;
  Slot<Hidden> hidden_;
  Slot<Value> cells_;
  Slot<Value> workspaces_;
  Slot<std::byte> product_scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::lstm::inline WEFT_FLAGS

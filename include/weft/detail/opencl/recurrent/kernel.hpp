#pragma once

// The LSTMs on OpenCL. A step is a launch for its products, one for its gates and one for any projection,
// and none waits for the host. The first step's products include the input products of all steps.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/opencl/generated/recurrent.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/detail/operator/packing_scope.hpp"
#include "weft/ops/lstm.hpp"
#include "weft/ops/qlstm.hpp"
#include "weft/ops/quantized_lstm.hpp"
#include "weft/ops/reference.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"

namespace weft::inline v1::detail {

namespace lstm {

/// A work-item of a product has a tile of this many rows and columns.
inline constexpr int tile_side = 4;

/// A matrix [columns, depth] on the device, transposed so that neighbouring work-items read neighbouring
/// words.
struct DeviceMatrix {
  struct Product {
    int rows = 0;
    int depth = 0;
    int stride = 0;
    /// The depth is cut into this many parts, whose sums the reader adds up.
    int slices = 1;
    int operand_zero_point = 0;
    int weight_zero_point = 0;

    Index tiles() const { return divide_up(rows, tile_side) * Index{slices}; }
    Shape sums() const { return {slices, rows, stride}; }
  };

  Product product{};
  AnyDeviceTensor weights{};
  AnyDeviceTensor scales{};

  DeviceMatrix() = default;

  DeviceMatrix(const OpenCL& gpu, const AnyConstView& matrix)
      : product{.depth = static_cast<int>(matrix.shape()[1]),
                .stride = static_cast<int>(round_up(matrix.shape()[0], tile_side)),
                .weight_zero_point = matrix.quantization().zero_point} {
    const std::size_t size = size_of(matrix.type());
    AnyTensor transposed(TensorInfo{matrix.type(), {product.depth, product.stride}});
    std::vector<float> column_scales(product.stride);
    for (Index column = 0; column < matrix.shape()[0]; ++column) {
      column_scales[column] = matrix.quantization().scale_at(column);
      for (Index inner = 0; inner < product.depth; ++inner) {
        std::copy_n(data_as(matrix) + (column * product.depth + inner) * size, size,
                    data_as(transposed.view()) + (inner * product.stride + column) * size);
      }
    }
    weights = gpu.upload(transposed);
    scales = upload_values(gpu, column_scales);
  }

  void plan(Index rows, std::int32_t operand_zero_point) {
    product.rows = static_cast<int>(rows);
    product.operand_zero_point = operand_zero_point;
  }
};

class DeviceKernel {
 public:
  template <class Params>
  DeviceKernel(const OpenCL& gpu, const Params& params, Weights weights, DataType type)
      : DeviceKernel(gpu, weights, Definition<Params>::options(params), type) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    sequence_ = Sequence(options_.form, inputs[data].shape);
    if (!is_float(type_)) plan_integers(inputs);
    input_.plan(sequence_.rows(), inputs[data].quantization.zero_point);
    recurrent_.plan(sequence_.batch, inputs[output_state].quantization.zero_point);
    projection_.plan(sequence_.batch, integers_.hidden.zero_point);
    input_sums_.reserve(gpu_, {sum_type(), input_.product.sums()});
    recurrent_sums_.reserve(gpu_, {sum_type(), recurrent_.product.sums()});
    plan_launches();
  }

  void run(const Call<OpenCL>& call) {
    if (sequence_.steps == 0) {
      for (const Port port : {output_state, cell_state}) keep(call.inputs[port], call.outputs[port]);
    } else if (is_float(type_)) {
      run_steps(call, FloatCell{static_cast<int>(options_.activation), linear_range(options_.activation),
                                clip_range(options_.cell_clip), clip_range(options_.projection_clip)});
    } else {
      run_steps(call, integers_);
    }
  }

 private:
  DeviceMatrix shared_matrix(Weights weights, Index which, FunctionRef<AnyTensor()> gather) const {
    return *pack_once<DeviceMatrix>(weights, std::array{which}, 0, [&] {
      const AnyTensor matrix = gather();
      if (PackingScope* const scope = PackingScope::current())
        scope->charge(static_cast<Index>(matrix.info().bytes()));
      return DeviceMatrix(gpu_, matrix);
    });
  }

  struct FloatCell {
    int activation;
    Clamp linear;
    Clamp cell;
    Clamp projection;
    float epsilon = lstm_epsilon;
  };

  struct Step {
    int units;
    int outputs;
    int batch;
    int coupled;
    int peephole;
    int projected;
    int first_row;
    int row_stride;
  };

  static constexpr int group_width = 64;
  /// A single row gives a GPU too few work-items, so the recurrent product is also split along its depth.
  static constexpr int slice_depth = 32;
  static constexpr int most_slices = 16;

  DeviceKernel(const OpenCL& gpu, Weights weights, const LstmOptions& options, DataType type)
      : gpu_(gpu),
        options_(options),
        type_(type),
        weight_infos_(infos_of(weights)),
        cell_(weight_infos_),
        input_(shared_matrix(weights, 0, [&] { return stacked_matrix(weights, cell_, input_weights); })),
        recurrent_(
            shared_matrix(weights, 1, [&] { return stacked_matrix(weights, cell_, recurrent_weights); })) {
    recurrent_.product.slices = std::min(divide_up(recurrent_.product.depth, slice_depth), most_slices);
    if (cell_.projected)
      projection_ = shared_matrix(weights, 2, [&] { return AnyTensor(weights[projection_weights]); });
    visit_type<TypeList<float, std::int32_t, std::int64_t>>(sum_type(), [&]<class Sum>(Sum) {
      std::vector<Sum> vectors;
      for (const Part& part : {gate_bias, peephole_weights, norm_weights}) {
        const std::vector<Sum> values = stacked_values<Sum>(weights, cell_, part);
        vectors.insert(vectors.end(), values.begin(), values.end());
      }
      vectors_ = upload_values(gpu_, vectors);
      projection_bias_ = upload_values(gpu_, vector_values<Sum>(weights[projection_bias], cell_.outputs));
    });
  }

  DataType sum_type() const {
    if (is_float(type_)) return DataType::float32;
    return is_8bit(type_) ? DataType::int32 : DataType::int64;
  }

  void plan_integers(Infos inputs) {
    const int old_bits = integers_.cell_bits;
    integers_ = IntegerCell(options_, weight_infos_, inputs);
    if (curves_.memory() != nullptr && integers_.cell_bits == old_bits) return;
    std::vector<std::int16_t> tables;
    for (const Curve* curve :
         {&Curve::sigmoid(), &Curve::tanh(gate_integer_bits), &Curve::tanh(integers_.cell_bits)})
      tables.insert(tables.end(), curve->table().begin(), curve->table().end());
    curves_ = upload_values(gpu_, tables);
  }

  void plan_launches() {
    const Index batch = sequence_.batch;
    const Defines defines{{"T", type_},
                          {"INPUT_WEIGHT", input_.weights.type()},
                          {"RECURRENT_WEIGHT", recurrent_.weights.type()},
                          {"PROJECTION_WEIGHT", (cell_.projected ? projection_ : recurrent_).weights.type()}};
    const auto prepare = [&](Launch& launch, std::string_view kernel, const Grid& items) {
      launch.select(generated::recurrent, kernel, defines);
      launch.cover(items, {group_width});
    };
    const Index columns = recurrent_.product.stride / tile_side;
    prepare(first_multiply_, "multiply", {columns, recurrent_.product.tiles() + input_.product.tiles()});
    prepare(multiply_, "multiply", {columns, recurrent_.product.tiles()});
    prepare(advance_, cell_.normalized ? "advance_normalized" : "advance", {cell_.units, batch});
    if (cell_.normalized) {
      advance_.cover_groups({1, batch}, {group_width});
      staged_.reserve(gpu_, {DataType::int32, {batch, gate_count + 1, cell_.units}});
      shares_.reserve(gpu_, {DataType::int64, {batch, group_width}});
    }
    if (cell_.projected) {
      prepare(project_, "project", {projection_.product.stride / tile_side, batch});
      hidden_.reserve(gpu_, {is_float(type_) ? DataType::float32 : type_, {batch, cell_.units}});
    }
  }

  void keep(const AnyDeviceTensor& state, const AnyDeviceTensor& next) const {
    const auto place = [](const AnyDeviceTensor& tensor) {
      return std::pair(tensor.memory()->root, tensor.memory()->origin + tensor.byte_offset());
    };
    if (place(state) != place(next)) gpu_.copy(state, next);
  }

  Step step_at(Index step) const {
    return {.units = static_cast<int>(cell_.units),
            .outputs = static_cast<int>(cell_.outputs),
            .batch = static_cast<int>(sequence_.batch),
            .coupled = cell_.coupled,
            .peephole = cell_.peephole,
            .projected = cell_.projected,
            .first_row = static_cast<int>(sequence_.row(step, 0)),
            .row_stride = static_cast<int>(sequence_.batch_stride)};
  }

  template <class Constants>
  void run_steps(const Call<OpenCL>& call, const Constants& constants) {
    const auto& outputs = call.outputs;
    for (Index index = 0; index < sequence_.steps; ++index) {
      const Step step = step_at(index);
      const std::span<const AnyDeviceTensor> state = index == 0 ? call.inputs : outputs;
      Launch& multiply = index == 0 ? first_multiply_ : multiply_;
      multiply(recurrent_.product, state[output_state], recurrent_.weights, recurrent_.scales,
               recurrent_sums_.tensor(), input_.product, call.inputs[data], input_.weights, input_.scales,
               input_sums_.tensor());
      const auto advance = [&](const auto&... scratch) {
        advance_(step, constants, recurrent_.product, input_sums_.tensor(), recurrent_sums_.tensor(),
                 vectors_, curves_, state[cell_state], outputs[cell_state],
                 cell_.projected ? hidden_.tensor() : outputs[output_state], outputs[data], scratch...);
      };
      cell_.normalized ? advance(staged_.tensor(), shares_.tensor()) : advance();
      if (!cell_.projected) continue;
      project_(step, constants, projection_.product, hidden_.tensor(), projection_.weights,
               projection_.scales, projection_bias_, outputs[output_state], outputs[data]);
    }
  }

  OpenCL gpu_;
  LstmOptions options_;
  DataType type_;
  std::vector<TensorInfo> weight_infos_;
  Cell cell_;
  DeviceMatrix input_;
  DeviceMatrix recurrent_;
  DeviceMatrix projection_;
  AnyDeviceTensor vectors_;
  AnyDeviceTensor projection_bias_;

  Sequence sequence_;
  IntegerCell integers_;
  AnyDeviceTensor curves_;
  DeviceScratch input_sums_;
  DeviceScratch recurrent_sums_;
  DeviceScratch hidden_;
  DeviceScratch staged_;
  DeviceScratch shares_;
  Launch first_multiply_{gpu_};
  Launch multiply_{gpu_};
  Launch advance_{gpu_};
  Launch project_{gpu_};
};

}  // namespace lstm

template <lstm::Recurrent Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = lstm::DeviceKernel;
};

}  // namespace weft::inline v1::detail

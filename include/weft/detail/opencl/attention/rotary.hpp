#pragma once

#include <array>
#include <cstdint>

#include "weft/detail/opencl/generated/rotary.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/ops/rotary_embedding.hpp"

namespace weft::inline v1::detail {

/// The plain struct has the layout of that in kernels_cl/rotary.cl.j2.
class DeviceRotary {
 public:
  DeviceRotary(const OpenCL& gpu, const RotaryEmbeddingParams& params, Weights /*weights*/)
      : params_(params), launch_(gpu), fault_(gpu, {bad_position_found, bad_position_limit}) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    const Rotation rotation = Definition<RotaryEmbeddingParams>::rotation(params_, inputs);
    const Index row_items = rotation.size - rotation.pairs;
    plan_ = {.row_items = Divisor(row_items),
             .inner = Divisor(rotation.extents[2]),
             .middle = Divisor(rotation.extents[1]),
             .strides = {device_int(rotation.strides[0]), device_int(rotation.strides[1]),
                         device_int(rotation.strides[2])},
             .items = device_int(rotation.rows() * row_items),
             .size = device_int(rotation.size),
             .pairs = device_int(rotation.pairs),
             .table_rows = device_int(rotation.table_rows),
             .interleaved = params_.interleaved,
             .per_element = params_.per_element};
    launch_.select(
        generated::rotary, "rotate_pairs",
        {{"T", inputs[0].type}, {"POSITION", inputs.size() == 4 ? inputs[3].type : DataType::int32}});
    launch_.cover({plan_.items});
  }

  void run(const Call<OpenCL>& call) {
    launch_(call.inputs[0], call.inputs[1], call.inputs[2],
            call.inputs.size() == 4 ? call.inputs[3] : InputOf<OpenCL>(), call.outputs[0], plan_, fault_);
  }

 private:
  struct Plan {
    Divisor row_items, inner, middle;
    std::array<std::int32_t, 3> strides;
    std::int32_t items, size, pairs, table_rows, interleaved, per_element;
  };

  RotaryEmbeddingParams params_;
  Launch launch_;
  DeviceFault fault_;
  Plan plan_{};
};

template <class T>
struct Implementation<RotaryEmbeddingParams, T, OpenCL> {
  using Kernel = DeviceRotary;
};

}  // namespace weft::inline v1::detail

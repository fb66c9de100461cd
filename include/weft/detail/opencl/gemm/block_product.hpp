#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>

#include "weft/detail/families/gemm/nibble_panels.hpp"
#include "weft/detail/opencl/generated/blocks.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/operator/packing_scope.hpp"
#include "weft/ops/dynamic_fully_connected.hpp"

namespace weft::inline v1::detail {

/// A fully connected layer on block weights, which stay packed. The products are of floats, so inputs that
/// are quantised as they run are only rounded first. The plain structs have the layout of those in
/// kernels_cl/blocks.cl.j2.
class DeviceBlockProduct {
 public:
  DeviceBlockProduct(const OpenCL& gpu, const FullyConnectedParams& params, Weights weights)
      : format_(weights[0].info(), panel_width),
        activation_(params.activation),
        biases_(upload_values(gpu, padded_biases(format_, weights[1]))),
        round_(gpu),
        multiply_(gpu) {
    panels_ = pack_once<Panels>(weights.first(1), {}, format_.bytes(), [&] {
      Tensor<std::uint8_t> packed({format_.bytes()});
      format_.pack(weights[0], reinterpret_cast<std::byte*>(packed.data()));
      return Panels{gpu.upload(packed)};
    });
  }

  DeviceBlockProduct(const OpenCL& gpu, const DynamicFullyConnectedParams& params, Weights weights)
      : DeviceBlockProduct(gpu, params.layer, weights) {
    rounds_ = true;
  }

  void plan(Infos inputs, Infos /*outputs*/) {
    const Chunks& chunks = format_.chunks;
    const Index rows = inputs[0].shape.size() / chunks.inputs;
    product_ = {.chunks = {device_int(chunks.inputs), device_int(chunks.block_size),
                           device_int(chunks.count()), Divisor(chunks.per_block)},
                .rows = device_int(rows),
                .columns = device_int(format_.columns),
                .steps = device_int(chunks.steps()),
                .planes = device_int(format_.planes),
                .has_half_scales = format_.has_half_scales,
                .scales_offset = device_int(format_.scales_offset()),
                .zeros_offset = format_.has_zeros ? device_int(format_.zeros_offset()) : 0,
                .record_bytes = device_int(format_.record_bytes()),
                .panels = Divisor(format_.count()),
                .activation = activation_};
    // A few rows have only their depth to share out among many work-items.
    const int tile_rows = rows <= 4 ? 1 : 8;
    const std::size_t item_bytes = 4 * sizeof(float) * tile_rows;
    const int group = group_size(multiply_.gpu(), tile_rows == 1 ? 256 : 64, item_bytes);
    const Defines defines{{"T", inputs[0].type}, {"ROWS", tile_rows}, {"WIDTH", panel_width}};
    multiply_.select(generated::blocks, "multiply", defines);
    require<Unsupported>(std::min<Index>(group, multiply_.max_group_size()) >= panel_width / 4,
                         "OpenCL: the device's work-groups are too small for block weights");
    multiply_.cover_groups({divide_up<Index>(rows, tile_rows) * format_.count()}, {group});
    shared_ = {item_bytes * group};
    if (!rounds_) return;
    rounded_.reserve(round_.gpu(), inputs[0]);
    round_.select(generated::blocks, "round_chunks", defines);
    round_.cover({rows * chunks.count()});
  }

  void run(const Call<OpenCL>& call) {
    if (rounds_) {
      const int count = product_.chunks.count;
      round_(call.inputs[0], rounded_.tensor(), product_.chunks, Divisor(count), product_.rows * count);
    }
    multiply_(rounds_ ? InputOf<OpenCL>(rounded_.tensor()) : call.inputs[0], panels_->bytes, biases_,
              call.outputs[0], product_, shared_);
  }

  static std::string_view variant() { return "blocks"; }

 private:
  static constexpr int panel_width = 32;

  struct Panels {
    AnyDeviceTensor bytes;
  };

  struct Product {
    struct {
      std::int32_t inputs, block_size, count;
      Divisor per_block;
    } chunks;
    std::int32_t rows, columns, steps, planes, has_half_scales, scales_offset, zeros_offset, record_bytes;
    Divisor panels;
    Clamp activation;
  };

  NibblePanels format_;
  Clamp activation_;
  AnyDeviceTensor biases_;
  std::shared_ptr<const Panels> panels_;
  bool rounds_ = false;
  Launch round_;
  Launch multiply_;
  DeviceScratch rounded_;
  Product product_{};
  LocalMemory shared_{};
};

struct ByDeviceBlockProduct {
  using Kernel = DeviceBlockProduct;
};

}  // namespace weft::inline v1::detail

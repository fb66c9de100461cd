#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "weft/detail/cpu/gemm/convolution.hpp"
#include "weft/ops/conv2d.hpp"

#define WEFT_KERNELS "weft/detail/cpu/gemm/winograd.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A float 3x3 convolution by Winograd's F(2x2, 3x3): 16 products for each 2x2 tile of outputs in place of
/// 36. A band of tiles is transformed into 16 matrices, each is multiplied by its own weights, and the
/// products are transformed back. Larger tiles would save more, but lose too much precision.
class Winograd final : public ConvolutionShortcut {
 public:
  /// With fewer channels the transforms cost more than they save; with more, reading 16/9 of the weights
  /// does.
  static std::unique_ptr<ConvolutionShortcut> make(const Cpu& cpu, const ConvolutionForm& form,
                                                   const GemmWeights& packed) {
    const auto moderate = [](Index channels) { return channels >= max_lanes && channels <= 256; };
    const auto is_plain_three = [](const WindowAxis& axis) {
      return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    const Filter& filter = form.filter;
    const bool suits = is_plain_three(form.window[1]) && is_plain_three(form.window[2]) &&
                       filter.groups == 1 && moderate(filter.outputs) && moderate(filter.inputs);
    return std::unique_ptr<ConvolutionShortcut>(suits ? new Winograd(cpu, packed) : nullptr);
  }

  /// Starts from the filter as the implicit GEMM has packed it.
  WEFT_COLD Winograd(const Cpu& cpu, const GemmWeights& filter)
      : cpu_(cpu),
        outputs_(filter.matrix.columns()),
        inputs_(filter.matrix.stretch_length() / 3),
        zeros_(inputs_),
        biases_(filter.float_biases.begin(), filter.float_biases.begin() + outputs_),
        gemm_(transform_filter(filter.matrix)) {
    gemm_.plan({DataType::float32}, 0, {DataType::float32}, {});
  }

  std::unique_ptr<ConvolutionShortcut> clone() const override {
    return std::unique_ptr<ConvolutionShortcut>(new Winograd(*this));
  }

  std::string_view name() const override { return "winograd 2x2"; }

  /// It pays on an output that has the tiles to fill the micro-kernels, and few that are cut off.
  std::optional<std::size_t> plan(const Convolution& conv, const Clamp& activation) override {
    if (conv.output.height() < 6 || conv.output.width() < 6) return std::nullopt;
    conv_ = conv;
    activation_ = activation;
    // Small matrices take bands that stay in the first-level cache.
    band_tiles_ = std::clamp<Index>(tile_count(), 1, inputs_ + outputs_ <= 64 ? 16 : 64);
    return workers_of(cpu_) * worker_floats() * sizeof(float);
  }

  /// Returns false if it met an infinity or a NaN, which the transforms spread to other outputs.
  bool run(const Call<Cpu>& call) const override {
    const Index tiles = tile_count();
    const Index grain = std::max(worthwhile_macs / (points * inputs_ * outputs_),
                                 std::min(band_tiles_, tiles / workers_of(cpu_)));
    std::atomic<bool> finite = true;
    parallel_for(cpu_, tiles, grain, [&](Index first, Index last, int worker) {
      const Index band = divide_up(last - first, divide_up(last - first, band_tiles_));
      Relay::Leg leg(call.relay, worker);
      Index line = divide_up(first, tiles_across());  // the first that is all this thread's
      for (; first < last; first += band) {
        const Index end = std::min(first + band, last);
        if (!run_band(call, {first, end}, reinterpret_cast<float*>(call.scratch) + worker * worker_floats()))
          finite = false;
        for (; line < end / tiles_across(); ++line) leg.finish({line_start(line), line_start(line + 1)});
      }
    });
    return finite;
  }

 private:
  static constexpr Index points = 16;

  /// The first output of a tile.
  struct Tile {
    Index image;
    Index top;
    Index left;
  };

  /// Calls `visit(row, tile)` for the tiles of a band, with no division between them.
  template <class Visit>
  WEFT_INLINE void for_each_tile(IndexRange band, const Visit& visit) const {
    const Index line = band.first / tiles_across();
    Tile tile{line / tiles_down(), line % tiles_down() * 2, band.first % tiles_across() * 2};
    for (Index row = 0; row < band.size(); ++row) {
      visit(row, tile);
      tile.left += 2;
      if (tile.left >= conv_.output.width()) tile = {tile.image, tile.top + 2, 0};
      if (tile.top >= conv_.output.height()) tile = {tile.image + 1, 0, 0};
    }
  }

  /// The first element of the output in a line of tiles. Lines are counted through all images.
  Index line_start(Index line) const {
    const Volume& output = conv_.output;
    return (line / tiles_down() * output.height() + line % tiles_down() * 2) * output.width() *
           output.channels;
  }

  Index tile_count() const { return conv_.output.batch * tiles_down() * tiles_across(); }
  Index tiles_down() const { return divide_up(conv_.output.height(), 2); }
  Index tiles_across() const { return divide_up(conv_.output.width(), 2); }
  /// A line more than the matrix, so that the 16 fall into different sets of the cache.
  Index matrix_stride(Index channels) const {
    return round_up(band_tiles_ * channels, max_lanes) + max_lanes;
  }
  Index worker_floats() const {
    return points * (matrix_stride(inputs_) + matrix_stride(outputs_)) + round_up(outputs_, max_lanes);
  }

  /// The 16 matrices, as the stretches of one. Its panels have the columns of the filter's.
  std::shared_ptr<const GemmWeights> transform_filter(const PackedMatrix& filter) const {
    const std::array<Index, points> stretches{};
    const MatrixSource source{Filter::outputs_first(outputs_, {1, 4, 4}, inputs_), 0, outputs_, stretches};
    const std::array form{identity_of(filter.weights(filter.panels()[0]).data())};
    return pack_once<GemmWeights>({}, form, PackedMatrix::bytes_for(filter.kernels(), source), [&] {
      GemmWeights weights;
      weights.reshape(filter.kernels(), source, false, cpu_.allocator());
      const auto transform = WEFT_FOR_TARGET(features_of(cpu_), winograd_filter<float>);
      for (const PackedMatrix::Panel& panel : filter.panels()) {
        transform(reinterpret_cast<const float*>(filter.weights(panel).data()),
                  reinterpret_cast<float*>(weights.matrix.weights(panel).data()),
                  inputs_ * panel.vectors * filter.kernels().lanes);
      }
      return weights;
    });
  }

  /// The pixels of a square whose corner is `shift` before a tile's. Those outside are `outside`.
  template <int Side, class T>
  WEFT_INLINE static std::array<T*, Side * Side> square(T* data, const Volume& volume, const Tile& tile,
                                                        const std::array<Index, 2>& shift, T* outside) {
    const Index top = tile.top - shift[0];
    const Index left = tile.left - shift[1];
    const Index corner = (tile.image * volume.height() + top) * volume.width() + left;
    std::array<T*, Side * Side> pixels;
    if (top >= 0 && left >= 0 && top + Side <= volume.height() && left + Side <= volume.width()) [[likely]] {
      WEFT_UNROLL
      for (int index = 0; index < Side * Side; ++index)
        pixels[index] = data + (corner + index / Side * volume.width() + index % Side) * volume.channels;
      return pixels;
    }
    for (int index = 0; index < Side * Side; ++index) {
      const auto inside = [](Index position, Index extent) {
        return static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(extent);
      };
      const bool exists =
          inside(top + index / Side, volume.height()) && inside(left + index % Side, volume.width());
      pixels[index] =
          exists ? data + (corner + index / Side * volume.width() + index % Side) * volume.channels : outside;
    }
    return pixels;
  }

  void multiply(const float* transformed, float* products, Index rows) const {
    const PackedMatrix& matrix = gemm_.matrix();
    for (const PackedMatrix::Panel& panel : matrix.panels()) {
      const std::size_t bytes = matrix.weights(panel).size() / points;
      PanelJob job =
          gemm_.job({{reinterpret_cast<const std::byte*>(transformed), inputs_ * Index{sizeof(float)}}, rows},
                    {reinterpret_cast<std::byte*>(products), outputs_ * Index{sizeof(float)}}, panel);
      for (Index point = 0; point < points; ++point) {
        job.upcoming = {job.weights + bytes, point + 1 < points ? bytes : 0};
        matrix.kernel(panel)(job);
        job.weights += bytes;
        job.patches.walk.origin += matrix_stride(inputs_) * sizeof(float);
        job.output.origin += matrix_stride(outputs_) * sizeof(float);
      }
    }
  }

  bool run_band(const Call<Cpu>& call, IndexRange tiles, float* scratch) const {
    const Index input_stride = matrix_stride(inputs_);
    const Index product_stride = matrix_stride(outputs_);
    float* const products = scratch + points * input_stride;
    float* const discarded = products + points * product_stride;
    const auto transform_input = WEFT_FOR_TARGET(features_of(cpu_), winograd_input<float>);
    const auto transform_output = WEFT_FOR_TARGET(features_of(cpu_), winograd_output<float>);
    for_each_tile(tiles, [&](Index row, const Tile& tile) {
      transform_input(square<4>(data_as<float>(call.inputs[0]), conv_.input, tile,
                                {conv_.window[1].before, conv_.window[2].before}, zeros_.data()),
                      inputs_, scratch + row * inputs_, input_stride);
    });
    multiply(scratch, products, tiles.size());
    bool finite = true;
    for_each_tile(tiles, [&](Index row, const Tile& tile) {
      finite &=
          transform_output(products + row * outputs_, product_stride, biases_, activation_,
                           square<2>(data_as<float>(call.outputs[0]), conv_.output, tile, {}, discarded));
    });
    return finite;
  }

  Cpu cpu_;
  Index outputs_;
  Index inputs_;
  std::vector<float> zeros_;
  std::vector<float> biases_;
  Gemm gemm_;
  Convolution conv_;
  Clamp activation_;
  Index band_tiles_ = 1;
};

/// Those of Conv2d, which in float has Winograd's shortcut.
template <class T>
ConvolutionRoutines conv2d_routines(const Cpu& cpu, Weights weights) {
  ConvolutionRoutines routines = convolution_routines<T>(cpu, weights);
  if constexpr (std::same_as<T, float>) routines.make_shortcut = Winograd::make;
  return routines;
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

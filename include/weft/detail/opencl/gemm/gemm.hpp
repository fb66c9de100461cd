#pragma once

#include <array>
#include <bit>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "weft/detail/opencl/gemm/estimate.hpp"
#include "weft/detail/opencl/gemm/prologue.hpp"
#include "weft/detail/opencl/generated/gemm.hpp"

namespace weft::inline v1::detail {

/// The kernel's `Geometry`.
struct GemmArguments {
  struct PlaneAxis {
    Divisor extent{};
    int input_stride = 0;
    int weight_stride = 0;
  };

  /// The innermost first.
  using Planes = std::array<PlaneAxis, 4>;

  int rows = 0;
  int columns = 0;
  int steps = 0;
  int channels = 0;
  int input_pitch = 0;
  int weight_pitch = 0;
  int whole_chunks = 0;
  int whole_quads = 0;
  int whole_words = 0;
  int whole_results = 0;
  Divisor chunks{};
  std::array<ConvolutionAxis, 3> axes{};
  Divisor column_blocks{};
  Divisor row_blocks{};
  Planes planes{};
  int pixel_plane_stride = 0;
  int channel_plane_stride = 0;
  int slot_plane_stride = 0;
  int patch_width = 0;
  Divisor patches_across{};
  Divisor patches_down{};
};

inline WeightLayout gemm_layout(const Filter& filter, const SumFormat& format) {
  return {filter, round_up<Index>(filter.inputs, format.chunk_channels()), format.word_channels()};
}

/// The launch of the implicit GEMM for one convolution, in any of its variants.
class GemmLaunch {
 public:
  GemmLaunch(const OpenCL& gpu, const SumFormat& format, bool with_winograd = false)
      : format_(format),
        dot_(format.arithmetic == Arithmetic::bytes ? dot_instruction(gpu.device()) : "PORTABLE"),
        variants_(
            std::make_shared<const std::vector<GemmVariant>>(gemm_variants(gpu, format, with_winograd))),
        launch_(gpu) {}

  const OpenCL& gpu() const { return launch_.gpu(); }
  const Convolution& convolution() const { return conv_; }
  std::span<const GemmVariant> variants() const { return *variants_; }
  double estimate(const GemmVariant& variant) const { return estimate_gemm(gpu(), size(), variant); }
  std::string problem() const {
    return text("gemm ", format_, ' ', describe(conv_), " planes ", size().planes);
  }

  void plan(const Convolution& conv) {
    const WeightLayout layout = gemm_layout(conv.filter, format_);
    const Index chunks = layout.inputs / format_.chunk_channels();
    conv_ = conv;
    geometry_ = {.columns = narrow(conv.filter.group_outputs()),
                 .steps = narrow(conv.filter.taps() * chunks),
                 .channels = narrow(conv.filter.inputs),
                 .input_pitch = narrow(conv.input.channels),
                 .weight_pitch = narrow(layout.pitch()),
                 .chunks = Divisor(chunks)};
    Index rows = conv.output.batch;
    for (std::size_t axis = 0; axis < geometry_.axes.size(); ++axis) {
      geometry_.axes[axis] = ConvolutionAxis(conv, axis, conv.transposed ? conv.window[axis].stride : 1);
      rows *= geometry_.axes[axis].positions.value;
    }
    geometry_.rows = rows_ = narrow(rows);
    if (conv.transposed) {
      const auto phases = [&](std::size_t axis) {
        return Divisor(std::min(conv.window[axis].stride, conv.output.extents[axis]));
      };
      geometry_.planes = {{{phases(2)}, {phases(1)}}};
    } else {
      geometry_.planes[0] = {Divisor(conv.filter.groups), geometry_.channels,
                             narrow(layout.group_size() / layout.word_channels)};
      geometry_.channel_plane_stride = geometry_.columns;
      geometry_.slot_plane_stride = geometry_.weight_pitch;
    }
  }

  /// Repeats the planned product over batches of matrices, whose outputs follow each other.
  void repeat(const GemmArguments::Planes& batches) {
    geometry_.planes = batches;
    geometry_.pixel_plane_stride = geometry_.rows;
    geometry_.channel_plane_stride = geometry_.slot_plane_stride = 0;
  }

  /// Whether the output is int32, and takes the sums as they are. A variant must be chosen after this.
  void store_sums(bool sums) { stores_sums_ = sums; }

  GemmSize size() const {
    Index planes = 1;
    for (const GemmArguments::PlaneAxis& axis : geometry_.planes) planes *= axis.extent.value;
    return {rows_, geometry_.columns,
            conv_.transposed ? divide_up<Index>(geometry_.steps, planes) : geometry_.steps, planes};
  }

  /// The same where each block is a patch, which may reach past its image.
  GemmSize size_in_patches(const GemmVariant& variant) const {
    const Patch patch(variant);
    GemmSize whole = size();
    whole.rows =
        conv_.output.batch * patch.down(conv_.output) * patch.across(conv_.output) * variant.block_rows();
    return whole;
  }

  /// Whether the device has the local memory for a prologue that needs so much beside the rows.
  bool has_room(const GemmVariant& variant, std::size_t spare_bytes, bool in_patches = false) const {
    constexpr std::size_t drivers_own = 64;
    return staged_memory(variant, in_patches).bytes + spare_memory(variant, spare_bytes).bytes +
               drivers_own <=
           gpu().device().local_memory_bytes;
  }

  /// Gives a pointwise convolution a prologue. A variant must be chosen after this.
  void set_prologue(GemmPrologue prologue) { prologue_ = std::move(prologue); }

  void use(const GemmVariant& variant, const DeviceFilter& filter, bool aligned = true) {
    const Patch patch(variant);
    const GemmSize covered = prologue_.expands ? size_in_patches(variant) : size();
    variant_ = variant;
    geometry_.rows = narrow(covered.rows);
    geometry_.whole_chunks = aligned && geometry_.channels % format_.chunk_channels() == 0;
    geometry_.whole_quads = aligned && geometry_.channels % 4 == 0;
    geometry_.whole_words = aligned && geometry_.channels % format_.word_channels() == 0;
    geometry_.whole_results = aligned && geometry_.columns % 4 == 0 && filter.sink().form().has_whole_quads;
    geometry_.column_blocks = Divisor(divide_up<Index>(geometry_.columns, variant.block_columns()));
    geometry_.row_blocks = Divisor(divide_up<Index>(geometry_.rows, variant.block_rows()));
    geometry_.patch_width = prologue_.expands ? patch.width : 0;
    geometry_.patches_across = Divisor(patch.across(conv_.output));
    geometry_.patches_down = Divisor(patch.down(conv_.output));
    aligned_.reset();
    SinkForm form = filter.sink().form();
    // An item of a split reduction finishes a single result, so the code is short enough for all to share.
    form.halves_residual |= variant.slices > 1;
    launch_.select(generated::gemm, "gemm", form.added_to(defines()));
    // NVIDIA's driver reports a limit of 256 for kernels that it runs in larger groups, so only a launch can
    // tell.
    const bool is_in_doubt =
        gpu().runtime().traits.rehearses_launches || variant.group() > launch_.max_group_size();
    if (is_in_doubt && !launch_.is_proven()) rehearse(filter.sink());
    launch_.cover_groups({covered.blocks(variant)}, {variant.group()});
    aligned_ = aligned;
  }

  void run(const DeviceFilter& filter, const Call<OpenCL>& call, const AnyDeviceTensor& weights) {
    if (const bool aligned = is_aligned(call); aligned != aligned_) use(variant_, filter, aligned);
    const auto shift = [](int count) { return std::countr_zero(static_cast<unsigned>(count)); };
    const std::array team{shift(variant_.across), shift(variant_.down)};
    prologue_.pass(
        variant_, staged_memory(variant_, prologue_.expands), spare_memory(variant_, prologue_.spare_bytes),
        [&](const auto&... more) { filter.launch(launch_, call, weights, geometry_, team, more...); });
  }

 private:
  /// Sizes fit, because no tensor has 2^31 elements.
  static int narrow(Index size) { return static_cast<int>(size); }

  /// Launches one group on an empty product, which touches no tensor, so that a driver's refusal comes while
  /// there is still a choice. The kernel must not return early for it: PoCL miscompiles a barrier that a
  /// branch can skip.
  void rehearse(const DeviceSink& sink) {
    const AnyDeviceTensor none;
    GemmArguments empty;
    empty.chunks.value = 0;  // from which a transposed convolution counts its steps
    launch_.cover_groups({}, {variant_.group()});
    GemmPrologue{prologue_.kind}.pass(variant_, {vector_bytes}, spare_memory(variant_, 0),
                                      [&](const auto&... more) {
                                        sink.launch(launch_, {none, none, none, none, none}, SumConstants{},
                                                    empty, std::array{0, 0}, more...);
                                      });
  }

  LocalMemory staged_memory(const GemmVariant& variant, bool in_patches) const {
    const int rows = in_patches ? variant.block_rows() : std::min(variant.block_rows(), rows_);
    return {vector_bytes * rows * (geometry_.steps + 1)};
  }

  /// A prologue that wants any may pass a vector for each item through it.
  LocalMemory spare_memory(const GemmVariant& variant, std::size_t wanted) const {
    return {std::max(
        {wanted, variant.local_bytes(format_), wanted > 0 ? vector_bytes * variant.group() : vector_bytes})};
  }

  std::string_view mode() const {
    if (conv_.transposed) return "TRANSPOSED";
    const bool flat = conv_.window[0] == WindowAxis{};
    const bool has_prologue = prologue_.kind != GemmPrologue::Kind::none;
    const bool reads_whole = (has_prologue ? geometry_.whole_quads : geometry_.whole_chunks) != 0;
    if (!flat || !reads_whole || geometry_.whole_results == 0) return "GENERAL";
    if (conv_.window == Window{}) return "POINTWISE";
    return conv_.input.depth() == 1 ? "IMAGE" : "GENERAL";
  }

  Defines defines() const {
    Defines defines = format_.defines();
    defines.add({"DOT", dot_}).add({"WEIGHT_OFFSET", format_.weight_zero_point != 0}).add({"MODE", mode()});
    defines.add({"METHOD", variant_.method_name()})
        .add({"ROWS", variant_.rows})
        .add({"QUADS", variant_.quads});
    defines.add({"GROUP", variant_.group()})
        .add({"SPLIT", variant_.slices > 1})
        .add({"DEPTH", variant_.depth});
    if (variant_.stages_operands()) defines.add({"ACROSS", variant_.across});
    defines.add({"PROLOGUE", static_cast<Index>(prologue_.kind)});
    defines.add({"DEPTHWISE", prologue_.window}).add({"DEPTHWISE_W", prologue_.tap_type});
    if (variant_.halves != HalfArithmetic::none)
      defines.add({"IN_HALF", static_cast<Index>(variant_.halves)});
    if (stores_sums_) defines.add({"STORES_SUMS", 1});
    return defines;
  }

  SumFormat format_;
  std::string_view dot_;
  std::shared_ptr<const std::vector<GemmVariant>> variants_;
  Convolution conv_;
  int rows_ = 0;
  GemmArguments geometry_;
  GemmVariant variant_;
  bool stores_sums_ = false;
  GemmPrologue prologue_;
  /// Whether the selected program is for aligned tensors.
  std::optional<bool> aligned_;
  Launch launch_;
};

}  // namespace weft::inline v1::detail

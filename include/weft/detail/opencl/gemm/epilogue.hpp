#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "weft/detail/opencl/map/links.hpp"
#include "weft/detail/operator/merger.hpp"

namespace weft::inline v1::detail {

/// The kernels' `Epilogue`.
struct EpilogueArguments {
  /// Where a tensor that broadcasts to the output has the element for a pixel and a channel.
  struct Operand {
    /// The pixels come in periods of so many.
    Divisor period{};
    int period_stride = 0;
    int pixel_stride = 0;
    int channel_stride = 0;
    /// Makes a byte that was read with a sign unsigned.
    int mask = -1;

    /// Nothing if the pixels repeat in a more intricate way.
    static std::optional<Operand> of(const TensorInfo& operand, const Shape& output) {
      Shape own;
      Shape pixels;
      for (int axis = 0; axis + 1 < output.rank(); ++axis) {
        own.push_back(aligned_extent(operand.shape, axis, output.rank()));
        pixels.push_back(output[axis]);
      }
      const Broadcast broadcast(std::array{TensorInfo{operand.type, own}}, pixels);
      if (broadcast.rank > 2) return std::nullopt;
      const Index channels = aligned_extent(operand.shape, output.rank() - 1, output.rank());
      const auto stride = [&](int axis) {
        return static_cast<int>(broadcast.axes[axis].strides[0] * channels);
      };
      return Operand{Divisor(broadcast.axes[0].extent), stride(1), stride(0), channels > 1 ? 1 : 0,
                     operand.type == DataType::uint8 ? UINT8_MAX : -1};
    }
  };

  static constexpr std::size_t most_operands = 2;

  int length = 0;
  int operand_count = 0;
  int keeps = 0;
  std::array<Operand, most_operands> operands{};
};

/// The followers of a `Merger`, as links that a convolution applies to its results before it stores them.
class DeviceEpilogue {
 public:
  /// Between its links a chain may have any type, but all that is in memory must be like the layer's output.
  static bool takes(const Merger& merger) {
    const TensorInfo& output = merger.output;
    const auto is_alike = [&](const TensorInfo& info) {
      return is_8bit(output.type) ? is_8bit(info.type) : info.type == output.type;
    };
    const auto is_readable = [&](const TensorInfo& operand) {
      return is_alike(operand) && EpilogueArguments::Operand::of(operand, output.shape).has_value();
    };
    int kept = 0;
    for (std::size_t index = 0; index < merger.followers.size(); ++index) {
      const Merger::Follower& follower = merger.followers[index];
      if (!LinkList::takes(follower.operation, inputs_of(merger, index), follower.result)) return false;
      if (!is_alike(follower.result) || follower.result.shape != output.shape) return false;
      kept += follower.keeps_previous ? 1 : 0;
    }
    return kept <= 1 && merger.operands.size() <= EpilogueArguments::most_operands &&
           std::all_of(merger.operands.begin(), merger.operands.end(), is_readable);
  }

  /// The kernel's first value is the result before, and its other two are the operands.
  void plan(const OpenCL& gpu, const Merger* merger) {
    arguments_ = {};
    if (merger == nullptr || merger->followers.empty()) return;
    links_.clear();
    for (std::size_t index = 0; index < merger->followers.size(); ++index) {
      const Merger::Follower& follower = merger->followers[index];
      std::vector<int> values;
      for (const int source : follower.sources) values.push_back(source + 1);
      DeviceLink& first =
          links_.append(follower.operation, inputs_of(*merger, index), values, follower.result);
      first.starts_layer = 1;
      first.keeps_previous = follower.keeps_previous ? 1 : 0;
      arguments_.keeps |= first.keeps_previous;
    }
    links_.upload(gpu);
    arguments_.length = links_.size();
    for (const TensorInfo& operand : merger->operands)
      arguments_.operands[arguments_.operand_count++] =
          EpilogueArguments::Operand::of(operand, merger->output.shape).value();
  }

  bool exists() const { return arguments_.length > 0; }
  const LinkList& links() const { return links_; }
  const EpilogueArguments& arguments() const { return arguments_; }

 private:
  static std::vector<TensorInfo> inputs_of(const Merger& merger, std::size_t follower) {
    const TensorInfo& previous = follower == 0 ? merger.output : merger.followers[follower - 1].result;
    std::vector<TensorInfo> inputs;
    for (const int source : merger.followers[follower].sources)
      inputs.push_back(source == Merger::Follower::previous ? previous : merger.operands[source]);
    return inputs;
  }

  LinkList links_;
  EpilogueArguments arguments_;
};

}  // namespace weft::inline v1::detail

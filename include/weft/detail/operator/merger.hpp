#pragma once

#include <vector>

#include "weft/ops/common/operation.hpp"

namespace weft::inline v1::detail {

/// A layer and the neighbours whose work its kernel does too, so that a device spares their launches. It
/// holds for one set of shapes, and gives exactly what the layers would give one by one.
///
/// The kernel is planned with the layer's own tensors. Its inputs are then bound as the layer's, with the
/// first feeder's input in place of the last one's result, and after those the `operands`. Its first output
/// is the last follower's result, and any result that is kept comes next.
struct Merger {
  /// A layer of one input, whose result only the next feeder or this layer reads.
  struct Feeder {
    Operation operation;
    TensorInfo input;
    TensorInfo result;
  };

  /// An elementwise layer on the result of the layer or of the follower before.
  struct Follower {
    static constexpr int previous = -1;

    Operation operation;
    /// For each of its inputs, a position among the `operands`, or `previous`.
    std::vector<int> sources;
    TensorInfo result;
    /// Whether other layers read the previous result too.
    bool keeps_previous = false;
  };

  std::vector<TensorInfo> inputs{};
  TensorInfo output{};
  /// In the order in which they would run.
  std::vector<Feeder> feeders{};
  /// Which of the layer's inputs they give.
  int fed_slot = 0;
  std::vector<Follower> followers{};
  /// What the followers read besides.
  std::vector<TensorInfo> operands{};

  bool feeds_first_input() const { return !feeders.empty() && fed_slot == 0; }
  bool feeds_other_input() const { return !feeders.empty() && fed_slot > 0; }
};

}  // namespace weft::inline v1::detail

#pragma once

#include <algorithm>
#include <optional>

#include "weft/core/tensor.hpp"
#include "weft/detail/graph/runtime/frame.hpp"

namespace weft::inline v1::detail {

/// The memory of one variable of an execution.
class Variable {
 public:
  explicit Variable(int tensor) : tensor_(tensor) {}

  /// Joins a frame that has a new plan. The value is kept unless its shape has changed.
  void attach(Frame& frame) {
    const TensorInfo& info = frame.plan().infos[tensor_];
    const bool kept = shape_ == info.shape;
    if (!kept) shape_.reset();
    frame.move_block(tensor_, storage_.reserve(frame.schedule().space_of(tensor_), info.bytes()));
    if (!kept) reset(frame);
    shape_ = info.shape;
  }

  /// Fills it with real zeros.
  void reset(const Frame& frame) {
    AnyTensor zeros(frame.plan().infos[tensor_]);
    if (zeros.quantization().zero_point != 0) {
      using Integers = QuantizedTypes::With<std::uint16_t, std::int32_t, std::int64_t>;
      visit_type<Integers>(zeros.type(), [&]<class T>(T) {
        std::fill_n(static_cast<T*>(zeros.data()), zeros.size(),
                    static_cast<T>(zeros.quantization().zero_point));
      });
    }
    write(frame, zeros);
  }

  AnyTensor read(const Frame& frame) const { return to_host(frame.location(tensor_)); }

  void write(const Frame& frame, const AnyTensor& value) {
    transfer(Location::on_host(value.data(), value.info()), frame.location(tensor_));
  }

 private:
  int tensor_;
  Storage storage_;
  std::optional<Shape> shape_;
};

}  // namespace weft::inline v1::detail

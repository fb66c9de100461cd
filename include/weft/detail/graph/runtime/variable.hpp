#pragma once

#include <algorithm>
#include <optional>

#include "weft/core/tensor.hpp"
#include "weft/detail/graph/runtime/frame.hpp"

namespace weft::inline v1::detail {

/// The memory of one variable of an execution.
class Variable {
 public:
  explicit Variable(int slot) : slot_(slot) {}

  /// Joins a frame whose plan may be new. The value is kept unless its shape has changed.
  void attach(Frame& frame) {
    const TensorInfo& info = frame.location(slot_).handle.info;
    if (shape_ == info.shape) return;
    shape_.reset();
    frame.move(slot_, storage_.reserve(frame.schedule().space_of(slot_), info.bytes()));
    reset(frame);
    shape_ = info.shape;
  }

  /// Gives it its first value, which by default is real zeros.
  void reset(const Frame& frame) {
    const TensorInfo& info = frame.location(slot_).handle.info;
    if (const void* const initial = frame.schedule().slots[slot_].initial.get())
      return write(frame, {initial, info});
    AnyTensor zeros(info);
    if (zeros.quantization().zero_point != 0) {
      using Integers = QuantizedTypes::With<std::uint16_t, std::int32_t, std::int64_t>;
      visit_type<Integers>(zeros.type(), [&]<class T>(T) {
        std::fill_n(static_cast<T*>(zeros.data()), zeros.size(),
                    static_cast<T>(zeros.quantization().zero_point));
      });
    }
    write(frame, zeros);
  }

  AnyTensor read(const Frame& frame) const { return to_host(frame.location(slot_)); }

  void write(const Frame& frame, const AnyConstView& value) {
    transfer(Location::on_host(value.data(), value.info()), frame.location(slot_));
  }

 private:
  int slot_;
  Storage storage_;
  std::optional<Shape> shape_;
};

}  // namespace weft::inline v1::detail

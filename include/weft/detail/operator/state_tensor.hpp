#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weft/core/tensor.hpp"
#include "weft/detail/core/strided_copy.hpp"

namespace weft::inline v1::detail {

/// One tensor of a recurrent state or of a cache, in the backend's memory. Copies are deep. A backend with
/// memory of its own specialises this.
template <class Context>
class StateTensor {
 public:
  StateTensor(const Context& /*context*/, const TensorInfo& info) : tensor_(info) { reset(); }
  StateTensor(const StateTensor&) = default;
  StateTensor(StateTensor&&) noexcept = default;
  StateTensor& operator=(StateTensor&&) noexcept = default;
  ~StateTensor() = default;

  /// Allocates nothing for a state of the same batch.
  StateTensor& operator=(const StateTensor& other) {
    if (tensor_.info() != other.tensor_.info()) {
      tensor_ = other.tensor_;
    } else if (this != &other) {
      std::copy_n(data_as(other.view()), tensor_.info().bytes(), data_as(view()));
    }
    return *this;
  }

  AnyView view() { return tensor_.view(); }
  AnyConstView view() const { return tensor_.view(); }

  void reset() {
    const std::int32_t zero_point = tensor_.quantization().zero_point;
    if (tensor_.type() == DataType::int16) {
      std::fill_n(data_as<std::int16_t>(view()), tensor_.size(), static_cast<std::int16_t>(zero_point));
    } else {
      std::fill_n(data_as(view()), tensor_.info().bytes(), static_cast<std::byte>(zero_point));
    }
  }

  /// Sets the whole tensor from the host.
  void write(const AnyConstView& values) { copy_view(values, view()); }

  /// For a tensor [batch, capacity, width]: overwrites its steps from `first` on with [batch, steps, width].
  void write_steps(const AnyConstView& steps, Index first) {
    const AnyView whole = view();
    std::byte* const start = data_as(whole) + first * whole.strides()[1] * size_of(whole.type());
    copy_view(steps, AnyView(start, steps.info()).with_strides(whole.strides()));
  }

 private:
  AnyTensor tensor_;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weft/core/function_ref.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/operator/rules.hpp"

namespace weft::inline v1::detail {

/// The addresses from a view's first element to just past its last.
struct AddressRange {
  std::uintptr_t first = 0;
  std::uintptr_t last = 0;

  template <class T>
  explicit AddressRange(const TensorView<T>& view)
      : first(reinterpret_cast<std::uintptr_t>(view.data())), last(first) {
    if (view.size() == 0) return;
    Index reach = 1;
    for (int axis = 0; axis < view.rank(); ++axis) reach += (view.shape()[axis] - 1) * view.strides()[axis];
    last += static_cast<std::size_t>(reach) * size_of(view.type());
  }

  bool overlaps(const AddressRange& other) const {
    return std::max(first, other.first) < std::min(last, other.last);
  }
  bool operator==(const AddressRange&) const = default;
};

/// Gives a host kernel the tensors that it expects: dense, and with no output over an input unless the
/// operator runs in place. Other views go through a buffer.
class HostStaging {
 public:
  using Run = FunctionRef<void(std::span<const AnyConstView>, std::span<const AnyView>)>;

  /// Calls `run(inputs, outputs)` on suitable views.
  void call(const Rules& rules, const std::shared_ptr<Allocator>& allocator,
            std::span<const AnyConstView> inputs, std::span<const AnyView> outputs, Run run) {
    std::size_t bytes = 0;
    for (const AnyConstView& input : inputs)
      bytes += staged_bytes(rules, input, needs_copy(rules, input, outputs));
    for (const AnyView& output : outputs) bytes += staged_bytes(rules, output, !output.is_dense());
    if (bytes == 0) return run(inputs, outputs);

    buffer_.reserve(bytes, allocator);
    stage(rules, inputs, outputs);
    run(inputs_, outputs_);
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (!outputs[index].is_dense()) copy_view(outputs_[index], outputs[index]);
    }
  }

 private:
  void stage(const Rules& rules, std::span<const AnyConstView> inputs, std::span<const AnyView> outputs) {
    std::byte* next = buffer_.data();
    const auto place = [&](const TensorInfo& info) {
      return AnyView(std::exchange(next, next + round_up(info.bytes(), cache_line)), info);
    };
    inputs_.assign(inputs.begin(), inputs.end());
    outputs_.assign(outputs.begin(), outputs.end());
    for (AnyConstView& input : inputs_) {
      if (!needs_copy(rules, input, outputs)) continue;
      const AnyView dense = place(input.info());
      copy_view(input, dense);
      input = dense;
    }
    for (AnyView& output : outputs_) {
      if (!output.is_dense()) output = place(output.info());
    }
  }

  static bool has_dense_rows(const AnyConstView& view) {
    const Strides dense = dense_strides(view.shape());
    return std::equal(dense.begin() + 1, dense.begin() + view.rank(), view.strides().begin() + 1);
  }

  static bool needs_copy(const Rules& rules, const AnyConstView& input, std::span<const AnyView> outputs) {
    if (!input.is_dense() && !(rules.takes_padded_rows && has_dense_rows(input))) return true;
    const AddressRange read(input);
    for (const AnyView& output : outputs) {
      const AddressRange written(output);
      if (read.overlaps(written) && !(rules.in_place && read == written && input.size() == output.size()))
        return true;
    }
    return false;
  }

  template <class T>
  static std::size_t staged_bytes(const Rules& rules, const TensorView<T>& view, bool staged) {
    require(view.data() != nullptr || view.info().bytes() == 0, rules.name, ": a tensor of the shape ",
            view.shape(), " has a null pointer, expected memory");
    return staged ? round_up(view.info().bytes(), cache_line) : 0;
  }

  Buffer buffer_;
  std::vector<AnyConstView> inputs_;
  std::vector<AnyView> outputs_;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "weft/core/function_ref.hpp"
#include "weft/detail/operator/definition.hpp"

namespace weft::inline v1::detail {

/// A unary operator from 8 bits to 8 bits, as its result for each input byte. The reference loop fills it,
/// so every backend that looks results up gives the reference's bytes.
class ByteTable {
 public:
  static constexpr int size = 256;
  using Entries = std::array<std::uint8_t, size>;

  static bool suits(Infos inputs, const TensorInfo& output) {
    const auto one_byte = [](const TensorInfo& info) {
      return is_8bit(info.type) && !info.quantization.is_per_channel();
    };
    return inputs.size() == 1 && one_byte(inputs[0]) && one_byte(output);
  }

  /// Fills the table, unless it already serves these types and scales. Returns whether it did.
  bool update(const TensorInfo& input, const TensorInfo& output,
              FunctionRef<void(const ReferenceCall&)> reference) {
    const std::array wanted{TensorInfo{input.type, {size}, input.quantization},
                            TensorInfo{output.type, {size}, output.quantization}};
    if (wanted == served_) return false;
    Entries bytes{};
    std::iota(bytes.begin(), bytes.end(), std::uint8_t{0});
    const AnyConstView from(bytes.data(), wanted[0]);
    const AnyView to(entries_.data(), wanted[1]);
    reference({{&from, 1}, {}, {&to, 1}});
    served_ = wanted;
    return true;
  }

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_{};
  std::array<TensorInfo, 2> served_{};
};

}  // namespace weft::inline v1::detail

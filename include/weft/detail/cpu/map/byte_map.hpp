#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "weft/detail/cpu/map/row.hpp"
#include "weft/detail/cpu/targets/look_up.hpp"
#include "weft/detail/families/map/byte_table.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// `clamp(byte ^ flip, low, high) + step`, modulo 256. A ReLU that keeps its scale has this form, as does a
/// change between int8 and uint8, and it is quicker than any look-up.
struct ByteShift {
  /// Puts signed bytes in unsigned order.
  std::uint8_t flip = 0;
  std::uint8_t low = 0;
  std::uint8_t high = ByteTable::size - 1;
  std::uint8_t step = 0;

  std::uint8_t operator()(std::uint8_t byte) const {
    const std::uint8_t rank = byte ^ flip;
    const std::uint8_t raised = rank < low ? low : rank;
    return (raised > high ? high : raised) + step;
  }

  /// The shift that gives the same results as a table, if there is one.
  static std::optional<ByteShift> matching(const ByteTable::Entries& entries, DataType input) {
    ByteShift shift{.flip = static_cast<std::uint8_t>(input == DataType::int8 ? 0x80 : 0)};
    const auto entry = [&](int rank) { return entries[rank ^ shift.flip]; };
    while (shift.low < shift.high && entry(shift.low + 1) == entry(shift.low)) ++shift.low;
    while (shift.low < shift.high && entry(shift.high - 1) == entry(shift.high)) --shift.high;
    shift.step = entry(shift.low) - shift.low;
    for (int rank = shift.low; rank <= shift.high; ++rank) {
      if (entry(rank) != static_cast<std::uint8_t>(rank + shift.step)) return std::nullopt;
    }
    return shift;
  }
};

/// An 8-bit unary operator, by table.
class ByteMap {
 public:
  MapRoutine plan(Features features, const TensorInfo& input, const TensorInfo& output,
                  FunctionRef<void(const ReferenceCall&)> reference) {
    if (table_.update(input, output, reference)) shift_ = ByteShift::matching(table_.entries(), input.type);
    look_up_ = WEFT_FOR_TARGET(features, look_up);
    return on_stored(shift_ ? lane_row<std::uint8_t, std::uint8_t>(features, *shift_) : look_up_row);
  }

  /// The context of the planned row function.
  const void* context() const { return shift_ ? static_cast<const void*>(&*shift_) : this; }

 private:
  static void look_up_row(const MapRow& row) {
    const auto& self = row.context_as<ByteMap>();
    self.look_up_(self.table_.entries().data(), row.input<std::uint8_t>(0),
                  static_cast<std::uint8_t*>(row.output), row.count);
  }

  ByteTable table_;
  std::optional<ByteShift> shift_;
  decltype(&look_up_singly) look_up_ = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

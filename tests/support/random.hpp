#pragma once

#include <cstdint>
#include <initializer_list>

#include "weft/core/tensor.hpp"

namespace weft::test {

/// Seeded values that are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// From `low` to `high`, both included.
  int integer(int low, int high);
  float real(float low, float high);
  bool chance(float probability = 0.5F) { return real(0, 1) < probability; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, static_cast<int>(choices.size()) - 1)];
  }

  /// An extent up to `most`: 1, or at or just beside a vector width or a tile.
  int edge_size(int most = 130);

  /// For an 8-bit or 16-bit type, a quantisation that covers roughly -`reach` to `reach`. Otherwise none.
  Quantization quantization(DataType type, float reach = 2);
  TensorInfo info(DataType type, const Shape& shape, float reach = 2) {
    return {type, shape, quantization(type, reach)};
  }

  /// Floats from `low` to `high`; integers of up to 16 bits over their whole range, and wider ones to 1000.
  AnyTensor tensor(const TensorInfo& info, float low = -1, float high = 1);

 private:
  std::uint64_t next();

  std::uint64_t state_;
};

}  // namespace weft::test

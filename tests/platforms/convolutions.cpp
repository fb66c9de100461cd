// A float and an int8 convolution from the headers alone. tests/platforms/run compiles this for each system.

#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "weft/cpu/conv2d.hpp"

namespace {

/// Whether a 3x3 convolution of ones over four channels of ones gives 36 everywhere.
template <class T>
bool sums_ones(const weft::Quantization& quantization) {
  const auto ones = [&](const weft::Shape& shape) {
    weft::Tensor<T> tensor(weft::TensorInfo{weft::data_type_of<T>, shape, quantization});
    std::fill_n(tensor.data(), tensor.size(), T{1});
    return tensor;
  };
  weft::Conv2d<T> conv(weft::Cpu(), {}, ones({8, 3, 3, 4}));
  weft::Tensor<T> output = ones({1, 3, 3, 8});
  conv(ones({1, 5, 5, 4}), output);
  return std::count(output.data(), output.data() + output.size(), T{36}) == 3 * 3 * 8;
}

}  // namespace

int main() {
  const bool is_right = sums_ones<float>({}) && sums_ones<std::int8_t>({.scale = 1});
  std::printf("%s: %s\n", to_string(weft::Cpu().isa()).data(), is_right ? "right" : "WRONG");
  return is_right ? 0 : 1;
}

// The first program of a new user. It exits with 0 when the results are right.

#include <algorithm>
#include <weft/cpu.hpp>

int main() {
  weft::Cpu cpu({.threads = 2});
  weft::Tensor<float> x({1, 224, 224, 3}), w({32, 3, 3, 3}), b({32});
  std::fill_n(x.data(), x.size(), 1.0f);
  std::fill_n(w.data(), w.size(), 2.0f);
  weft::Conv2d<float> conv(cpu, {.strides = {2, 2}, .padding = weft::Padding::same}, w, b);
  weft::Tensor<float> y(conv.output_shape(x.shape()));
  conv(x, y);

  float in[128] = {-4}, out[128];
  weft::Abs<float> abs(cpu);
  abs(weft::TensorView<const float>(in, {8, 16}), weft::TensorView<float>(out, {8, 16}));

  return y(0, 5, 5, 1) == 3 * 3 * 3 * 2 && out[0] == 4 ? 0 : 1;
}

// Built with -ffast-math, as some users' programs are. The checks read bits, which that flag cannot assume
// away.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "support/catch.hpp"
#include "weft/cpu/activation.hpp"
#include "weft/cpu/exp.hpp"

namespace weft::test::fast_math_test {
namespace {

bool is_near(float found, float wanted) {
  constexpr std::uint32_t exponent = 0x7f800000;
  return (std::bit_cast<std::uint32_t>(found) & exponent) != exponent &&
         std::abs(double{found} - wanted) <= 1e-30 + 2e-5 * std::abs(double{wanted});
}

template <class Functor>
void check_each_isa(const auto& params, std::initializer_list<float> inputs,
                    std::initializer_list<float> wanted) {
  const auto x = Tensor<float>::from({inputs.size()}, inputs);
  Tensor<float> y(x.shape());
  for (const Isa isa : available_isas()) {
    Functor(Cpu({.max_isa = isa}), params)(x, y);
    for (int index = 0; const float value : wanted) {
      INFO(to_string(isa) << ": " << x(index) << " gives " << y(index));
      CHECK(is_near(y(index++), value));
    }
  }
}

TEST_CASE("activations saturate without a NaN under -ffast-math") {
  const auto check = [](ActivationKind kind, std::initializer_list<float> wanted) {
    INFO(to_string(kind));
    check_each_isa<Activation<float>>(ActivationParams{kind}, {-1e30F, -90, 1, 90, 1e30F}, wanted);
  };
  check(ActivationKind::sigmoid, {0, 0, 0.7310586F, 1, 1});
  check(ActivationKind::tanh, {-1, -1, 0.7615942F, 1, 1});
  check(ActivationKind::elu, {-1, -1, 1, 90, 1e30F});
  check(ActivationKind::softplus, {0, 0, 1.3132617F, 90, 1e30F});
  check(ActivationKind::gelu, {0, 0, 0.8413447F, 90, 1e30F});
  check(ActivationKind::gelu_tanh, {0, 0, 0.841192F, 90, 1e30F});
}

TEST_CASE("exp is finite up to the largest float under -ffast-math") {
  check_each_isa<Exp<float>>(ExpParams{}, {-200, 1, 88.5F}, {0, 2.7182818F, 2.7230878e38F});
}

}  // namespace
}  // namespace weft::test::fast_math_test

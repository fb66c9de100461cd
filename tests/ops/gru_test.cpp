#include "weft/cpu/gru.hpp"

#include "ops/cases.hpp"

namespace weft::test::gru_test {
namespace {

TEST_CASE("a GRU agrees with the reference in every form") {
  Random random(1);
  const auto floats = [&](const Shape& shape) {
    return random.tensor({DataType::float32, shape}, -0.5F, 0.5F);
  };
  for (const int units : {1, 7, 16, 37}) {
    for (const bool reset_after : {false, true}) {
      const GruParams params{.time_major = random.chance(), .reset_after = reset_after};
      const int steps = random.integer(0, 5);
      const int batch = random.integer(1, 3);
      const auto bias = [&] { return random.chance() ? floats({3 * units}) : AnyTensor(); };
      const Problem problem{detail::text(units, " units"),
                            {floats(params.time_major ? Shape{steps, batch, 9} : Shape{batch, steps, 9}),
                             floats({batch, units})},
                            {floats({3 * units, 9}), floats({3 * units, units}), bias(), bias()},
                            {{DataType::float32}, {DataType::float32}}};
      check_against_reference(params, problem);
    }
  }
}

TEST_CASE("a GRU carries its state from call to call") {
  // Both gates stay half open, so each output is the mean of the last one and tanh(x).
  const auto input = Tensor<float>::from({3, 1}, {0, 0, 1});
  const Tensor<float> recurrent({3, 1});
  Gru<float> gru(Cpu{}, {}, {.input = input, .recurrent = recurrent});
  const auto x = Tensor<float>::from({1, 1, 1}, {20});
  Tensor<float> y(gru.output_shape(x.shape()));
  auto state = gru.make_state();
  for (const float expected : {0.5F, 0.75F, 0.875F}) {
    gru(x, state, y);
    CHECK(y(0, 0, 0) == Approx(expected));
  }
  state.reset();
  gru(x, state, y);
  CHECK(state.output(0, 0) == Approx(0.5F));
  CHECK_THROWS_WITH(Gru<float>(Cpu{}, {}, {.input = x, .recurrent = recurrent}),
                    mentions("the input matrix"));
}

}  // namespace
}  // namespace weft::test::gru_test

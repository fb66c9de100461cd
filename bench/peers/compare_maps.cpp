// Times operators on 1 M floats beside `memcpy` or Eigen, interleaved, on one thread. This file is built with
// -march=native, because Eigen runs at the width of its compile flags.

#include <cmath>
#include <cstdio>
#include <cstring>

#include <Eigen/Core>

#include "peers/interleave.hpp"
#include "weft/cpu.hpp"

namespace {

using namespace weft;
using bench::interleave;

constexpr int side = 1024;
using Matrix = Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
using Column = Eigen::Map<Eigen::ArrayXf>;

class Contest {
 public:
  Contest() {
    for (int index = 0; float& value : first_) value = static_cast<float>(1 + index++ % 1021) / 256;
    second_ = first_;
  }

  /// Both sides count the bytes that they read and write.
  template <int Inputs = 1, class Operator>
  void with_memcpy(const char* name, Operator op, const Shape& shape = {side, side}) {
    const TensorView<const float> x(first_.data(), shape);
    Tensor<float> y(Inputs == 1 ? output_shape(op, shape) : shape);
    const auto run = [&] {
      if constexpr (Inputs == 1) op(x, y);
      if constexpr (Inputs == 2) op(x, second_, y);
    };
    const auto seconds =
        interleave({run, [&] { std::memcpy(theirs_.data(), first_.data(), first_.size() * sizeof(float)); }});
    const double traffic = static_cast<double>(Inputs * x.size() + y.size()) / (2 * side * side);
    std::printf("| %s | %.0f | memcpy | %.2f |\n", name, 1e6 * seconds[0], traffic * seconds[1] / seconds[0]);
  }

  /// `peer(x, y)` writes the same result from a matrix.
  template <class Operator, class Peer>
  void with_eigen(const char* name, Operator op, const Peer& peer) {
    Tensor<float> y(op.output_shape(first_.shape()));
    const auto seconds = interleave(
        {[&] { op(first_, y); }, [&] { peer(Matrix(first_.data(), side, side), theirs_.data()); }});
    const auto close = [](float a, float b) { return std::abs(a - b) <= 1e-3F * std::abs(b) + 1e-6F; };
    detail::require(std::equal(y.begin(), y.end(), theirs_.begin(), close), name,
                    ": weft and Eigen disagree");
    std::printf("| %s | %.0f | Eigen | %.2f |\n", name, 1e6 * seconds[0], seconds[1] / seconds[0]);
  }

 private:
  template <class Operator>
  static Shape output_shape(const Operator& op, const Shape& shape) {
    if constexpr (requires { op.output_shape(shape); }) return op.output_shape(shape);
    return shape;
  }

  Tensor<float> first_{Shape{side, side}};
  Tensor<float> second_;
  Tensor<float> theirs_{Shape{side, side}};
};

void compare_with_memcpy(const Cpu& cpu, Contest& contest) {
  contest.with_memcpy("Abs", Abs<float>(cpu));
  contest.with_memcpy("Neg", Neg<float>(cpu));
  contest.with_memcpy("Floor", Floor<float>(cpu));
  contest.with_memcpy("Activation, relu", Activation<float>(cpu, {ActivationKind::relu}));
  contest.with_memcpy<2>("Add", Add<float>(cpu));
  contest.with_memcpy<2>("Sub", Sub<float>(cpu));
  contest.with_memcpy<2>("Mul", Mul<float>(cpu));
  contest.with_memcpy<2>("Div", Div<float>(cpu));
  contest.with_memcpy<2>("Maximum", Maximum<float>(cpu));
  contest.with_memcpy("Reshape", Reshape<float>(cpu, {{-1}}));
  contest.with_memcpy("Pad", Pad<float>(cpu, {{{1, 1}, {1, 1}}}));
  contest.with_memcpy("Transpose, 1024x1024", Transpose<float>(cpu, {}));
  contest.with_memcpy("Transpose, NCHW to NHWC", Transpose<float>(cpu, {{0, 2, 3, 1}}), {1, 64, 128, 128});
}

void compare_with_eigen(const Cpu& cpu, Contest& contest) {
  const auto map = [](auto function) {
    return [=](const Matrix& x, float* y) { Matrix(y, side, side) = function(x); };
  };
  const auto activation = [&](ActivationKind kind) { return Activation<float>(cpu, {kind}); };
  contest.with_eigen("Exp", Exp<float>(cpu), map([](const Matrix& x) { return x.exp(); }));
  contest.with_eigen("Log", Log<float>(cpu), map([](const Matrix& x) { return x.log(); }));
  contest.with_eigen("Sin", Sin<float>(cpu), map([](const Matrix& x) { return x.sin(); }));
  contest.with_eigen("Sqrt", Sqrt<float>(cpu), map([](const Matrix& x) { return x.sqrt(); }));
  contest.with_eigen("Rsqrt", Rsqrt<float>(cpu), map([](const Matrix& x) { return x.rsqrt(); }));
  contest.with_eigen("Activation, sigmoid", activation(ActivationKind::sigmoid),
                     map([](const Matrix& x) { return x.logistic(); }));
  contest.with_eigen("Activation, tanh", activation(ActivationKind::tanh),
                     map([](const Matrix& x) { return x.tanh(); }));
  contest.with_eigen("Sum of all", Reduce<float>(cpu, {ReduceKind::sum, {0, 1}}),
                     [](const Matrix& x, float* y) { *y = x.sum(); });
  contest.with_eigen("Sum of each row", Reduce<float>(cpu, {ReduceKind::sum, {1}}),
                     [](const Matrix& x, float* y) { Column(y, side) = x.rowwise().sum(); });
  contest.with_eigen("Mean of each column", Mean<float>(cpu, {{0}}),
                     [](const Matrix& x, float* y) { Matrix(y, 1, side) = x.colwise().mean(); });
  contest.with_eigen("Maximum of each row", Reduce<float>(cpu, {ReduceKind::max, {1}}),
                     [](const Matrix& x, float* y) { Column(y, side) = x.rowwise().maxCoeff(); });
  contest.with_eigen("Softmax", Softmax<float>(cpu, {}), [](const Matrix& x, float* y) {
    for (int row = 0; row < side; ++row) {
      Matrix line(y + row * side, 1, side);
      line = (x.row(row) - x.row(row).maxCoeff()).exp();
      line *= 1 / line.sum();
    }
  });
}

}  // namespace

int main() {
  const Cpu cpu;
  std::printf("| Operator, on %s | weft, µs | Peer | weft's speed over the peer's |\n|---|--:|---|--:|\n",
              to_string(cpu.isa()).data());
  Contest contest;
  compare_with_memcpy(cpu, contest);
  compare_with_eigen(cpu, contest);
}

// Prints the table of errors in docs/operators.md, with a column for each instruction set of this machine and
// one for its OpenCL device.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "weft/cpu/activation.hpp"
#include "weft/cpu/cos.hpp"
#include "weft/cpu/exp.hpp"
#include "weft/cpu/log.hpp"
#include "weft/cpu/rsqrt.hpp"
#include "weft/cpu/sin.hpp"
#include "weft/cpu/sqrt.hpp"
#include "weft/opencl.hpp"

namespace {

using Floats = weft::Tensor<float>;
using Limits = std::numeric_limits<float>;
using Exact = double (*)(double);

/// Every 509th bit pattern that is a finite float, from `lowest` up.
Floats sample(float lowest) {
  constexpr std::uint64_t step = 509;
  std::vector<float> values;
  for (std::uint64_t bits = 0; bits <= std::numeric_limits<std::uint32_t>::max(); bits += step) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (std::isfinite(value) && value >= lowest) values.push_back(value);
  }
  return Floats::from({values.size()}, values);
}

/// In units of the last place of the exact result. A wrong NaN or infinity is an infinite error.
double error_in_ulp(float found, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (!std::isfinite(found) || !std::isfinite(rounded)) {
    const bool agrees = found == rounded || (std::isnan(found) && std::isnan(rounded));
    return agrees ? 0 : Limits::infinity();
  }
  const double error = std::abs(found - exact);
  if (error < Limits::min()) return 0;
  return std::ldexp(error, Limits::digits - 1 - std::ilogb(std::max<double>(std::abs(exact), Limits::min())));
}

void print_cell(const Floats& found, const std::vector<double>& exact) {
  double worst = 0;
  for (std::size_t index = 0; index < exact.size(); ++index)
    worst = std::max(worst, error_in_ulp(found.data()[index], exact[index]));
  std::printf(" %.1f |", worst);
}

template <template <class, class> class Op, class Params>
void print_row(const std::optional<weft::OpenCL>& gpu, const char* title, const Params& params,
               Exact function, float lowest = Limits::lowest()) {
  const Floats x = sample(lowest);
  std::vector<double> exact(x.size());
  std::transform(x.begin(), x.end(), exact.begin(), function);
  std::printf("| %s |", title);
  Floats y(x.shape());
  for (const weft::Isa isa : weft::available_isas()) {
    Op<float, weft::Cpu>(weft::Cpu({.max_isa = isa}), params)(x, y);
    print_cell(y, exact);
  }
  if (gpu) {
    const auto values = gpu->upload(x);
    Op<float, weft::OpenCL>(*gpu, params)(values, values);
    print_cell(gpu->download(values), exact);
  }
  std::printf("\n");
}

void print_heading(const std::optional<weft::OpenCL>& gpu) {
  std::string titles = "| Function |";
  for (const weft::Isa isa : weft::available_isas()) titles += weft::detail::text(' ', isa, " |");
  if (gpu) titles += weft::detail::text(' ', gpu->device().name, " |");
  std::string rule = "|";
  for (auto bars = std::count(titles.begin(), titles.end(), '|'); bars > 1; --bars) rule += "---|";
  std::printf("%s\n%s\n", titles.c_str(), rule.c_str());
}

double gelu_tanh(double x) {
  constexpr double cubic = 0.044715;
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + cubic * x * x * x)));
}

}  // namespace

int main() {
  using Kind = weft::ActivationKind;
  const std::optional<weft::OpenCL> gpu = weft::OpenCL::try_create();
  const auto activation = [&](const char* title, Kind kind, Exact function, float lowest = Limits::lowest()) {
    print_row<weft::Activation>(gpu, title, weft::ActivationParams{.kind = kind}, function, lowest);
  };
  print_heading(gpu);
  print_row<weft::Exp>(gpu, "`Exp`", weft::ExpParams{}, [](double x) { return std::exp(x); });
  print_row<weft::Log>(gpu, "`Log`", weft::LogParams{}, [](double x) { return std::log(x); });
  print_row<weft::Sin>(gpu, "`Sin`", weft::SinParams{}, [](double x) { return std::sin(x); });
  print_row<weft::Cos>(gpu, "`Cos`", weft::CosParams{}, [](double x) { return std::cos(x); });
  print_row<weft::Sqrt>(gpu, "`Sqrt`", weft::SqrtParams{}, [](double x) { return std::sqrt(x); });
  print_row<weft::Rsqrt>(gpu, "`Rsqrt`", weft::RsqrtParams{}, [](double x) { return 1 / std::sqrt(x); });
  activation("`sigmoid`", Kind::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); });
  activation("`tanh`", Kind::tanh, [](double x) { return std::tanh(x); });
  activation("`elu`", Kind::elu, [](double x) { return x < 0 ? std::expm1(x) : x; });
  activation("`softplus`", Kind::softplus,
             [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); });
  activation(
      "`gelu`, from -1 up", Kind::gelu, [](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); },
      -1);
  activation("`gelu_tanh`, from -1 up", Kind::gelu_tanh, gelu_tanh, -1);
}

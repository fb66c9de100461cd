#include "support/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "weft/detail/operator/elements.hpp"

namespace weft::test {

Tolerance usual_tolerance(const TensorInfo& info) {
  return info.quantization.is_quantized() ? Tolerance{.absolute = 1} : same_bytes_if_integer(info);
}

Tolerance same_bytes_if_integer(const TensorInfo& info) {
  if (info.type == DataType::float32) return {1e-5, 1e-5};
  if (info.type == DataType::float16) return {5e-3, 5e-3};
  return exact;
}

/// A double does not tell large int64s apart.
static std::string exact_difference(const std::int64_t* found, const AnyConstView& want) {
  const auto* wanted = detail::data_as<std::int64_t>(want);
  const auto [a, b] = std::mismatch(found, found + want.size(), wanted);
  if (a == found + want.size()) return {};
  return detail::text("element ", a - found, " of ", want.info(), " is ", *a, ", want ", *b);
}

std::string difference(const AnyConstView& got, const AnyConstView& want, Tolerance tolerance) {
  if (got.type() != want.type() || got.shape() != want.shape())
    return detail::text("got ", got.info(), ", want ", want.info());
  if (want.type() == DataType::int64 && tolerance.absolute == 0 && tolerance.relative == 0)
    return exact_difference(detail::data_as<std::int64_t>(got), want);
  const auto stored = [](const AnyConstView& view) {
    return detail::centered_values<double>({view.data(), TensorInfo{view.type(), view.shape()}});
  };
  const std::vector<double> found = stored(got);
  const std::vector<double> wanted = stored(want);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const double a = found[index];
    const double b = wanted[index];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    if (std::isfinite(b) && std::abs(a - b) <= tolerance.absolute + tolerance.relative * std::abs(b))
      continue;
    return detail::text("element ", index, " of ", want.info(), " is ", a, ", want ", b);
  }
  return {};
}

}  // namespace weft::test

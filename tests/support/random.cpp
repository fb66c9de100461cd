#include "support/random.hpp"

#include <type_traits>

namespace weft::test {

std::uint64_t Random::next() {  // a 64-bit linear congruence, of which the high half is used
  state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
  return state_ >> 32;
}

int Random::integer(int low, int high) {
  return static_cast<int>(low + static_cast<std::int64_t>(
                                    next() * static_cast<std::uint64_t>(std::int64_t{high} - low + 1) >> 32));
}

float Random::real(float low, float high) {
  return low + (high - low) * static_cast<float>(next() >> 8) * 0x1p-24F;
}

int Random::edge_size(int most) {
  while (true) {
    const int edge = pick({1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256});
    const int size = edge + integer(-1, 1);
    if (size >= 1 && size <= most) return size;
  }
}

Quantization Random::quantization(DataType type, float reach) {
  if (detail::is_float(type) || type == DataType::boolean || size_of(type) > 2) return {};
  const detail::IntegerRange range = detail::integer_range(type);
  const float scale = real(0.7F, 1.4F) * 2 * reach / static_cast<float>(range.max - range.min);
  const int middle = static_cast<int>(range.min + range.max + 1) / 2;
  return {.scale = scale, .zero_point = type == DataType::int16 ? 0 : middle + integer(-40, 40)};
}

AnyTensor Random::tensor(const TensorInfo& info, float low, float high) {
  AnyTensor result(info);
  const detail::IntegerRange range =
      size_of(info.type) <= 2 ? detail::integer_range(info.type) : detail::IntegerRange{-1000, 1000};
  detail::visit_type(info.type, [&]<class T>(T) {
    std::generate_n(static_cast<T*>(result.data()), result.size(), [&] {
      if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(integer(static_cast<int>(range.min), static_cast<int>(range.max)));
      } else {
        return static_cast<T>(real(low, high));
      }
    });
  });
  return result;
}

}  // namespace weft::test

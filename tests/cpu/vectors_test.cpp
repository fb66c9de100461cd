#include "weft/detail/cpu/targets/vectors.hpp"

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"
#include "weft/detail/operator/elements.hpp"

#define WEFT_KERNELS "cpu/vectors_test.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::test::vectors_test {

TEMPLATE_TEST_CASE("Vectors load, convert and saturate every type, at every length", "", float, half,
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t) {
  using T = TestType;
  Random random(1);
  for (int size = 0; size <= 2 * detail::max_lanes + 1; ++size) {
    const AnyTensor input = random.tensor({data_type_of<T>, {size}});
    AnyTensor expected(input.info());
    for (int index = 0; const float value : detail::real_values(input))
      detail::store_real(expected, index++, value * -1.5F + 100);
    for (const Cpu& cpu : cpus()) {
      const GuardedMemory memory(input.info().bytes(), GuardedMemory::Side::after);
      const AnyView view(memory.data(), input.info());
      detail::copy_view(input, view);
      WEFT_FOR_TARGET(features_of(cpu), stretch<T>)(detail::data_as<T>(view), size);
      CHECK(difference(view, expected, same_bytes_if_integer(input.info())).empty());
    }
  }
}

TEST_CASE("Folds meet every lane once") {
  for (const Cpu& cpu : cpus()) CHECK(WEFT_FOR_TARGET(features_of(cpu), folds_are_right)());
}

}  // namespace weft::test::vectors_test

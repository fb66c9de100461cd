// A model that loads must be safe to run, so this runs it too.

#include <cstddef>
#include <cstdint>

#include "io/untrusted_model.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/model.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const weft::test::TightLimits tight(1 << 12);
  static const auto backend = weft::backend(weft::Reference{});
  try {
    const std::span<const std::uint8_t> bytes(data, size);
    weft::describe_model(bytes);
    weft::test::run_on_zeros(weft::load_model(bytes), backend);
  } catch (const weft::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

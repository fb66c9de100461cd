// A model that loads must be safe to run, so this runs it too.

#include <cstddef>
#include <cstdint>

#include "io/untrusted_model.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/tflite.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const weft::test::TightLimits tight(1 << 12);
  static const auto backend = weft::backend(weft::Reference{});
  try {
    weft::test::run_on_zeros(weft::load_tflite({data, size}), backend);
  } catch (const weft::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

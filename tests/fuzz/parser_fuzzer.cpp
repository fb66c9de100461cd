// Fuzzes the parser that WEFT_PARSER names, after writing its seeds into the folder `corpus`.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"

namespace {

const weft::test::Parser& chosen_parser() {
  const char* const name = std::getenv("WEFT_PARSER");
  for (const weft::test::Parser& parser : weft::test::parsers) {
    if (name != nullptr && parser.name == name) return parser;
  }
  weft::detail::fail("WEFT_PARSER names no parser");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  for (int index = 0; const std::string& seed : chosen_parser().seeds())
    weft::detail::write_file(weft::detail::text("corpus/seed-", index++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const weft::test::Parser& parser = chosen_parser();
  weft::test::takes(parser, {data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

// A quick replay of what the fuzzers do. That of models is in io/tflite_test.cpp.

#include "fuzz/parsers.hpp"
#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random.hpp"

namespace weft::test::mutations_test {
namespace {

void mutate(std::string& file, Random& random) {
  if (file.empty()) return;
  const auto anywhere = [&] { return random.integer(0, static_cast<int>(file.size()) - 1); };
  const int at = anywhere();
  switch (random.integer(0, 4)) {
    case 0: file.resize(at); break;
    case 1: file.erase(at, random.integer(1, 12)); break;
    case 2: file.insert(at, file.substr(anywhere(), random.integer(1, 80))); break;
    case 3: file.insert(at, random.pick({"-", "99999999999999999999", "e308", "[", "\"", "\n"})); break;
    default: file[at] = static_cast<char>(random.integer(0, 0xff));
  }
}

TEST_CASE("Each parser takes its seeds, and meets damaged ones with a result or an error") {
  for (const Parser& parser : parsers) {
    const std::vector<std::string> seeds = parser.seeds();
    INFO(parser.name);
    for (const std::string& seed : seeds) CHECK(takes(parser, seed));
    int refused = 0;
    for (int round = 0; round < effort(3000); ++round) {
      Random random(round);
      std::string file = seeds[round % seeds.size()];
      for (int changes = random.integer(1, 3); changes > 0; --changes) mutate(file, random);
      CAPTURE(round);
      refused += takes(parser, file) ? 0 : 1;
    }
    CHECK(refused > 0);
  }
}

}  // namespace
}  // namespace weft::test::mutations_test

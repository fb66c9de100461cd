// `weft inspect --registry` works out an operator's header and its parameters from its name.

#include <filesystem>
#include <string>

#include "../../cli/header_name.hpp"
#include "support/catch.hpp"
#include "weft/core/file.hpp"
#include "weft/ops.hpp"

namespace weft::test::header_names_test {
namespace {

TEST_CASE("each operator's name gives its headers and its parameters") {
  const auto folder = std::filesystem::path(__FILE__).parent_path() / "../../include/weft";
  detail::AllOperators::for_each([&]<class Params>(const Params& /*params*/) {
    const std::string name(detail::Definition<Params>::name);
    INFO(name);
    CHECK(std::filesystem::exists(folder / "cpu" / cli::header_of(name)));
    CHECK(detail::read_file(folder / "ops" / cli::header_of(name)).find('<' + name + "Params") !=
          std::string::npos);
  });
}

}  // namespace
}  // namespace weft::test::header_names_test

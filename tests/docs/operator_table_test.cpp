// Makes the table in docs/operators.md from the code. To rewrite it, run this with WEFT_UPDATE_DOCS=1.

#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <set>
#include <string>

#include "support/catch.hpp"
#include "weft/core/file.hpp"
#include "weft/cpu.hpp"
#include "weft/opencl.hpp"

namespace weft::test::operator_table_test {
namespace {

void append_item(std::string& list, std::string_view item) {
  list += detail::text(list.empty() ? "" : ", ", item);
}

template <class List>
std::string type_names() {
  if (std::same_as<List, detail::AllTypes>) return "any";
  std::string names;
  for (const DataType type : detail::data_types(List{})) append_item(names, to_string(type));
  return names;
}

template <class Params, class Context, class... Types>
bool runs_on(detail::TypeList<Types...> /*types*/) {
  return ((detail::find_factory<Params, Context>(data_type_of<Types>) != nullptr) && ...);
}

template <class Params>
std::string table_row() {
  using Op = detail::Definition<Params>;
  using Types = typename Op::Types;
  std::string types = type_names<Types>();
  if constexpr (requires { typename Op::OutputTypes; })
    types += " → " + type_names<typename Op::OutputTypes>();
  std::string backends;
  if (runs_on<Params, Reference>(Types{})) append_item(backends, "Reference");
  if (runs_on<Params, Cpu>(Types{})) append_item(backends, "Cpu");
  if (runs_on<Params, OpenCL>(Types{})) append_item(backends, "OpenCL");
  return detail::text("| `", Op::name, "` | ", types, " | ", backends, " | ", Op::in_place ? "yes" : "",
                      " |\n");
}

TEST_CASE("the documented table of operators matches the code") {
  const std::string heading = "| Operator | Types | Backends | In place |\n|---|---|---|---|\n";
  std::set<std::string> rows;
  detail::AllOperators::for_each(
      [&]<class Params>(const Params& /*params*/) { rows.insert(table_row<Params>()); });
  const std::string table = std::accumulate(rows.begin(), rows.end(), heading);

  const auto path = std::filesystem::path(__FILE__).parent_path() / "../../docs/operators.md";
  std::string page = detail::read_file(path);
  const std::size_t first = page.find(heading);
  REQUIRE(first != std::string::npos);
  const std::size_t size = page.find("\n\n", first) + 1 - first;
  if (std::getenv("WEFT_UPDATE_DOCS") != nullptr)
    return detail::write_file(path, page.replace(first, size, table));
  INFO("to rewrite the table, run this test with WEFT_UPDATE_DOCS=1");
  CHECK(page.substr(first, size) == table);
}

}  // namespace
}  // namespace weft::test::operator_table_test

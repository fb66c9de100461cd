// Makes the lists in docs/operators.md that only a compiler can work out. To rewrite them,
// run this with WEFT_UPDATE_DOCS=1.

#include <cstdlib>
#include <filesystem>
#include <map>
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

using Names = std::set<std::string>;

std::string listed(const Names& names) {
  std::string list;
  for (const std::string& name : names) append_item(list, detail::text('`', name, '`'));
  return list;
}

struct Catalogue {
  struct Row {
    Names copying;
    Names in_place;
  };

  Catalogue() {
    detail::AllOperators::for_each([&]<class Params>(const Params& /*params*/) { add<Params>(); });
  }

  template <class Params>
  void add() {
    using Op = detail::Definition<Params>;
    using Types = typename Op::Types;
    const std::string name(Op::name);
    std::string types = type_names<Types>();
    if constexpr (requires { typename Op::OutputTypes; })
      types += " → " + type_names<typename Op::OutputTypes>();
    (Op::in_place ? rows[types].in_place : rows[types].copying).insert(name);
    all.insert(name);
    if (!runs_on<Params, OpenCL>(Types{})) host_only.insert(name);
    CHECK((runs_on<Params, Reference>(Types{}) && runs_on<Params, Cpu>(Types{})));
  }

  /// By their types.
  std::map<std::string, Row> rows;
  Names all;
  Names host_only;
};

std::filesystem::path page_path(const char* name) {
  return std::filesystem::path(__FILE__).parent_path() / "../../docs" / name;
}

/// Checks the paragraph that has this opening.
void check_paragraph(const std::string& opening, const std::string& rest) {
  std::string page = detail::read_file(page_path("operators.md"));
  const std::size_t first = page.find(opening);
  REQUIRE(first != std::string::npos);
  const std::size_t size = page.find("\n\n", first) - first;
  if (std::getenv("WEFT_UPDATE_DOCS") != nullptr)
    return detail::write_file(page_path("operators.md"), page.replace(first, size, opening + rest));
  INFO("to rewrite it, run this test with WEFT_UPDATE_DOCS=1");
  CHECK(page.substr(first, size) == opening + rest);
}

TEST_CASE("the documented types and backends of the operators match the code") {
  const Catalogue catalogue;
  std::string rows;
  for (const auto& [types, row] : catalogue.rows)
    rows += detail::text("\n| ", types, " | ", listed(row.copying), " | ", listed(row.in_place), " |");
  check_paragraph("| Types | Operators | Operators that can run in place |\n|---|---|---|", rows);
  check_paragraph("These have no OpenCL kernel:", detail::text(' ', listed(catalogue.host_only), '.'));
}

TEST_CASE("the generated reference leaves out no operator") {
  const std::string page = detail::read_file(page_path("reference.md"));
  for (const std::string& name : Catalogue().all) {
    CAPTURE(name);
    CHECK(page.find(detail::text("\n## ", name, '\n')) != std::string::npos);
  }
}

}  // namespace
}  // namespace weft::test::operator_table_test

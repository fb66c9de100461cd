#include "weft/io/npy.hpp"

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace weft::test::npy_test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

std::string npy(const std::string& literal, const std::string& data, char version = 1) {
  const std::string length = static_cast<char>(literal.size()) + std::string(version == 1 ? 1 : 3, '\0');
  return "\x93NUMPY"s + version + '\0' + length + literal + data;
}

std::string literal(const std::string& descr, const std::string& shape,
                    const std::string& fortran = "False") {
  return "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> values_of(const AnyTensor& tensor) {
  return std::vector<T>(tensor.as<T>().data(), tensor.as<T>().data() + tensor.size());
}

struct Folder {
  fs::path path = fs::temp_directory_path() / detail::text("weft größe ", std::random_device{}());
  Folder() { fs::create_directory(path); }
  ~Folder() { fs::remove_all(path); }
};

TEST_CASE("npy: a tensor of any type and shape reads back") {
  detail::AllTypes::for_each([]<class T>(T /*type*/) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape{1, 2, 1, 3, 1, 2}}) {
      Tensor<T> tensor(shape);
      for (std::size_t index = 0; index < tensor.size(); ++index) tensor.data()[index] = T(float(index));
      const std::string bytes = format_npy(tensor);
      const AnyTensor read = parse_npy(bytes);
      CHECK((bytes.size() - tensor.info().bytes()) % 64 == 0);
      CHECK(read.info() == tensor.info());
      CHECK(std::equal(tensor.begin(), tensor.end(), read.as<T>().data()));
    }
  });
  const std::vector<std::int8_t> padded{1, 2, 0, 3, 4, 0};
  const std::string bytes =
      format_npy(TensorView<const std::int8_t>(padded.data(), {2, 2}).with_strides({3, 1}));
  CHECK(bytes.starts_with("\x93NUMPY\1\0v\0{'descr': '|i1', 'fortran_order': False, 'shape': (2, 2), } "s));
  CHECK(bytes.ends_with(" \n\1\2\3\4"));
}

TEST_CASE("npy: every ordinary form of a file gives the same tensor") {
  const std::string data = bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6});
  for (const std::string& file : {
           npy(literal("<i2", "(2, 3)"), data, 2),
           npy(literal("=i2", "(2L, 3L)"), data, 3),
           npy(R"({"shape":(2,3,),"fortran_order":False,"descr":"i2"})", data),
           npy(literal("<i2", "(2, 3)", "True"), bytes_of<std::int16_t>({1, 4, 2, 5, 3, 6})),
           npy(literal(">i2", "(2, 3)"), "\0\1\0\2\0\3\0\4\0\5\0\6"s),
       }) {
    const AnyTensor tensor = parse_npy(file);
    CHECK(tensor.shape() == Shape{2, 3});
    CHECK(values_of<std::int16_t>(tensor) == std::vector<std::int16_t>{1, 2, 3, 4, 5, 6});
  }
  CHECK(values_of<float>(parse_npy(npy(literal(">f8", "()"), "\x3F\xF8\0\0\0\0\0\0"s))) == std::vector{1.5F});
  CHECK(values_of<bool>(parse_npy(npy(literal("|b1", "(2,)"), "\0\7"s))) == std::vector{false, true});
}

TEST_CASE("npy: a bad file is refused with its cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1, 2, 3", "does not start with"},
      {"PK\3\4", ".npz"},
      {npy(literal("<f4", "()"), "1234", 4), "version is 4"},
      {npy(literal("<c8", "()"), ""), "'<c8'"},
      {npy("{'descr': [('a', '<i4')]}", ""), "records"},
      {npy("{'descr': '<f4'}", ""), "lacks"},
      {npy(literal("<f4", "(-1,)"), ""), "not a count"},
      {npy(literal("<f4", "(1, 1, 1, 1, 1, 1, 1)"), "1234"), "more than 6 dimensions"},
      {npy(literal("<f4", "(4294967296, 4294967296)"), ""), "past the limit"},
      {npy(literal("<f4", "(1000000000,)"), "1234"), "has 4 bytes of data, expected 4000000000"},
      {npy(literal("<f8", "()"), bytes_of<double>({1e300})), "does not fit float32"}};
  for (const auto& bad : cases) CHECK_THROWS_WITH(parse_npy(bad.first), mentions(bad.second));
  const std::string whole = format_npy(Tensor<float>({2, 3}));
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_THROWS_AS(parse_npy(whole.substr(0, size)), FileError);
}

TEST_CASE("npy: a file is fitted to the input that expects it") {
  const Folder folder;
  const fs::path file = folder.path / "input ü.npy";
  save_npy(file, Tensor<std::int64_t>::from({2}, {-7, 9}));
  const TensorInfo expected{DataType::int32, {1, 2}, {.scale = 0.5F}};
  CHECK(load_npy(file, expected).info() == expected);
  CHECK(values_of<std::int32_t>(load_npy(file, expected)) == std::vector{-7, 9});
  CHECK_THROWS_WITH(load_npy(file, {DataType::int32, {2, 1}}),
                    mentions("has the shape [2], expected [2, 1]"));
  CHECK_THROWS_WITH(load_npy(file, {DataType::int8, {2}}), mentions("holds int64, expected int8"));
  save_npy(file, Tensor<std::int64_t>::from({2}, {0, std::int64_t{1} << 31}));
  CHECK_THROWS_WITH(load_npy(file, expected), mentions("2147483648, which does not fit int32"));
}

TEST_CASE("A file is written whole or not at all") {
  const Folder folder;
  fs::create_directory(folder.path / "taken");
  CHECK_THROWS_WITH(detail::write_file(folder.path / "taken", "bytes"), mentions("cannot write"));
  CHECK_THROWS_WITH(detail::write_file(folder.path / "absent" / "file", "bytes"), mentions("cannot write"));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
  CHECK_THROWS_WITH(load_npy(folder.path / "taken"), mentions("cannot read"));

  detail::write_file(folder.path / "file", "old");
  fs::create_symlink("file", folder.path / "link");
  detail::write_file(folder.path / "link", "newer");
  CHECK(detail::read_file(folder.path / "file") == "newer");
  CHECK_THROWS_AS(detail::read_file(folder.path / "file", 4), ResourceError);
}

TEST_CASE("An overwritten file keeps its mode, and a new one gets the usual mode") {
  const Folder folder;
  const fs::path file = folder.path / "file";
  detail::write_file(file, "first");
  std::fclose(std::fopen((folder.path / "usual").c_str(), "w"));
  CHECK(fs::status(file).permissions() == fs::status(folder.path / "usual").permissions());
  fs::create_symlink("file", folder.path / "link");
  for (const fs::perms mode : {fs::perms{0600}, fs::perms{0777}, fs::perms{0440}}) {
    fs::permissions(file, mode);
    detail::write_file(file, "again");
    detail::write_file(folder.path / "link", "and again");
    CHECK(fs::status(file).permissions() == mode);
  }
}

}  // namespace
}  // namespace weft::test::npy_test

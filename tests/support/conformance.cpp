#include "support/conformance.hpp"

#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "support/shared.hpp"

namespace weft::test {
namespace {

using nlohmann::json;

double number(const json& value) {
  if (value.is_string()) return std::numeric_limits<double>::quiet_NaN();
  return value.is_boolean() ? static_cast<double>(value.get<bool>()) : value.get<double>();
}

void flatten(const json& value, std::vector<double>& numbers) {
  if (!value.is_array()) return numbers.push_back(number(value));
  for (const json& item : value) flatten(item, numbers);
}

Quantization read_quantization(const json& tensor) {
  if (!tensor.contains("scale")) return {};
  if (tensor.contains("channel_axis"))
    return Quantization::per_channel(tensor["scale"], tensor["channel_axis"]);
  return {.scale = tensor["scale"], .zero_point = tensor["zero_point"]};
}

AnyTensor read_tensor(const json& tensor) {
  static const std::map<std::string, DataType> types{{"f32", DataType::float32}, {"f16", DataType::float16},
                                                     {"i32", DataType::int32},   {"i16", DataType::int16},
                                                     {"u16", DataType::uint16},  {"i8", DataType::int8},
                                                     {"u8", DataType::uint8},    {"bool", DataType::boolean}};
  AnyTensor result(TensorInfo{types.at(tensor["dtype"]), Shape(tensor["shape"].get<std::vector<int>>()),
                              read_quantization(tensor)});
  detail::require(tensor["data"].size() == result.size(), "a vector's data does not match its shape");
  detail::visit_type(result.type(), [&]<class T>(T) {
    using Wide = std::conditional_t<std::is_integral_v<T>, double, float>;
    auto* next = static_cast<T*>(result.data());
    for (const json& value : tensor["data"]) *next++ = static_cast<T>(static_cast<Wide>(number(value)));
  });
  return result;
}

Vector read_vector(const json& record) {
  Vector vector;
  vector.name = record["op"].get<std::string>() + " " + record["name"].get<std::string>();
  for (const auto& item : record["inputs"].items()) vector.inputs[item.key()] = read_tensor(item.value());
  for (const auto& item : record["outputs"].items()) vector.outputs[item.key()] = read_tensor(item.value());
  for (const auto& item : record["attrs"].items()) {
    if (item.value().is_string()) {
      vector.words[item.key()] = item.value();
    } else {
      flatten(item.value(), vector.numbers[item.key()]);
    }
  }
  return vector;
}

std::set<std::string>& waiting() {
  static std::set<std::string> names;
  return names;
}

}  // namespace

AnyTensor Vector::input(const std::string& key) const {
  return inputs.contains(key) ? inputs.at(key) : AnyTensor();
}

Clamp Vector::activation() const {
  static const std::map<std::string, Clamp> clamps{
      {"none", {}}, {"relu", Clamp::relu()}, {"relu1", Clamp::relu1()}, {"relu6", Clamp::relu6()}};
  return clamps.at(word("activation"));
}

Vectors::Vectors(std::vector<Vector> all) : all_(std::move(all)) {
  for (const Vector& vector : all_) waiting().insert(vector.name);
}

Vectors::~Vectors() {
  for (const Vector& vector : all_) {
    if (waiting().erase(vector.name) > 0) FAIL_CHECK("the case " << vector.name << " was not run");
  }
}

void Vectors::mark_as_run(const std::string& name) { waiting().erase(name); }

Vectors vectors(const std::string& op) {
  if (!have_shared()) return Vectors({});
  std::vector<Vector> all;
  std::ifstream file(shared_path("conformance/" + op + ".jsonl"));
  for (std::string line; std::getline(file, line);) all.push_back(read_vector(json::parse(line)));
  REQUIRE_FALSE(all.empty());
  return Vectors(std::move(all));
}

}  // namespace weft::test

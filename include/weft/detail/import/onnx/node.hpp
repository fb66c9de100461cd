#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/movement.hpp"
#include "weft/detail/import/onnx/scope.hpp"

namespace weft::inline v1::detail::onnx {

/// The types in which an operator's converter sees its inputs. Results go back to the type of the first
/// input.
enum class Domain : std::uint8_t {
  stored,   ///< As they are.
  numbers,  ///< Integers of 8 and 16 bits as int32, since weft takes those for quantised numbers.
  wide,     ///< The same, and halves as floats, so that a formula of several steps rounds only once.
};

/// One node of a model, as its converter sees it. It reads inputs by position and attributes by name.
class Node {
 public:
  Node(Scope& scope, const FileNode& file, Domain domain = Domain::stored)
      : scope_(scope), file_(file), domain_(domain), site_{scope.builder(), first_name(file)} {}

  Scope& scope() const { return scope_; }
  const FileNode& file() const { return file_; }
  const Site& site() const { return site_; }
  std::int64_t opset() const { return scope_.opset(); }

  int input_count() const { return static_cast<int>(file_.inputs.size()); }
  int output_count() const { return static_cast<int>(file_.outputs.size()); }
  bool has(int slot) const { return slot < input_count() && read(slot); }
  bool wants(int output) const { return output < output_count() && !file_.outputs[output].empty(); }

  /// An input with the scale that a QuantizeLinear has given it. To every other operator it is plain
  /// integers.
  Term labelled(int slot) const {
    require(has(slot), "input ", slot, " is missing");
    return {site_, read(slot)};
  }

  /// An input whose elements are only moved. It keeps a single scale, which a DequantizeLinear may read
  /// again.
  Term moved(int slot) const {
    return labelled(slot).info().quantization.is_per_channel() ? (*this)[slot] : labelled(slot);
  }

  Term operator[](int slot) const {
    const Term plain = relabel(labelled(slot));
    return cast(plain, working_type(plain.type()));
  }

  Term optional(int slot) const { return has(slot) ? (*this)[slot] : Term{site_, {}}; }

  Terms inputs() const {
    Terms all = (*this)[0];
    for (int slot = 1; slot < input_count(); ++slot) all.push_back((*this)[slot]);
    return all;
  }

  /// The node that gives an input as this output of its own, if it is this operator. A converter that finds
  /// an idiom so may compute it afresh, and the earlier layers are dropped unless others read them.
  std::optional<Node> source(int slot, std::string_view type, std::size_t output = 0) const {
    const FileNode* const found = slot < input_count() ? scope_.producer(file_.inputs[slot]) : nullptr;
    if (found == nullptr || found->op.type != type || output >= found->outputs.size() ||
        found->outputs[output] != file_.inputs[slot])
      return std::nullopt;
    return std::optional<Node>(std::in_place, scope_, *found);
  }

  /// Another node's term, for layers that take this one's name.
  Term adopt(const Term& term) const { return {site_, term.value()}; }

  /// A list of integers that is an input in later opsets and an attribute in earlier ones. It is empty if it
  /// is neither.
  Term list(int slot, std::string_view name = {}) const {
    if (has(slot)) return (*this)[slot];
    const Attribute* const found = attribute(name);
    return site_.list(found != nullptr ? found->integers : std::vector<Index>{});
  }

  const Attribute* attribute(std::string_view name) const { return scope_.attribute(file_, name); }

  const Attribute& required(std::string_view name) const {
    require(attribute(name) != nullptr, "the attribute '", name, "' is missing");
    return *attribute(name);
  }

  /// Integers are saturated, since a larger one can only mean "the end".
  std::vector<int> integers(std::string_view name, std::vector<int> fallback = {}) const {
    if (attribute(name) == nullptr) return fallback;
    std::vector<int> values;
    for (const Index value : attribute(name)->integers)
      values.push_back(static_cast<int>(std::clamp(value, range_of<int>.min, range_of<int>.max)));
    return values;
  }

  int integer(std::string_view name) const {
    return single(name, integers(name), required(name).reals.empty());
  }
  int integer(std::string_view name, int fallback) const {
    return attribute(name) != nullptr ? integer(name) : fallback;
  }
  bool flag(std::string_view name, bool fallback = false) const { return integer(name, int{fallback}) != 0; }

  float real(std::string_view name, float fallback) const {
    const Attribute* const found = attribute(name);
    return found != nullptr ? single(name, found->reals, found->integers.empty()) : fallback;
  }

  /// The position of an attribute's word among those that it may be. The first is the default.
  template <class Enum = int>
  Enum choice(std::string_view name, std::initializer_list<std::string_view> words) const {
    const std::string_view word = attribute(name) != nullptr ? attribute(name)->word : *words.begin();
    const auto* const found = std::find(words.begin(), words.end(), word);
    require<Unsupported>(found != words.end(), name, " is '", word, "', expected one of ", words);
    return static_cast<Enum>(found - words.begin());
  }

  DataType element_type(std::string_view name, DataType fallback = DataType::none) const {
    const ElementCode element{integer(name, 0)};
    return element.code == 0 && fallback != DataType::none
               ? fallback
               : element.supported_type("the attribute '", name, "'");
  }

  const FileGraph& subgraph(std::string_view name) const {
    require(required(name).graph != nullptr, "the attribute '", name, "' is no graph");
    return *required(name).graph;
  }

  /// Defines the outputs. A converter that does so itself returns no results.
  void bind(const std::vector<Binding>& outputs) const {
    for (int slot = 0; slot < output_count(); ++slot) {
      if (!wants(slot)) continue;
      const bool is_given =
          slot < std::ssize(outputs) && (outputs[slot].value || outputs[slot].tensor != nullptr);
      require<Unsupported>(is_given, "output ", slot, " is wanted, expected only those before it");
      scope_.define(file_.outputs[slot], outputs[slot]);
    }
  }

  void bind_results(const Terms& results) const {
    const DataType own = domain_ == Domain::stored ? DataType::none : labelled(0).type();
    std::vector<Binding> outputs;
    for (const Term& result : results)
      outputs.push_back(
          {result && result.type() == working_type(own) ? cast(result, own).value() : result.value()});
    bind(outputs);
  }

 private:
  Value read(int slot) const { return scope_.read(file_.inputs[slot], file_.op.type == "DequantizeLinear"); }

  static std::string first_name(const FileNode& file) {
    const auto named = std::find_if(file.outputs.begin(), file.outputs.end(),
                                    [](std::string_view name) { return !name.empty(); });
    return std::string(named != file.outputs.end() ? *named : file.op.type);
  }

  /// A writer may leave out a number that is 0.
  template <class Number>
  static Number single(std::string_view name, const std::vector<Number>& numbers, bool has_no_other_kind) {
    require(numbers.size() <= 1 && has_no_other_kind, "the attribute '", name, "' is not one ",
            std::is_integral_v<Number> ? "integer" : "float");
    return numbers.empty() ? 0 : numbers[0];
  }

  DataType working_type(DataType type) const {
    if (domain_ == Domain::wide && type == DataType::float16) return DataType::float32;
    const bool is_narrow = is_8bit(type) || type == DataType::int16 || type == DataType::uint16;
    return domain_ != Domain::stored && is_narrow ? DataType::int32 : type;
  }

  Scope& scope_;
  const FileNode& file_;
  Domain domain_;
  Site site_;
};

/// A row of the importer's table.
struct Converter {
  std::string_view name;
  Terms (*convert)(const Node&);
  /// Those that it honours, with spaces between them. A node that has any other is refused.
  std::string_view attributes{};
  Domain domain = Domain::numbers;

  bool knows(std::string_view attribute) const {
    return text(' ', attributes, ' ').find(text(' ', attribute, ' ')) != std::string::npos;
  }
};

/// Lets a table hold a function that returns one term.
template <Term (*convert)(const Node&)>
Terms one(const Node& node) {
  return convert(node);
}

}  // namespace weft::inline v1::detail::onnx

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/graph/inference.hpp"
#include "weft/graph/port.hpp"
#include "weft/graph/topology.hpp"

namespace weft::inline v1 {

/// A new layer's name, and the `OutputType` of its first output.
struct LayerOptions {
  std::string name{};
  DataType type = DataType::none;
  Quantization quantization{};
};

/// The axis of a tensor that counts its batch.
struct BatchAxis {
  Value of{};
  int axis = 0;
};

/// Tells an observer that a layer has just been added, or is about to be erased.
struct GraphEvent {
  enum class Kind : std::uint8_t { added, erased };

  Kind kind;
  LayerId id;
  const Layer& layer;
};

namespace detail {
struct GraphAccess;
}

/// A network as layers joined by slots, to be built, edited and then given to `compile`. Copies are
/// independent, but share their constants and keep their observers.
///
/// Adding a layer infers its outputs at once; if that fails, the graph stays as it was. Edits do not reach
/// the layers downstream until `validate`.
class Graph {
 public:
  using Observer = std::function<void(const GraphEvent&)>;

  Value input(std::string name, TensorInfo info) {
    return {add_port({.kind = LayerKind::input, .name = std::move(name), .outputs = {std::move(info)}})};
  }

  template <Element T>
  Value input(std::string name, const Shape& shape, Quantization quantization = {}) {
    return input(std::move(name), {data_type_of<T>, shape, std::move(quantization)});
  }

  LayerId output(std::string name, Value value) {
    return add_port({.kind = LayerKind::output, .name = std::move(name), .inputs = {value}});
  }

  /// A constant that holds the tensor: move it in to save the copy. An absent tensor gives `Value{}`.
  template <class T>
  Value constant(Tensor<T> tensor, std::string name = {}) {
    const auto owner = std::make_shared<const AnyTensor>(std::move(tensor));
    return add_constant(owner->info(), {owner, owner->data()}, std::move(name));
  }

  /// A constant that shares the view's memory and keeps its `owner` alive. A view that has no owner, or is
  /// strided or misaligned, is copied.
  Value constant(const AnyConstView& view, const std::shared_ptr<const void>& owner = nullptr,
                 std::string name = {}) {
    if (!view.info().present()) return {};
    detail::require(view.data() != nullptr || view.size() == 0, "a constant of the shape ", view.shape(),
                    " has a null pointer, expected memory");
    const bool aligned = reinterpret_cast<std::uintptr_t>(view.data()) % size_of(view.type()) == 0;
    if (!owner || !view.is_dense() || !aligned) return constant(AnyTensor(view), std::move(name));
    return add_constant(view.info(), {owner, view.data()}, std::move(name));
  }

  /// State that lasts from run to run, and starts as real zeros. With a `batch`, its first dimension is
  /// always that one, whatever shapes the inputs take.
  Value variable(std::string name, TensorInfo info, BatchAxis batch = {}) {
    Layer layer{.kind = LayerKind::variable, .name = std::move(name), .outputs = {std::move(info)}};
    if (batch.of) layer.inputs = {batch.of};
    layer.batch_axis = batch.axis;
    return {add_port(std::move(layer))};
  }

  /// Stores a value in a variable at the end of each run. Every reader sees the old value until then.
  LayerId assign(Value variable, Value value) {
    const std::string& name = layer(variable.layer).name;
    return add_checked({.kind = LayerKind::assignment, .name = name, .inputs = {value, variable}});
  }

  /// Adds an operation on its inputs and then its weights, and returns its first output. Optional weights
  /// are `Value{}`, or left off the end.
  Value add(Operation operation, std::same_as<Value> auto... inputs) {
    return add_layer(std::move(operation), {inputs...})[0];
  }

  Value add(LayerOptions options, Operation operation, std::same_as<Value> auto... inputs) {
    return add_layer(std::move(operation), {inputs...}, std::move(options.name),
                     {{options.type, std::move(options.quantization)}})[0];
  }

  /// The general form of `add`: any number of inputs, and every output.
  std::vector<Value> add_layer(Operation operation, std::vector<Value> inputs, std::string name = {},
                               std::vector<OutputType> outputs = {}) {
    const LayerId id = add_checked(
        operation_layer(std::move(operation), std::move(inputs), std::move(name), std::move(outputs)));
    std::vector<Value> values;
    for (int slot = 0; slot < std::ssize(layer(id).outputs); ++slot) values.push_back({id, slot});
    return values;
  }

  /// Puts an operation between a value and all of its readers.
  Value insert_after(Value value, Operation operation, std::same_as<Value> auto... more_inputs) {
    const Value result = add(std::move(operation), value, more_inputs...);
    replace_uses(value, result);
    return result;
  }

  /// Puts an operation between one slot and the value that it reads.
  Value insert_before(InputSlot reader, Operation operation, std::same_as<Value> auto... more_inputs) {
    const Value result = add(std::move(operation), source(reader), more_inputs...);
    connect(reader, result);
    return result;
  }

  /// Gives an operation layer another operation and other inputs. It keeps its id, its name and its readers.
  void replace(LayerId id, Operation operation, std::vector<Value> inputs,
               std::vector<OutputType> outputs = {}) {
    const Layer& old = layer(id);
    if (!old.operation) detail::fail<GraphValidationError>(detail::describe(old), " is not an operation");
    Layer next = operation_layer(std::move(operation), std::move(inputs), old.name, std::move(outputs));
    infer_if_connected(next);
    notify(GraphEvent::Kind::erased, id);
    topology_.assign(id, std::move(next));
    notify(GraphEvent::Kind::added, id);
  }

  /// Makes a slot read a value; `Value{}` leaves it unconnected.
  void connect(InputSlot reader, Value value) {
    source(reader);
    if (value) topology_.check(value);
    topology_.connect(reader, value);
  }

  /// Makes the readers of `from` read `to`, apart from the layer that gives `to` and from the assignment that
  /// names `from` as its variable.
  void replace_uses(Value from, Value to) {
    topology_.check(to);
    const std::vector<InputSlot> moved(readers(from).begin(), readers(from).end());
    for (const InputSlot reader : moved) {
      const bool names_variable = layer(reader.layer).kind == LayerKind::assignment && reader.slot == 1;
      if (reader.layer != to.layer && !names_variable) topology_.connect(reader, to);
    }
  }

  /// Removes a layer, and leaves its readers unconnected.
  void erase(LayerId id) {
    notify(GraphEvent::Kind::erased, id);
    port_names_.erase({layer(id).kind, layer(id).name});
    topology_.erase(id);
  }

  /// Gives an input another shape.
  void resize_input(const PortKey& input, const Shape& shape) {
    Layer& resized = topology_.layer(layers(LayerKind::input)[input.find(ports(LayerKind::input), "input")]);
    const TensorInfo info{resized.outputs[0].type, shape, resized.outputs[0].quantization};
    detail::check_info(info, detail::describe(resized), "the tensor");
    resized.outputs[0] = info;
  }

  /// Infers every tensor again, and raises a `GraphValidationError` at the first fault.
  void validate() {
    for (const LayerId id : topological_order()) {
      Layer& checked = topology_.layer(id);
      for (int slot = 0; slot < checked.first_weight(); ++slot) {
        if (checked.inputs[slot]) continue;
        detail::fail<GraphValidationError>(detail::describe(checked), ": input slot ", slot,
                                           " is not connected");
      }
      infer_if_connected(checked);
    }
    check_assignments();
  }

  /// Every layer after those that it reads, and otherwise in the order of their ids.
  std::vector<LayerId> topological_order() const { return topology_.topological_order(); }

  bool contains(LayerId id) const { return topology_.contains(id); }
  const Layer& layer(LayerId id) const { return topology_.layer(id); }
  /// One more than the largest id so far.
  LayerId id_limit() const { return topology_.id_limit(); }
  /// The slots that read a value, until the next edit.
  std::span<const InputSlot> readers(Value value) const { return topology_.readers(value); }

  /// The layers of one kind, in the order that they were added.
  std::vector<LayerId> layers(LayerKind kind) const { return topology_.layers(kind); }

  /// The inputs, the outputs or the variables, in the order that they were added.
  std::vector<Port> ports(LayerKind kind) const {
    std::vector<Port> found;
    for (const LayerId id : layers(kind)) {
      found.push_back({layer(id).name, info(layer(id).outputs.empty() ? layer(id).inputs[0] : Value{id})});
    }
    return found;
  }

  /// A value's type, shape and quantisation. That of `Value{}` is absent.
  const TensorInfo& info(Value value) const {
    static const TensorInfo absent;
    if (!value) return absent;
    topology_.check(value);
    return layer(value.layer).outputs[value.slot];
  }

  /// Calls the observer for each layer added or erased, here and in later copies, such as the one that
  /// `compile` optimises. Returns a ticket for `unsubscribe`.
  int subscribe(Observer observer) {
    observers_.emplace(next_ticket_, std::move(observer));
    return next_ticket_++;
  }

  void unsubscribe(int ticket) { observers_.erase(ticket); }

 private:
  friend detail::GraphAccess;

  static Layer operation_layer(Operation operation, std::vector<Value> inputs, std::string name,
                               std::vector<OutputType> declared) {
    Layer layer{.name = std::move(name), .operation = std::move(operation), .inputs = std::move(inputs)};
    layer.declared = std::move(declared);
    const detail::Validator validator(*layer.operation);
    const detail::Rules& rules = validator.rules();
    const bool variadic = rules.input_count == detail::variadic;
    const int slots = (variadic ? 1 : rules.input_count) + rules.weight_count;
    const int outputs = validator.output_count();
    if ((!variadic && std::ssize(layer.inputs) > slots) ||
        outputs < std::max<int>(layer.declared.size(), 1)) {
      detail::fail<GraphValidationError>(detail::describe(layer), ": found ", layer.inputs.size(),
                                         " inputs and ", layer.declared.size(), " output types for ", slots,
                                         " input slots and ", outputs, " output slots");
    }
    detail::require<ResourceError>(static_cast<std::size_t>(outputs) <= limits().layers, rules.name, " has ",
                                   outputs, " outputs, past the limit of ", limits().layers);
    if (std::ssize(layer.inputs) < slots) layer.inputs.resize(slots);
    layer.outputs.resize(outputs);
    return layer;
  }

  Value source(InputSlot reader) const {
    const Layer& found = layer(reader.layer);
    if (reader.slot >= 0 && reader.slot < std::ssize(found.inputs)) return found.inputs[reader.slot];
    detail::fail<GraphValidationError>(detail::describe(found), " has no input slot ", reader.slot);
  }

  void infer_if_connected(Layer& layer) const {
    std::vector<TensorInfo> slots;
    slots.reserve(layer.inputs.size());
    bool known = true;
    for (const Value input : layer.inputs) {
      const bool optional = !input && std::ssize(slots) >= layer.first_weight();
      known = (slots.emplace_back(info(input)).present() || optional) && known;
    }
    if (known) layer.outputs = detail::infer_outputs(layer, slots);
  }

  LayerId add_checked(Layer layer) {
    detail::require<ResourceError>(static_cast<std::size_t>(id_limit()) < limits().layers,
                                   "the graph is past the limit of ", limits().layers, " layers");
    if (layer.name.empty()) layer.name = detail::text(layer.type_name(), '_', id_limit());
    if (!layer.operation && !layer.outputs.empty()) {
      detail::require(layer.outputs[0].present(), layer.name, ": the tensor has no type, expected one");
      detail::check_info(layer.outputs[0], layer.name, "the tensor");
    }
    infer_if_connected(layer);
    const LayerId id = topology_.add(std::move(layer));
    notify(GraphEvent::Kind::added, id);
    return id;
  }

  LayerId add_port(Layer port) {
    if (port_names_.contains({port.kind, port.name})) {
      detail::fail<GraphValidationError>(detail::describe(port), ": another of its kind has that name");
    }
    const LayerId id = add_checked(std::move(port));
    port_names_.emplace(layer(id).kind, layer(id).name);
    return id;
  }

  Value add_constant(const TensorInfo& info, std::shared_ptr<const void> data, std::string name) {
    if (!info.present()) return {};
    return {add_checked(
        {.kind = LayerKind::constant, .name = std::move(name), .outputs = {info}, .data = std::move(data)})};
  }

  void check_assignments() const {
    std::set<LayerId> assigned;
    for (const LayerId id : layers(LayerKind::assignment)) {
      const LayerId target = layer(id).inputs[1].layer;
      if (layer(target).kind == LayerKind::variable && assigned.insert(target).second) continue;
      detail::fail<GraphValidationError>(detail::describe(layer(id)), ": input slot 1 is ",
                                         detail::describe(layer(target)),
                                         ", expected a variable with no other assignment");
    }
  }

  void notify(GraphEvent::Kind kind, LayerId id) const {
    for (const auto& [ticket, observer] : observers_) observer({kind, id, layer(id)});
  }

  detail::Topology topology_;
  std::set<std::pair<LayerKind, std::string>> port_names_;
  std::map<int, Observer> observers_;
  int next_ticket_ = 0;
};

namespace detail {

/// What `compile` does to its own copy of a graph, and users may not.
struct GraphAccess {
  static void forget_observers(Graph& graph) { graph.observers_.clear(); }
  static void forget_data(Graph& graph, LayerId constant) { graph.topology_.layer(constant).data.reset(); }
};

/// The signature of an operation on values of a graph, with these outputs.
inline LayerSignature signature_of(const Graph& graph, const Layer& layer) {
  LayerSignature signature{.name = layer.name, .operation = *layer.operation, .outputs = layer.outputs};
  for (int slot = 0; slot < std::ssize(layer.inputs); ++slot) {
    (slot < layer.first_weight() ? signature.inputs : signature.weights)
        .push_back(graph.info(layer.inputs[slot]));
  }
  return signature;
}

}  // namespace detail
}  // namespace weft::inline v1

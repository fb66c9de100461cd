#pragma once

#include <algorithm>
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
#include "weft/detail/graph/topology.hpp"
#include "weft/graph/port.hpp"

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

  Value input(std::string name, TensorInfo info);

  template <Element T>
  Value input(std::string name, const Shape& shape, Quantization quantization = {}) {
    return input(std::move(name), {data_type_of<T>, shape, std::move(quantization)});
  }

  /// An input whose extents along the `free_axes` are only examples. The graph can be built and compiled even
  /// if
  /// its layers cannot take those.
  Value input(std::string name, TensorInfo info, std::vector<int> free_axes);

  LayerId output(std::string name, Value value);

  /// A constant that holds the tensor: move it in to save the copy. An absent tensor gives `Value{}`.
  template <class T>
  Value constant(Tensor<T> tensor, std::string name = {}) {
    const auto owner = std::make_shared<const AnyTensor>(std::move(tensor));
    return add_constant(owner->info(), {owner, owner->data()}, std::move(name));
  }

  /// A constant that shares the view's memory and keeps its `owner` alive. A view that has no owner, or is
  /// strided or misaligned, is copied.
  Value constant(const AnyConstView& view, const std::shared_ptr<const void>& owner = nullptr,
                 std::string name = {});

  /// State that lasts from run to run, and starts as real zeros. With a `batch`, its first dimension is
  /// always that one, whatever shapes the inputs take.
  Value variable(std::string name, TensorInfo info, BatchAxis batch = {});

  /// State that starts as a constant's value, and returns to it when it is reset.
  Value variable(std::string name, Value initial);

  /// Stores a value in a variable at the end of each run. Every reader sees the old value until then.
  LayerId assign(Value variable, Value value);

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
                               std::vector<OutputType> outputs = {});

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
               std::vector<OutputType> outputs = {});

  /// Makes a slot read a value; `Value{}` leaves it unconnected.
  void connect(InputSlot reader, Value value);

  /// Makes the readers of `from` read `to`, apart from the layer that gives `to` and from the assignment that
  /// names `from` as its variable.
  void replace_uses(Value from, Value to);

  /// Removes a layer, and leaves its readers unconnected.
  void erase(LayerId id);

  /// Gives an input another shape.
  void resize_input(const PortKey& input, const Shape& shape);

  /// Infers every tensor again, and raises a `GraphValidationError` at the first fault.
  void validate();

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
  std::vector<Port> ports(LayerKind kind) const;

  /// A value's type, shape and quantisation. That of `Value{}` is absent.
  const TensorInfo& info(Value value) const;

  /// Calls the observer for each layer added or erased, here and in later copies, such as the one that
  /// `compile` optimises. Returns a ticket for `unsubscribe`.
  int subscribe(Observer observer);

  void unsubscribe(int ticket) { observers_.erase(ticket); }

 private:
  friend detail::GraphAccess;

  static Layer operation_layer(Operation operation, std::vector<Value> inputs, std::string name,
                               std::vector<OutputType> declared);

  Value source(InputSlot reader) const;

  void infer_if_connected(Layer& layer) const;

  LayerId add_checked(Layer layer);

  LayerId add_port(Layer port);

  Value add_constant(const TensorInfo& info, std::shared_ptr<const void> data, std::string name);

  void check_assignments() const;

  void notify(GraphEvent::Kind kind, LayerId id) const;

  detail::Topology topology_;
  std::set<std::pair<LayerKind, std::string>> port_names_;
  std::map<int, Observer> observers_;
  int next_ticket_ = 0;
};

namespace detail {

/// What importers and `compile` do to their own graphs, and users may not.
struct GraphAccess {
  static void forget_observers(Graph& graph) { graph.observers_.clear(); }
  static void forget_data(Graph& graph, LayerId constant) { graph.topology_.layer(constant).data.reset(); }

  /// For changes that leave the slots as they are.
  static Layer& layer(Graph& graph, LayerId id) { return graph.topology_.layer(id); }

  /// As `add_layer`, with the shapes that the outputs are to have if inference cannot tell.
  static LayerId add_with_hints(Graph& graph, Operation operation, std::vector<Value> inputs,
                                std::string name, std::vector<OutputType> types, Infos hints) {
    Layer layer =
        Graph::operation_layer(std::move(operation), std::move(inputs), std::move(name), std::move(types));
    std::copy_n(hints.begin(), std::min(hints.size(), layer.outputs.size()), layer.outputs.begin());
    return graph.add_checked(std::move(layer));
  }
};

/// The signature of an operation on values of a graph, with these outputs.
WEFT_BODY LayerSignature signature_of(const Graph& graph, const Layer& layer);

}  // namespace detail
}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/graph.ipp"
#endif

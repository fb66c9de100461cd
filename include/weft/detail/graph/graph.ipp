#pragma once

#include "weft/detail/graph/inference.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1 {

WEFT_BODY Value Graph::input(std::string name, TensorInfo info) {
  return {add_port({.kind = LayerKind::input, .name = std::move(name), .outputs = {std::move(info)}})};
}

WEFT_BODY Value Graph::input(std::string name, TensorInfo info, std::vector<int> free_axes) {
  for (int& axis : free_axes) axis = detail::Checker{"Input"}.axis(axis, info.shape.rank());
  return {add_port({.kind = LayerKind::input,
                    .name = std::move(name),
                    .outputs = {std::move(info)},
                    .free_axes = std::move(free_axes)})};
}

WEFT_BODY LayerId Graph::output(std::string name, Value value) {
  return add_port({.kind = LayerKind::output, .name = std::move(name), .inputs = {value}});
}

WEFT_BODY Value Graph::constant(const AnyConstView& view, const std::shared_ptr<const void>& owner,
                                std::string name) {
  if (!view.info().present()) return {};
  detail::require(view.data() != nullptr || view.size() == 0, "a constant of the shape ", view.shape(),
                  " has a null pointer, expected memory");
  const bool aligned = reinterpret_cast<std::uintptr_t>(view.data()) % size_of(view.type()) == 0;
  if (!owner || !view.is_dense() || !aligned) return constant(AnyTensor(view), std::move(name));
  return add_constant(view.info(), {owner, view.data()}, std::move(name));
}

WEFT_BODY Value Graph::variable(std::string name, TensorInfo info, BatchAxis batch) {
  Layer layer{.kind = LayerKind::variable, .name = std::move(name), .outputs = {std::move(info)}};
  if (batch.of) layer.inputs = {batch.of};
  layer.batch_axis = batch.axis;
  return {add_port(std::move(layer))};
}

WEFT_BODY Value Graph::variable(std::string name, Value initial) {
  const Layer& constant = layer(initial.layer);
  if (constant.kind != LayerKind::constant)
    detail::fail<GraphValidationError>(name, ": it starts as ", detail::describe(constant),
                                       ", expected a constant");
  // A copy, since the constant may keep a whole file alive.
  const auto copy = std::make_shared<const AnyTensor>(detail::constant_view(constant));
  return {add_port({.kind = LayerKind::variable,
                    .name = std::move(name),
                    .outputs = constant.outputs,
                    .data = {copy, copy->data()}})};
}

WEFT_BODY LayerId Graph::assign(Value variable, Value value) {
  const std::string& name = layer(variable.layer).name;
  return add_checked({.kind = LayerKind::assignment, .name = name, .inputs = {value, variable}});
}

WEFT_BODY std::vector<Value> Graph::add_layer(Operation operation, std::vector<Value> inputs,
                                              std::string name, std::vector<OutputType> outputs) {
  const LayerId id = add_checked(
      operation_layer(std::move(operation), std::move(inputs), std::move(name), std::move(outputs)));
  std::vector<Value> values;
  for (int slot = 0; slot < std::ssize(layer(id).outputs); ++slot) values.push_back({id, slot});
  return values;
}

WEFT_BODY void Graph::replace(LayerId id, Operation operation, std::vector<Value> inputs,
                              std::vector<OutputType> outputs) {
  const Layer& old = layer(id);
  if (!old.operation) detail::fail<GraphValidationError>(detail::describe(old), " is not an operation");
  Layer next = operation_layer(std::move(operation), std::move(inputs), old.name, std::move(outputs));
  if (old.facts.is_free && old.outputs.size() == next.outputs.size()) next.outputs = old.outputs;
  infer_if_connected(next);
  notify(GraphEvent::Kind::erased, id);
  topology_.assign(id, std::move(next));
  notify(GraphEvent::Kind::added, id);
}

WEFT_BODY void Graph::connect(InputSlot reader, Value value) {
  source(reader);
  if (value) topology_.check(value);
  topology_.connect(reader, value);
}

WEFT_BODY void Graph::replace_uses(Value from, Value to) {
  topology_.check(to);
  const std::vector<InputSlot> moved(readers(from).begin(), readers(from).end());
  for (const InputSlot reader : moved) {
    const bool names_variable = layer(reader.layer).kind == LayerKind::assignment && reader.slot == 1;
    if (reader.layer != to.layer && !names_variable) topology_.connect(reader, to);
  }
}

WEFT_BODY void Graph::erase(LayerId id) {
  notify(GraphEvent::Kind::erased, id);
  port_names_.erase({layer(id).kind, layer(id).name});
  topology_.erase(id);
}

WEFT_BODY void Graph::resize_input(const PortKey& input, const Shape& shape) {
  Layer& resized = topology_.layer(layers(LayerKind::input)[input.find(ports(LayerKind::input), "input")]);
  const TensorInfo info{resized.outputs[0].type, shape, resized.outputs[0].quantization};
  detail::check_info(info, detail::describe(resized), "the tensor");
  resized.outputs[0] = info;
}

WEFT_BODY void Graph::validate() {
  for (const LayerId id : topological_order()) {
    Layer& checked = topology_.layer(id);
    for (int slot = 0; slot < std::ssize(checked.inputs); ++slot) {
      if (checked.inputs[slot] || detail::is_weight(checked, slot)) continue;
      detail::fail<GraphValidationError>(detail::describe(checked), ": input slot ", slot,
                                         " is not connected");
    }
    infer_if_connected(checked);
  }
  check_assignments();
}

WEFT_BODY std::vector<Port> Graph::ports(LayerKind kind) const {
  std::vector<Port> found;
  for (const LayerId id : layers(kind)) {
    found.push_back({layer(id).name, info(layer(id).outputs.empty() ? layer(id).inputs[0] : Value{id})});
  }
  return found;
}

WEFT_BODY const TensorInfo& Graph::info(Value value) const {
  static const TensorInfo absent;
  if (!value) return absent;
  topology_.check(value);
  return layer(value.layer).outputs[value.slot];
}

WEFT_BODY int Graph::subscribe(Observer observer) {
  observers_.emplace(next_ticket_, std::move(observer));
  return next_ticket_++;
}

WEFT_BODY Layer Graph::operation_layer(Operation operation, std::vector<Value> inputs, std::string name,
                                       std::vector<OutputType> declared) {
  Layer layer{.name = std::move(name), .operation = std::move(operation), .inputs = std::move(inputs)};
  layer.declared = std::move(declared);
  const detail::Validator validator(*layer.operation);
  const detail::Rules& rules = validator.rules();
  const bool variadic = rules.input_count == detail::variadic;
  const int sizes = static_cast<int>(layer.inputs.size()) - layer.first_size();
  const int slots = (variadic ? 1 : rules.input_count) + rules.weight_count + sizes;
  const int outputs = validator.output_count();
  if ((!variadic && std::ssize(layer.inputs) > slots) || outputs < std::max<int>(layer.declared.size(), 1)) {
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

WEFT_BODY Value Graph::source(InputSlot reader) const {
  const Layer& found = layer(reader.layer);
  if (reader.slot >= 0 && reader.slot < std::ssize(found.inputs)) return found.inputs[reader.slot];
  detail::fail<GraphValidationError>(detail::describe(found), " has no input slot ", reader.slot);
}

WEFT_BODY void Graph::infer_if_connected(Layer& layer) const {
  std::vector<TensorInfo> slots;
  slots.reserve(layer.inputs.size());
  bool known = true;
  for (const Value input : layer.inputs) {
    const bool optional = !input && detail::is_weight(layer, static_cast<int>(slots.size()));
    known = (slots.emplace_back(info(input)).present() || optional) && known;
  }
  if (known) detail::infer_layer(*this, layer, slots);
}

WEFT_BODY LayerId Graph::add_checked(Layer layer) {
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

WEFT_BODY LayerId Graph::add_port(Layer port) {
  if (port_names_.contains({port.kind, port.name})) {
    detail::fail<GraphValidationError>(detail::describe(port), ": another of its kind has that name");
  }
  const LayerId id = add_checked(std::move(port));
  port_names_.emplace(layer(id).kind, layer(id).name);
  return id;
}

WEFT_BODY Value Graph::add_constant(const TensorInfo& info, std::shared_ptr<const void> data,
                                    std::string name) {
  if (!info.present()) return {};
  return {add_checked(
      {.kind = LayerKind::constant, .name = std::move(name), .outputs = {info}, .data = std::move(data)})};
}

WEFT_BODY void Graph::check_assignments() const {
  std::set<LayerId> assigned;
  for (const LayerId id : layers(LayerKind::assignment)) {
    const LayerId target = layer(id).inputs[1].layer;
    if (layer(target).kind == LayerKind::variable && assigned.insert(target).second) continue;
    detail::fail<GraphValidationError>(detail::describe(layer(id)), ": input slot 1 is ",
                                       detail::describe(layer(target)),
                                       ", expected a variable with no other assignment");
  }
}

WEFT_BODY void Graph::notify(GraphEvent::Kind kind, LayerId id) const {
  for (const auto& [ticket, observer] : observers_) observer({kind, id, layer(id)});
}

namespace detail {

WEFT_BODY LayerSignature signature_of(const Graph& graph, const Layer& layer) {
  LayerSignature signature{.name = layer.name, .operation = *layer.operation, .outputs = layer.outputs};
  for (int slot = 0; slot < layer.first_size(); ++slot) {
    (slot < layer.first_weight() ? signature.inputs : signature.weights)
        .push_back(graph.info(layer.inputs[slot]));
  }
  return signature;
}

}  // namespace detail

}  // namespace weft::inline v1

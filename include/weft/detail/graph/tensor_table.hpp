#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "weft/detail/graph/control_flow.hpp"
#include "weft/detail/graph/schedule.hpp"

namespace weft::inline v1::detail {

/// Gives the stage in hand a tensor for any value that it reads, and adds the steps and slots which that
/// takes.
///
/// A value lives first where it is made: for an input or a variable, where it is first read. It is copied
/// once to each other space that reads it. A later stage reaches it through a slot.
class TensorTable {
 public:
  using Role = ScheduledTensor::Role;

  explicit TensorTable(Schedule& schedule)
      : schedule_(schedule), graph_(schedule.graph), records_(graph_.id_limit()) {}

  Stage& stage() { return schedule_.stages.back(); }
  ScheduledTensor& tensor(int position) { return stage().tensors[position]; }

  bool has_tensor(Value value) { return !record(value).copies.empty(); }

  /// The tensor in which a step of this stage makes a value.
  int define(Value value, Role role, int space) { return note(add(value, role, space)); }

  /// The elements of a value, in a space.
  int in_space(Value value, int space) {
    const Layer& producer = graph_.layer(value.layer);
    if (const Copy* const copy = find_copy(value, space)) {
      if (copy->stage == current()) return copy->tensor;
      if (producer.kind != LayerKind::constant) return bring_forward(*copy);
    }
    if (producer.kind == LayerKind::constant) return define(value, Role::constant, space);
    if (record(value).copies.empty()) return settle_port(value, space);
    const int source = space == host_space ? home(value) : in_space(value, host_space);
    if (tensor(source).role == Role::planned)
      return note(add_copy(Step::Kind::upload, source, space, Role::planned));
    return note(add_copy(Step::Kind::transfer, source, space));
  }

  /// The elements of a value where it lives first, which is on the host if nothing has read it yet.
  int home(Value value) {
    const std::vector<Copy>& copies = record(value).copies;
    return in_space(value, copies.empty() ? host_space : copies.front().space);
  }

  /// A host tensor whose elements are read when the stage is planned.
  int as_size(Value value) {
    const int position = in_space(value, host_space);
    const Role role = tensor(position).role;
    if (role != Role::constant && role != Role::planned && sizes_.insert({current(), position}).second)
      stage().arriving_sizes.push_back(position);
    return position;
  }

  /// A tensor that has the shape of a value, and perhaps no memory.
  int as_shape(Value value) {
    const Layer& producer = graph_.layer(value.layer);
    if (producer.kind == LayerKind::constant) return add(value, Role::shape_only, host_space);
    if (producer.kind == LayerKind::variable) return home(value);
    if (producer.kind == LayerKind::input)
      return arrive(add(value, Role::shape_only, host_space), port_slot(value));
    const Copy first = record(value).copies.front();
    return first.stage == current() ? first.tensor
                                    : arrive(add(value, Role::shape_only, host_space), slot_of(first));
  }

  /// The slot of an input or a variable.
  int port_slot(Value value) {
    int& slot = record(value).port_slot;
    if (slot == no_slot) slot = add_slot({graph_.info(value), host_space, graph_.layer(value.layer).data});
    return slot;
  }

  /// Gives a tensor of this stage a slot.
  int publish(int position) { return slot_of({current(), position, tensor(position).space}); }

  /// Adds a step that copies a tensor into a new one, which it returns.
  int add_copy(Step::Kind kind, int from, int space, Role role = Role::temporary) {
    const int to = add(tensor(from).value, role, space);
    add_copy_step(kind, from, to);
    return to;
  }

  void add_copy_step(Step::Kind kind, int from, int to) {
    stage().steps.push_back({.kind = kind,
                             .layer = &graph_.layer(tensor(from).value.layer),
                             .inputs = {from},
                             .outputs = {to},
                             .kernel = transfer_kernel(from, to)});
  }

  std::unique_ptr<const LayerKernel> transfer_kernel(int from, int to) {
    return std::make_unique<TransferKernel>(schedule_.spaces[tensor(from).space].device.get(),
                                            schedule_.spaces[tensor(to).space].device.get());
  }

 private:
  struct Copy {
    int stage;
    int tensor;
    int space;
  };

  struct Record {
    /// In the order in which they were made.
    std::vector<Copy> copies;
    int port_slot = no_slot;
  };

  int current() const { return static_cast<int>(schedule_.stages.size()) - 1; }

  Record& record(Value value) {
    records_[value.layer].resize(graph_.layer(value.layer).outputs.size());
    return records_[value.layer][value.slot];
  }

  const Copy* find_copy(Value value, int space) {
    const std::vector<Copy>& copies = record(value).copies;
    const auto found =
        std::find_if(copies.rbegin(), copies.rend(), [&](const Copy& copy) { return copy.space == space; });
    return found != copies.rend() ? &*found : nullptr;
  }

  int add(Value value, Role role, int space) {
    stage().tensors.push_back({graph_.info(value), value, role, space});
    return static_cast<int>(stage().tensors.size()) - 1;
  }

  int note(int position) {
    record(tensor(position).value).copies.push_back({current(), position, tensor(position).space});
    return position;
  }

  int add_slot(Slot slot) {
    schedule_.slots.push_back(std::move(slot));
    return static_cast<int>(schedule_.slots.size()) - 1;
  }

  int slot_of(const Copy& copy) {
    Stage& origin = schedule_.stages[copy.stage];
    ScheduledTensor& made = origin.tensors[copy.tensor];
    if (made.slot != no_slot) return made.slot;
    if (control_of(graph_.layer(made.value.layer)) == nullptr || made.role != Role::shape_only)
      origin.leaving.push_back(copy.tensor);
    return made.slot = add_slot({made.info, made.space});
  }

  int arrive(int position, int slot) {
    tensor(position).slot = slot;
    stage().arriving.push_back(position);
    return position;
  }

  int bring_forward(Copy copy) {
    ScheduledTensor& made = schedule_.stages[copy.stage].tensors[copy.tensor];
    if (made.role == Role::temporary) made.role = Role::carried;
    const Role role = made.role == Role::variable ? Role::variable : Role::incoming;
    return arrive(define(made.value, role, copy.space), slot_of(copy));
  }

  /// Makes a space the home of an input or a variable.
  int settle_port(Value value, int space) {
    const Layer& port = graph_.layer(value.layer);
    const int slot = port_slot(value);
    schedule_.slots[slot].space = space;
    const int position =
        define(value, port.kind == LayerKind::input ? Role::incoming : Role::variable, space);
    if (port.inputs.empty()) return arrive(position, slot);
    const int batch = as_shape(port.inputs[0]);
    stage().steps.push_back(
        {.kind = Step::Kind::variable, .layer = &port, .inputs = {batch}, .outputs = {position}});
    tensor(position).slot = slot;
    stage().leaving.push_back(position);
    return position;
  }

  Schedule& schedule_;
  const Graph& graph_;
  /// By layer and output slot.
  std::vector<std::vector<Record>> records_;
  /// The stage and position of each tensor among the `arriving_sizes`.
  std::set<std::pair<int, int>> sizes_;
};

}  // namespace weft::inline v1::detail

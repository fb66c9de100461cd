#include "bindings/common/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "weft/graph/compile.hpp"
#include "weft/model.hpp"

namespace weft::inline v1::detail::bindings {
namespace {

LoadOptions load_options(const Options& options) {
  return {.signature = options.signature, .read_metadata = false};
}

Graph load(const Model::Source& source, const Options& options) {
  return std::visit([&](const auto& file) { return load_model(file, load_options(options)); }, source);
}

ModelDescription describe(const Model::Source& source, const Options& options) {
  return std::visit([&](const auto& file) { return describe_model(file, load_options(options)); }, source);
}

ModelPort make_port(const std::string& name, const TensorInfo& info, const std::vector<int>& free_axes) {
  ModelPort port{name, info.type, {info.shape.begin(), info.shape.end()}, info.quantization};
  for (const int axis : free_axes) port.shape[axis] = free_extent;
  return port;
}

std::vector<ModelPort> input_ports(const Graph& graph) {
  std::vector<ModelPort> ports;
  for (const LayerId id : graph.layers(LayerKind::input)) {
    const Layer& input = graph.layer(id);
    ports.push_back(make_port(input.name, input.outputs[0], input.free_axes));
  }
  return ports;
}

/// A graph knows whether an output's shape can vary, and only the file can say along which axes. Where it
/// does not, any of them may.
ModelPort varying_port(const Port& inferred, const PortDescription& declared) {
  TensorInfo info = inferred.info;
  if (!declared.free_axes.empty() && declared.info.shape.rank() == info.shape.rank()) {
    info.shape = declared.info.shape;
    return make_port(inferred.name, info, declared.free_axes);
  }
  std::vector<int> all_axes(info.shape.rank());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  return make_port(inferred.name, info, all_axes);
}

std::vector<ModelPort> output_ports(const Graph& graph, const ModelDescription& file) {
  const std::vector<LayerId> ids = graph.layers(LayerKind::output);
  std::vector<ModelPort> ports;
  for (const Port& output : graph.ports(LayerKind::output)) {
    const std::size_t position = ports.size();
    const bool varies = graph.layer(ids[position]).facts.is_free;
    ports.push_back(varies ? varying_port(output, file.outputs.at(position))
                           : make_port(output.name, output.info, {}));
  }
  return ports;
}

bool fits(const Shape& shape, const ModelPort& port) {
  // An ONNX input whose rank is unknown is described as one free axis.
  if (port.shape.size() == 1 && port.shape[0] == free_extent) return true;
  const auto matches = [](Index found, Index declared) {
    return declared == free_extent || found == declared;
  };
  return std::equal(shape.begin(), shape.end(), port.shape.begin(), port.shape.end(), matches);
}

[[noreturn]] void refuse_shape(const Shape& shape, const ModelPort& port) {
  std::vector<std::string> expected;
  for (const Index extent : port.shape) expected.push_back(extent == free_extent ? "any" : text(extent));
  fail("the input \"", port.name, "\" has the shape ", shape, ", expected ", expected,
       "; only a .tflite model that is loaded as resizable takes other sizes");
}

std::vector<Result> allocate_results(Execution& execution) {
  std::vector<Result> results;
  results.reserve(execution.outputs().size());
  for (const Port& output : execution.outputs()) results.emplace_back(output.info);
  return results;
}

std::vector<Result> run_in_place(Execution& execution) {
  std::vector<Result> results = allocate_results(execution);
  for (std::size_t position = 0; const Result& result : results)
    execution.bind_output(position++, result.view());
  execution.run();
  return results;
}

std::vector<Result> run_and_copy(Execution& execution) {
  execution.run();
  std::vector<Result> results = allocate_results(execution);
  for (std::size_t position = 0; const Result& result : results)
    copy_view(execution.output(position++), result.view());
  return results;
}

}  // namespace

Model::Model(const Source& source, const Options& options) : Model(load(source, options), source, options) {}

Model::Model(Graph graph, const Source& source, const Options& options)
    : inputs_(input_ports(graph)),
      outputs_(output_ports(graph, describe(source, options))),
      input_index_(graph, LayerKind::input, "input"),
      resizable_(options.resizable),
      pool_(compile(std::move(graph), open_backends(options),
                    {.fp16 = options.fp16, .dynamic_quantization = options.dynamic_quantization})) {}

/// An execution still points at the memory of its last call, so each input must be bound anew.
void Model::bind(Execution& execution, std::span<const Argument> arguments) const {
  std::vector<bool> is_given(inputs_.size());
  for (const auto& [position, view] : arguments) {
    const ModelPort& port = inputs_[position];
    require(!is_given[position], "the input \"", port.name, "\" is given twice");
    is_given[position] = true;
    if (!resizable_ && !fits(view.shape(), port)) refuse_shape(view.shape(), port);
    require(reinterpret_cast<std::uintptr_t>(view.data()) % size_of(port.type) == 0, "the input \"",
            port.name, "\" is not aligned to its elements of ", size_of(port.type), " bytes");
  }
  for (std::size_t position = 0; position < inputs_.size(); ++position)
    require(is_given[position], "the input \"", inputs_[position].name, "\" is missing");
  for (const auto& [position, view] : arguments) execution.bind_input(position, view);
}

void Model::bind_zeros(Execution& execution) {
  ExecutionPool::Loan latest(pool_);
  for (std::size_t position = 0; const Port& input : latest.execution().inputs()) {
    execution.resize_input(position, input.info.shape);
    std::fill_n(data_as(execution.input(position++)), input.info.bytes(), std::byte{});
  }
}

std::vector<Result> Model::run(std::span<const Argument> arguments) {
  ExecutionPool::Loan loan(pool_);
  Execution& execution = loan.execution();
  bind(execution, arguments);
  execution.prepare();
  if (reset_is_due_.exchange(false)) execution.reset_state();
  return pool_.network().sizes_depend_on_data() ? run_and_copy(execution) : run_in_place(execution);
}

std::string Model::profile(std::span<const Argument> arguments) {
  Execution execution(pool_.network());
  arguments.empty() ? bind_zeros(execution) : bind(execution, arguments);
  execution.run();  // the first run also pays for its plan and its pages
  return format_layers(execution.profile());
}

}  // namespace weft::inline v1::detail::bindings

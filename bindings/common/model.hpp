#pragma once

// All that the C interface and the Python module share. They add only their own words for tensors and errors.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "bindings/common/execution_pool.hpp"
#include "bindings/common/options.hpp"
#include "weft/detail/graph/port_index.hpp"

namespace weft::inline v1::detail::bindings {

/// Stands in a `ModelPort`'s shape for an extent that can vary.
inline constexpr std::int64_t free_extent = -1;

/// An input or an output, as a caller is told of it.
struct ModelPort {
  std::string name;
  DataType type;
  std::vector<std::int64_t> shape;
  Quantization quantization;
};

/// The caller's memory for the input at a position.
struct Argument {
  std::size_t position;
  AnyConstView view;
};

/// An output that the caller may keep. Unlike a `Tensor` it is not filled with zeros first, and it comes from
/// the C library's heap, which keeps freed pages for the next call.
struct Result {
  explicit Result(const TensorInfo& described) : info(described), data(new std::byte[described.bytes()]) {}

  AnyView view() const { return {data.get(), info}; }

  TensorInfo info;
  std::unique_ptr<std::byte[]> data;
};

/// A compiled model, which any number of threads may call at once.
class Model {
 public:
  /// A file, or its content.
  using Source = std::variant<std::filesystem::path, std::span<const std::byte>>;

  Model(const Source& source, const Options& options);

  const std::vector<ModelPort>& inputs() const { return inputs_; }
  const std::vector<ModelPort>& outputs() const { return outputs_; }
  std::size_t find_input(const PortKey& key) const { return input_index_.find(key); }

  /// Takes one argument for each input, in any order. Kernels read the arguments and write the results where
  /// they lie; only where sizes depend on data are the results copied.
  std::vector<Result> run(std::span<const Argument> arguments);

  /// The table of `format_layers`. With no arguments it times zeros, in the shapes of the latest call. It
  /// runs on an execution of its own, and so leaves the variables alone.
  std::string profile(std::span<const Argument> arguments);

  /// It takes effect in the next run, which knows the variables' shapes.
  void reset_state() { reset_is_due_ = pool_.has_state(); }

 private:
  Model(Graph graph, const Source& source, const Options& options);

  void bind(Execution& execution, std::span<const Argument> arguments) const;
  void bind_zeros(Execution& execution);

  std::vector<ModelPort> inputs_;
  std::vector<ModelPort> outputs_;
  PortIndex input_index_;
  bool resizable_;
  ExecutionPool pool_;
  std::atomic<bool> reset_is_due_ = false;
};

}  // namespace weft::inline v1::detail::bindings

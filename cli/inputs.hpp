#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "cli/console.hpp"
#include "cli/image.hpp"
#include "cli/options.hpp"
#include "weft/detail/io/npy_header.hpp"
#include "weft/graph/graph.hpp"
#include "weft/io/npy.hpp"

namespace weft::cli {

/// Floats lie in [-1, 1] and narrow integers anywhere. Wide integers are 0 or 1, since they may be indices.
inline AnyTensor seeded_input(const TensorInfo& info, std::mt19937& random) {
  constexpr auto half_range = static_cast<float>(std::mt19937::max()) / 2;
  AnyTensor tensor(info);
  detail::visit_type(info.type, [&]<class T>(T /*type*/) {
    std::generate_n(tensor.as<T>().data(), tensor.size(), [&] {
      if constexpr (!std::is_integral_v<T>) {
        return static_cast<T>(static_cast<float>(random()) / half_range - 1);
      } else {
        return static_cast<T>(detail::OneOf<T, detail::QuantizedTypes> ? random() : random() % 2);
      }
    });
  });
  return tensor;
}

/// An input whose free dimensions are those of a file. The file may leave out a batch of 1.
inline TensorInfo sized_by(const Layer& input, const Shape& found) {
  TensorInfo info = input.outputs[0];
  const int left_out = info.shape.rank() - found.rank();
  for (const int axis : input.free_axes) {
    if (left_out == 0 || left_out == 1) info.shape[axis] = axis < left_out ? 1 : found[axis - left_out];
  }
  return info;
}

inline AnyTensor load_input(const std::string& path, const Layer& input, PixelRange range) {
  const std::string bytes = detail::read_file(utf8_path(path), limits().file_bytes);
  if (is_image(bytes)) return decode_image(bytes, path, input.outputs[0], range, input.free_axes);
  detail::require<FileError>(bytes.starts_with(detail::npy_magic) || path.ends_with(".npz"), path,
                             " is not a .npy, JPEG or PNG file");
  return load_npy(utf8_path(path), input.free_axes.empty() ? input.outputs[0]
                                                           : sized_by(input, parse_npy(bytes, path).shape()));
}

/// A tensor for each of a graph's inputs: from the files that the options name, or else seeded. The graph
/// takes their shapes.
inline std::vector<AnyTensor> make_inputs(Graph& graph, const Options& options) {
  const Span span(SpanLayer::application, SpanPhase::preparation, "read the inputs");
  const std::vector<Port> ports = graph.ports(LayerKind::input);
  if (!options.inputs.empty() && options.inputs.size() != ports.size()) {
    std::string list;
    for (const Port& port : ports) list += text("\n  ", one_line(port.name), ": ", port.info);
    detail::fail("found ", options.inputs.size(), " --input, but the model has ", ports.size(),
                 ports.size() == 1 ? " input:" : " inputs:", list);
  }
  std::mt19937 random;
  std::vector<AnyTensor> inputs;
  for (const LayerId id : graph.layers(LayerKind::input)) {
    const Layer& input = graph.layer(id);
    inputs.push_back(options.inputs.empty()
                         ? seeded_input(input.outputs[0], random)
                         : load_input(options.inputs[inputs.size()], input, options.input_range));
    if (inputs.back().shape() != input.outputs[0].shape)
      graph.resize_input(inputs.size() - 1, inputs.back().shape());
  }
  if (!options.inputs.empty() || !options.shapes.empty()) graph.validate();
  return inputs;
}

}  // namespace weft::cli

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

inline AnyTensor load_input(const std::string& path, const TensorInfo& info, PixelRange range) {
  const std::string bytes = detail::read_file(path, limits().file_bytes);
  if (is_image(bytes)) return decode_image(bytes, path, info, range);
  detail::require<FileError>(bytes.starts_with(detail::npy_magic) || path.ends_with(".npz"), path,
                             " is not a .npy, JPEG or PNG file");
  return load_npy(path, info);
}

/// A tensor for each of a graph's inputs: from the files that the options name, or else seeded.
inline std::vector<AnyTensor> make_inputs(const Graph& graph, const Options& options) {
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
  for (const Port& port : ports) {
    inputs.push_back(options.inputs.empty()
                         ? seeded_input(port.info, random)
                         : load_input(options.inputs[inputs.size()], port.info, options.input_range));
  }
  return inputs;
}

}  // namespace weft::cli

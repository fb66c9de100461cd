#pragma once

#include <cstddef>

#include "weft/core/error.hpp"
#include "weft/core/limits.hpp"

namespace weft::inline v1::detail {

/// The layers of all the graphs of one import. A subgraph or a function counts again each time that it is
/// used, so a small file cannot unfold into a huge model.
class LayerCount {
 public:
  void add(std::size_t more) {
    layers_ += more;
    require<ResourceError>(layers_ <= limits().layers, "the model unfolds to more layers than the limit of ",
                           limits().layers);
  }

  /// Counts what even an empty subgraph costs.
  void add_graph(std::size_t ports) {
    constexpr std::size_t layers_like_a_graph = 16;
    add(layers_like_a_graph + 2 * ports);
  }

 private:
  std::size_t layers_ = 0;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// The ports of one kind, found by name in logarithmic time.
class PortIndex {
 public:
  PortIndex() = default;

  PortIndex(const Graph& graph, LayerKind kind, std::string_view word)
      : ports_(graph.ports(kind)), word_(word) {
    const std::vector<LayerId> ids = graph.layers(kind);
    for (std::size_t position = 0; position < ids.size(); ++position)
      positions_.emplace(ports_[position].name, position);
    for (std::size_t position = 0; position < ids.size(); ++position) {
      const std::string& alias = graph.layer(ids[position]).alias;
      if (!alias.empty()) positions_.emplace(alias, position);
    }
  }

  /// At the example shapes.
  const std::vector<Port>& ports() const { return ports_; }

  std::size_t find(const PortKey& key) const {
    const auto found = key.named_ ? positions_.find(key.name_) : positions_.end();
    return found != positions_.end() ? found->second : key.find(ports_, word_);
  }

 private:
  std::vector<Port> ports_;
  std::string_view word_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace weft::inline v1::detail

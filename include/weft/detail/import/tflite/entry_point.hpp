#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/common/graph_builder.hpp"
#include "weft/detail/import/tflite/subgraph.hpp"

namespace weft::inline v1::detail::tflite {

struct FilePort {
  std::int32_t tensor = 0;
  std::string name{};
  std::string alias{};
};

/// The subgraph that a user has asked for, and what to call its ports.
class EntryPoint {
 public:
  /// With no name it is the first subgraph.
  EntryPoint(const Model& model, std::string_view name) : is_named_(!name.empty()) {
    std::vector<std::string> names;
    for (Signature& signature : model.signatures()) {
      if (is_named_ ? signature.name == name : signature.subgraph == 0) {
        signature_ = std::move(signature);
        return;
      }
      names.push_back(signature.name);
    }
    require(!is_named_, "the model has no signature named \"", name, "\", expected one of ", names);
  }

  Index index() const { return signature_.subgraph; }
  std::vector<FilePort> inputs(const Subgraph& subgraph) const {
    return ports(subgraph, subgraph.inputs(), signature_.inputs);
  }
  std::vector<FilePort> outputs(const Subgraph& subgraph) const {
    return ports(subgraph, subgraph.outputs(), signature_.outputs);
  }

 private:
  /// A tensor that is several outputs takes the signature's names for it in turn.
  std::vector<FilePort> ports(const Subgraph& subgraph, const Ints& tensors, Signature::Names names) const {
    std::set<std::string> taken;
    std::vector<FilePort> found;
    for (const std::int32_t tensor : tensors) {
      FilePort port{tensor, std::string(subgraph.tensor_name(tensor))};
      if (auto entry = names.extract(static_cast<std::uint32_t>(tensor)))
        port.alias = std::move(entry.mapped());
      if (is_named_ && !port.alias.empty()) std::swap(port.name, port.alias);
      port.name = claim_name(taken, port.name);
      found.push_back(std::move(port));
    }
    return found;
  }

  bool is_named_;
  Signature signature_;
};

}  // namespace weft::inline v1::detail::tflite

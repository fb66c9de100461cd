#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/tensor_info.hpp"

namespace weft::inline v1 {

namespace detail {
class PortIndex;
}

/// An input, an output or a variable of a network.
struct Port {
  std::string name{};
  TensorInfo info{};
};

/// Picks a port by its name, or by its position among those of its kind.
class PortKey {
 public:
  template <std::convertible_to<std::string_view> Text>
  PortKey(const Text& name) : name_(name), named_(true) {}

  template <std::integral Integer>
  PortKey(Integer position) : position_(static_cast<std::int64_t>(position)) {}

  /// The position of the port. `kind` words the error if there is none.
  std::size_t find(const std::vector<Port>& ports, std::string_view kind) const {
    if (!named_) {
      detail::require(position_ >= 0 && position_ < std::ssize(ports), "there is no ", kind, ' ', position_,
                      ", expected a position below ", ports.size());
      return static_cast<std::size_t>(position_);
    }
    for (std::size_t position = 0; position < ports.size(); ++position) {
      if (ports[position].name == name_) return position;
    }
    std::vector<std::string_view> names;
    for (const Port& port : ports) names.push_back(port.name);
    detail::fail("there is no ", kind, " named \"", name_, "\", expected one of ", names);
  }

 private:
  friend detail::PortIndex;

  std::string_view name_;
  std::int64_t position_ = 0;
  bool named_ = false;
};

}  // namespace weft::inline v1

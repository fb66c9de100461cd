#pragma once

#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

/// The options of a custom operator that are a FlexBuffers map of numbers. Errors name the operator.
class CustomOptions {
 public:
  explicit CustomOptions(const Node& node) : node_(node) {
    const Bytes stored = node.custom_options();
    node.check(!stored.empty() && stored.size() <= most_bytes, "its options have ", stored.size(),
               " bytes, expected 1 to ", most_bytes);
    // The copy is aligned, and ends a key that lacks its terminator, which the verifier lets pass.
    std::vector<std::uint8_t> bytes(stored.size() + 1);
    std::memcpy(bytes.data(), stored.data(), stored.size());
    node.check(flexbuffers::VerifyBuffer(bytes.data(), stored.size()) &&
                   flexbuffers::GetRoot(bytes.data(), stored.size()).IsMap(),
               "its options are damaged, expected a FlexBuffers map");
    const Numbers map(flexbuffers::GetRoot(bytes.data(), stored.size()).AsMap());
    const flexbuffers::TypedVector keys = map.Keys();
    node.check(keys.size() == map.size(), "its options have ", keys.size(), " keys, expected ", map.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (!map.Values()[index].IsNull()) numbers_.emplace(keys[index].AsKey(), map.number(index));
    }
  }

  /// An option without a fallback must be present.
  double number(std::string_view key, std::optional<double> fallback = {}) const {
    const auto entry = numbers_.find(key);
    const std::optional<double> found = entry == numbers_.end() ? fallback : entry->second;
    node_.check(found.has_value() && !is_nan(static_cast<float>(*found)), "found no number for the option ",
                key);
    return *found;
  }

  float real(std::string_view key) const { return static_cast<float>(number(key)); }
  bool flag(std::string_view key) const { return number(key, 0) != 0; }

  /// A fraction is cut off, as it is in TensorFlow Lite.
  int integer(std::string_view key, std::optional<double> fallback = {}) const {
    return static_cast<int>(std::clamp<double>(number(key, fallback), range_of<int>.min, range_of<int>.max));
  }

 private:
  /// The verifier's time can grow with the square of the size.
  static constexpr std::size_t most_bytes = 1 << 14;

  /// FlexBuffers' own conversions also parse strings, for which they need its compiled library.
  struct Numbers : flexbuffers::Map {
    explicit Numbers(const flexbuffers::Map& map) : flexbuffers::Map(map) {}

    std::optional<double> number(std::size_t index) const {
      const std::uint8_t* const stored = data_ + index * byte_width_;
      switch (Values()[index].GetType()) {
        case flexbuffers::FBT_FLOAT: return flexbuffers::ReadDouble(stored, byte_width_);
        case flexbuffers::FBT_INT: return static_cast<double>(flexbuffers::ReadInt64(stored, byte_width_));
        case flexbuffers::FBT_UINT:
        case flexbuffers::FBT_BOOL: return static_cast<double>(flexbuffers::ReadUInt64(stored, byte_width_));
        default: return {};
      }
    }
  };

  const Node& node_;
  std::map<std::string, std::optional<double>, std::less<>> numbers_;
};

}  // namespace weft::inline v1::detail::tflite

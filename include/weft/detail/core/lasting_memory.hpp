#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "weft/detail/core/buffer.hpp"

namespace weft::inline v1::detail {

/// Memory that weft has made for one constant alone. A network may keep it in place of a copy, which it
/// cannot do with a user's memory or with a whole file.
class LastingMemory {
 public:
  static std::shared_ptr<std::byte> make(Buffer buffer) {
    std::byte* const data = buffer.data();
    return {data, LastingMemory(std::move(buffer))};
  }

  static bool holds(const std::shared_ptr<const void>& data) {
    return std::get_deleter<LastingMemory>(data) != nullptr;
  }

  void operator()(std::byte* /*data*/) { buffer_ = {}; }

 private:
  explicit LastingMemory(Buffer buffer) : buffer_(std::move(buffer)) {}

  Buffer buffer_;
};

}  // namespace weft::inline v1::detail

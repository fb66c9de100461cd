#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "weft/core/data_type.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail {

/// The prelude's name for an element type.
constexpr std::string_view kernel_type(DataType type) {
  constexpr std::array names{"none", "f32", "f16", "i8", "u8", "i16", "u16", "i32", "i64", "b8"};
  return names[static_cast<std::size_t>(type)];
}

/// A macro given to the compiler: an integer, an element type, or an identifier. The text must outlive it.
struct Define {
  Define() = default;
  Define(std::string_view macro, Index value) : name(macro), number(value) {}
  Define(std::string_view macro, std::string_view value) : name(macro), word(value) {}
  Define(std::string_view macro, DataType type) : name(macro), word(kernel_type(type)) {}

  bool operator==(const Define&) const = default;

  std::string_view name;
  std::string_view word;
  Index number = 0;
};

/// What turns a family's source into one program: `{{"T", input.type}, {"GROUP", 64}}`. Never allocates.
class Defines {
 public:
  Defines() = default;
  Defines(std::initializer_list<Define> defines) {
    for (const Define& define : defines) add(define);
  }

  Defines& add(const Define& define) {
    require(count_ < list_.size(), "a program has more than ", list_.size(), " defines");
    list_[count_++] = define;
    return *this;
  }

  std::string options() const {
    std::string options;
    std::for_each_n(list_.begin(), count_, [&](const Define& define) {
      options += text(" -D", define.name, '=', define.word.empty() ? text(define.number) : text(define.word));
    });
    return options;
  }

  bool operator==(const Defines&) const = default;

 private:
  std::array<Define, 20> list_{};
  std::size_t count_ = 0;
};

}  // namespace weft::inline v1::detail

#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "weft/core/error.hpp"
#include "weft/core/half.hpp"

namespace weft::inline v1 {

/// An element type, as a value. `none` marks a tensor that is absent, such as an omitted bias.
enum class DataType : std::uint8_t {
  none,
  float32,
  float16,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  int64,
  boolean
};

namespace detail {

template <class... Types>
struct TypeList {
  template <class T>
  static constexpr bool contains = (std::same_as<T, Types> || ...);

  template <class... More>
  using With = TypeList<Types..., More...>;

  /// Calls `visit(T{})` for each type.
  template <class Visit>
  static constexpr void for_each(Visit&& visit) {
    (visit(Types{}), ...);
  }
};

template <class First, class... Rest>
struct Joining {
  using List = First;
};
template <class First, class... Second, class... Rest>
struct Joining<First, TypeList<Second...>, Rest...>
    : Joining<typename First::template With<Second...>, Rest...> {};

/// The types of several lists, in one.
template <class... Lists>
using Joined = typename Joining<Lists...>::List;

using FloatTypes = TypeList<float, half>;
using QuantizedTypes = TypeList<std::int8_t, std::uint8_t, std::int16_t>;
/// The types that stand for real numbers: floating-point or quantised.
using RealTypes = FloatTypes::With<std::int8_t, std::uint8_t, std::int16_t>;
/// Every element type, in the order of `DataType`.
using AllTypes = RealTypes::With<std::uint16_t, std::int32_t, std::int64_t, bool>;

template <class T, class List>
concept OneOf = List::template contains<T>;

template <class T, class... Types>
constexpr DataType position_in(TypeList<Types...> /*list*/) {
  const std::array matches{std::same_as<T, Types>...};
  return static_cast<DataType>(std::find(matches.begin(), matches.end(), true) - matches.begin() + 1);
}

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept Element = detail::OneOf<std::remove_const_t<T>, detail::AllTypes>;

template <Element T>
inline constexpr DataType data_type_of = detail::position_in<std::remove_const_t<T>>(detail::AllTypes{});

constexpr std::size_t size_of(DataType type) {
  constexpr std::array<std::uint8_t, 10> sizes{0, 4, 2, 1, 1, 2, 2, 4, 8, 1};
  return sizes[static_cast<std::size_t>(type)];
}

constexpr std::string_view to_string(DataType type) {
  constexpr std::array names{"none",  "float32", "float16", "int8",  "uint8",
                             "int16", "uint16",  "int32",   "int64", "bool"};
  return names[static_cast<std::size_t>(type)];
}

namespace detail {

constexpr bool is_float(DataType type) { return type == DataType::float32 || type == DataType::float16; }
constexpr bool is_8bit(DataType type) { return type == DataType::int8 || type == DataType::uint8; }

/// The types of a list as values, for messages and tables.
template <class... Types>
constexpr std::array<DataType, sizeof...(Types)> data_types(TypeList<Types...> /*list*/) {
  return {data_type_of<Types>...};
}

template <class List, class First, class... Rest, class Visit>
decltype(auto) visit_among(TypeList<First, Rest...> /*left*/, DataType type, Visit& visit) {
  if (type == data_type_of<First>) return visit(First{});
  if constexpr (sizeof...(Rest) > 0) {
    return visit_among<List>(TypeList<Rest...>{}, type, visit);
  } else {
    fail<Unsupported>("the element type is ", type, ", expected one of ", data_types(List{}));
  }
}

/// Returns `visit(T{})` for the `T` of the list that `type` names.
template <class List = AllTypes, class Visit>
decltype(auto) visit_type(DataType type, Visit&& visit) {
  return visit_among<List>(List{}, type, visit);
}

struct IntegerRange {
  std::int64_t min = 0;
  std::int64_t max = 0;
};

template <class T>
inline constexpr IntegerRange range_of{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

/// The values that an integer or boolean type holds.
constexpr IntegerRange integer_range(DataType type) {
  switch (type) {
    case DataType::int8: return range_of<std::int8_t>;
    case DataType::uint8: return range_of<std::uint8_t>;
    case DataType::int16: return range_of<std::int16_t>;
    case DataType::uint16: return range_of<std::uint16_t>;
    case DataType::int32: return range_of<std::int32_t>;
    case DataType::boolean: return range_of<bool>;
    default: return range_of<std::int64_t>;
  }
}

}  // namespace detail
}  // namespace weft::inline v1

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/ops/arg_min_max.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

struct ArgSearch {
  /// The longest that `search_tiny_rows` takes.
  static constexpr Index tiny_row = 8;

  const void* input = nullptr;
  void* output = nullptr;
  Lines lines{};
  /// All ones for the minimum, and 0 for the maximum.
  std::int32_t flip = 0;
  /// Whether the output is int64.
  bool wide = false;

  void store(Index line, std::int32_t place) const {
    if (wide) {
      static_cast<std::int64_t*>(output)[line] = place;
    } else {
      static_cast<std::int32_t*>(output)[line] = place;
    }
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/reduce/arg_extreme.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The vector words have no 64-bit lanes, so int64 is searched a line at a time.
inline void search_int64(const ArgSearch& search, Index first, Index last) {
  const Lines lines = search.lines;
  for (Index line = first; line < last; ++line) {
    const std::int64_t* source = static_cast<const std::int64_t*>(search.input) + lines.offset(line, 0);
    std::int64_t best = std::numeric_limits<std::int64_t>::min();
    std::int32_t place = 0;
    for (std::int32_t step = 0; step < lines.length; ++step) {
      const std::int64_t rank = source[step * lines.inner] ^ search.flip;
      place = rank > best ? step : place;
      best = std::max(best, rank);
    }
    search.store(line, place);
  }
}

template <class T>
class ArgExtremeKernel {
 public:
  ArgExtremeKernel(Cpu cpu, const ArgMinMaxParams& params, Weights /*weights*/)
      : cpu_(std::move(cpu)), params_(params) {}

  void plan(Infos inputs, Infos outputs) {
    search_ = {.lines = Lines::along(inputs[0].shape, params_.axis),
               .flip = params_.kind == ArgMinMaxKind::min ? -1 : 0,
               .wide = outputs[0].type == DataType::int64};
    if constexpr (std::is_same_v<T, std::int64_t>) {
      kernel_ = search_int64;
    } else {
      kernel_ = choose(features_of(cpu_), search_.lines);
    }
  }

  void run(const Call<Cpu>& call) {
    search_.input = call.inputs[0].data();
    search_.output = call.outputs[0].data();
    const Index lines = search_.lines.count();
    const Index unit = search_.lines.inner == 1 && search_.lines.length > short_row ? 1 : max_lanes;
    parallel_for(cpu_, divide_up(lines, unit), grain / (unit * search_.lines.length),
                 [&](Index first, Index last, int /*worker*/) {
                   kernel_(search_, first * unit, std::min(last * unit, lines));
                 });
  }

 private:
  using Function = void (*)(const ArgSearch&, Index first_line, Index last_line);
  static constexpr Index short_row = 256;
  static constexpr Index grain = 1 << 15;

  static void store_zeros(const ArgSearch& search, Index first, Index last) {
    const Index bytes = search.wide ? sizeof(std::int64_t) : sizeof(std::int32_t);
    std::memset(static_cast<std::byte*>(search.output) + first * bytes, 0, (last - first) * bytes);
  }

  static Function choose(Features features, const Lines& lines) {
    if (lines.length == 1) return store_zeros;
    if (lines.inner > 1) return WEFT_FOR_TARGET(features, search_columns<T>);
    if constexpr (OneOf<T, QuantizedTypes>) {
      if (lines.length <= short_row) return WEFT_FOR_TARGET(features, search_short_rows<T>);
    } else {
      if (lines.length <= ArgSearch::tiny_row) return WEFT_FOR_TARGET(features, search_tiny_rows<T>);
    }
    return WEFT_FOR_TARGET(features, search_rows<T>);
  }

  Cpu cpu_;
  ArgMinMaxParams params_;
  ArgSearch search_;
  Function kernel_ = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

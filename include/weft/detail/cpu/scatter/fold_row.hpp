#pragma once

#include <algorithm>
#include <array>

#include "weft/detail/core/flags.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Stores `fold(left, right)` of each pair of elements. The output may be `left`. Groups of a fixed size,
/// gathered before they are stored, are what compilers vectorise at -O2.
template <class T, class Fold>
void fold_row(const T* left, const T* right, T* output, Index count, Fold fold) {
  constexpr Index group = 32 / sizeof(T);
  Index done = 0;
  for (; done + group <= count; done += group) {
    std::array<T, group> results;
    for (Index lane = 0; lane < group; ++lane) results[lane] = fold(left[done + lane], right[done + lane]);
    std::copy(results.begin(), results.end(), output + done);
  }
  for (; done < count; ++done) output[done] = fold(left[done], right[done]);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#pragma once

#include <algorithm>
#include <cstring>

#include "weft/detail/cpu/gemm/panel_job.hpp"

#define WEFT_KERNELS "weft/detail/cpu/gemm/staging.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Turns activations into what a set of micro-kernels reads: halves into floats, and bytes into words or
/// into bytes of the other signedness.
class Stager {
 public:
  Stager() = default;

  Stager(const GemmKernels& kernels, const TensorInfo& input)
      : type_(kernels.input), converts_(input.type != type_), zero_point_(input.quantization.zero_point) {
    if (!converts_) return;
    convert_ = kernels.stage_from(input.type);
    if (is_8bit(type_)) zero_point_ = flipped_zero_point(input);
  }

  bool converts() const { return converts_; }
  Index element_bytes() const { return static_cast<Index>(size_of(type_)); }
  /// The staged value of real zero.
  int zero_point() const { return zero_point_; }

  /// Each returns the end of what it wrote.
  std::byte* copy(std::byte* target, const std::byte* source, Index count) const {
    if (converts_) {
      convert_(target, source, count);
    } else if (count > 0) {
      std::memcpy(target, source, count * element_bytes());
    }
    return target + count * element_bytes();
  }

  std::byte* pad(std::byte* target, Index count, int zero) const {
    if (type_ == DataType::int16) {
      std::fill_n(reinterpret_cast<std::int16_t*>(target), count, static_cast<std::int16_t>(zero));
    } else if (count > 0) {
      std::memset(target, zero, count * element_bytes());
    }
    return target + count * element_bytes();
  }

 private:
  DataType type_ = DataType::none;
  bool converts_ = false;
  int zero_point_ = 0;
  StageStretch convert_ = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "weft/detail/operator/operator.hpp"

namespace weft::inline v1 {

/// The backend that runs each operator's plain loop on one thread. It defines the results of the others.
/// It is slow, and unlike them it may allocate in any call.
class Reference {
 public:
  static constexpr std::string_view name = "reference";

  template <class T>
  using View = TensorView<T>;

  static const std::shared_ptr<Allocator>& allocator() { return detail::heap_allocator(); }
};

}  // namespace weft::inline v1

#if WEFT_WITH_KERNELS
#include "weft/detail/operator/reference_kernel.ipp"
#endif

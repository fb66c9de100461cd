#pragma once

// What the signature of every functor names: tensors, parameters, and the default backend.

#include "weft/core/function_ref.hpp"
#include "weft/core/tensor.hpp"
#include "weft/ops/common/operation.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1 {

class Cpu;

}  // namespace weft::inline v1

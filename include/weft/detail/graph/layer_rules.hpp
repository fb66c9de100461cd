#pragma once

// What both building a graph and planning a run apply to a layer.

#include <cstddef>
#include <string>

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

inline TensorInfo infer_variable(const Layer& layer, Infos slots) {
  TensorInfo variable = layer.outputs[0];
  if (slots.empty()) return variable;
  const Checker require{layer.type_name()};
  require(variable.shape.rank() > 0, "it is a scalar, expected a batch as its first dimension");
  variable.shape[0] = slots[0].shape[require.axis(layer.batch_axis, slots[0].shape.rank())];
  check_info(variable, layer.type_name(), "the tensor");
  return variable;
}

inline void check_assignment(const TensorInfo& value, const TensorInfo& variable) {
  require(value == variable, "the value is ", value, " with ", value.quantization, ", expected ", variable,
          " with ", variable.quantization);
}

/// For example `; input slot 0 is int8[1, 8] with scale 0.5 and zero point 0`.
inline std::string describe_slots(Infos slots) {
  std::string listing;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (!slots[slot].present()) continue;
    listing += text("; input slot ", slot, " is ", slots[slot]);
    if (slots[slot].quantization.is_quantized()) listing += text(" with ", slots[slot].quantization);
  }
  return listing;
}

/// Calls `check`, and names the layer and its slots in any complaint about them.
template <class Check>
void blaming([[maybe_unused]] const Layer& layer, [[maybe_unused]] const Infos& slots, const Check& check) {
#if WEFT_EXCEPTIONS
  try {
    check();
  } catch (const InvalidArgument& error) {
    fail<GraphValidationError>(describe(layer), ": ", error.what(), describe_slots(slots));
  }
#else
  check();
#endif
}

/// The operation that a sized one is at these sizes.
inline Operation resolve(const Operation& sized, const Sizes& sizes) {
  for (const AnyConstView& value : sizes.values)
    require(value.size() <= longest_sizes, "a size is ", value.info(), ", expected a short list");
  Operation resolved = Validator::sizing(sized)->resolve(sizes);
  const int outputs = Validator(resolved).output_count();
  require(outputs == Validator(sized).output_count(), "the sizes give ", outputs, " outputs, expected ",
          Validator(sized).output_count());
  return resolved;
}

}  // namespace weft::inline v1::detail

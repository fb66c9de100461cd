#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/graph/registry.hpp"
#include "weft/opencl.hpp"

namespace weft::inline v1 {
/// Lets an `Execution` bind a device tensor, such as one that wraps your own `cl::Buffer`.
template <class T>
DeviceBinding device_binding(const DeviceTensor<T>& tensor) {
  return {OpenCL::name, {tensor.info(), tensor.buffer()(), tensor.byte_offset()}};
}

/// The OpenCL kernels of the registered operators.
WEFT_BODY std::shared_ptr<const Backend> backend(const OpenCL& gpu, Registry<OpenCL> registry);

/// The OpenCL kernels of every operator and type.
template <std::same_as<OpenCL> Context>
std::shared_ptr<const Backend> backend(const Context& gpu) {
  return backend(gpu, Registry<Context>().add_all().add_fusions().template add<detail::MixedChainParams>());
}

#if !WEFT_HEADER_ONLY
extern template std::shared_ptr<const Backend> backend(const OpenCL&);
#endif

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/backends/opencl.ipp"
#endif

#pragma once

// Weights and tables, which are written once. Where a vendor's `buffers_are_costly`, they share a few slabs,
// and are made in pinned memory.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <vector>

#include "weft/opencl/context.hpp"

namespace weft::inline v1::detail {

/// A slab lives for as long as any of its constants does, so the large ones get buffers of their own.
inline AnyDeviceTensor place_in_slab(const OpenCL& gpu, const TensorInfo& info) {
  constexpr std::size_t most_bytes = 16 << 20;
  constexpr std::size_t alignment = 256;
  const auto slab_bytes =
      static_cast<std::size_t>(std::min<std::uint64_t>(most_bytes, gpu.device().max_buffer_bytes));
  if (info.bytes() > slab_bytes / 4) return gpu.allocate(info);
  Runtime::Slab& slab = gpu.runtime().slab;
  const std::scoped_lock lock(slab.mutex);
  if (slab.used + info.bytes() > slab.memory.info().bytes()) {
    slab.memory = gpu.allocate<std::uint8_t>({slab_bytes});
    slab.used = 0;
  }
  return slab.memory.alias(info, std::exchange(slab.used, round_up(slab.used + info.bytes(), alignment)));
}

/// Writes `count` rows from `first` on, to memory that is not initialised.
using RowWriter = FunctionRef<void(Index first, Index count, void* to)>;

/// Uploads a constant of equally long rows, of which `write` makes as many at a time as stay in the cache.
inline AnyDeviceTensor upload_rows(const OpenCL& gpu, const TensorInfo& info, Index rows, RowWriter write) {
  constexpr std::size_t piece_bytes = 512 << 10;
  const std::size_t row_bytes = info.bytes() / std::max<Index>(rows, 1);
  if (!gpu.runtime().traits.buffers_are_costly || row_bytes == 0 || row_bytes > piece_bytes) {
    AnyTensor host(info);
    write(0, rows, host.data());
    return gpu.upload(host);
  }
  AnyDeviceTensor constant = place_in_slab(gpu, info);
  const auto at_once = static_cast<Index>(piece_bytes / row_bytes);
  for (Index first = 0; first < rows; first += at_once) {
    const Index count = std::min(at_once, rows - first);
    gpu.runtime().staging.upload(constant.memory()->buffer(), constant.byte_offset() + first * row_bytes,
                                 count * row_bytes, [&](void* to) { write(first, count, to); });
  }
  return constant;
}

/// A table, as a tensor of rank 1.
template <Element T>
AnyDeviceTensor upload_values(const OpenCL& gpu, const std::vector<T>& values) {
  return upload_rows(gpu, {data_type_of<T>, {values.size()}}, std::ssize(values),
                     [&](Index first, Index count, void* to) {
                       std::copy_n(values.begin() + first, count, static_cast<T*>(to));
                     });
}

}  // namespace weft::inline v1::detail

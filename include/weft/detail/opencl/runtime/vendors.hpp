#pragma once

// What a device's properties do not tell. The figures for phones follow what LiteRT's GPU delegate does on
// them, and have not been measured with weft.

#include <array>
#include <string_view>

namespace weft::inline v1::detail {

struct Vendor {
  /// Part of the name of its devices or of its platform, in either case.
  std::string_view name{};
  /// Its drivers hold work back until a flush, so the device would idle while the host enqueues. 0 is never.
  int launches_per_flush = 0;
  /// Whether staging operands in local memory beats reading them through the cache.
  bool local_memory_pays = true;
  /// Whether a buffer costs much: on an H100, 35 µs to make, and 0.2 µs at each launch for each argument
  /// that names it. Constants then share slabs, and a launch names each buffer once.
  bool buffers_are_costly = false;
};

/// The first that matches a device counts, and the last matches all.
inline constexpr std::array vendors{
    Vendor{.name = "mali", .launches_per_flush = 24, .local_memory_pays = false},
    Vendor{.name = "adreno", .launches_per_flush = 16, .local_memory_pays = false},
    Vendor{.name = "powervr", .launches_per_flush = 8, .local_memory_pays = false},
    Vendor{.name = "nvidia", .buffers_are_costly = true},
    Vendor{},
};

}  // namespace weft::inline v1::detail

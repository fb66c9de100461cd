#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace weft::inline v1::detail {

enum class PageAdvice : std::uint8_t {
  populate,  ///< Map them now. One request for many pages costs about 60% of a fault for each.
  huge,
  not_huge,
  discard,  ///< Take them back. Their content is lost.
};

/// Advises the system on the pages that lie wholly within some memory. It may pay no heed.
inline void advise_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes,
                         [[maybe_unused]] PageAdvice advice) {
#if defined(MADV_HUGEPAGE)
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older C libraries do not name
  constexpr int codes[] = {populate_write, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTNEED};
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, memory, bytes) != nullptr)
    madvise(memory, bytes - bytes % page, codes[static_cast<int>(advice)]);
#endif
}

}  // namespace weft::inline v1::detail

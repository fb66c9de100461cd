#pragma once

// The same headers serve two kinds of program. A header-only one compiles every body that it uses. One that
// links weft::compiled, which defines WEFT_COMPILED, sees declarations alone and gets the bodies from that
// library. So the cold bodies of a header are in an `.ipp` file, which the header includes at its end under
// WEFT_HEADER_ONLY, and which otherwise one unit in `src` includes.

#if defined(WEFT_COMPILED)
#define WEFT_HEADER_ONLY 0
#define WEFT_BODY
#else
#define WEFT_HEADER_ONLY 1
/// Marks a function whose body is in an `.ipp` file.
#define WEFT_BODY inline
#endif

/// Whether a backend's public headers bring in its kernels. In the library, the units of kernels ask for
/// them.
#if WEFT_HEADER_ONLY || defined(WEFT_KERNEL_UNIT)
#define WEFT_WITH_KERNELS 1
#else
#define WEFT_WITH_KERNELS 0
#endif

#pragma once

// The contexts that benchmarks share, and their limits. Each call measures anew, in about 0.1 s.

#include <cstddef>
#include <string>

#include "weft/cpu/context.hpp"
#include "weft/opencl/context.hpp"

namespace weft::bench {

/// With as many threads as WEFT_BENCH_THREADS says, or else one.
const Cpu& cpu();

/// The best device, or null if there is none.
const OpenCL* gpu();

std::string describe(const Cpu& cpu);
std::string describe(const OpenCL& gpu);

/// The best of a few timings of `work`, in calls per second. `finish` waits for the calls made so far.
double calls_per_second(
    FunctionRef<void()> work, FunctionRef<void()> finish = [] {});

/// Bytes read plus bytes written per second, by a plain copy that has this many of them. The size matters,
/// because it decides which cache serves it. On a `Cpu` it is `memcpy` on each thread.
double copy_bandwidth(const Cpu& cpu, std::size_t bytes);
double copy_bandwidth(const OpenCL& gpu, std::size_t bytes);

/// Operations per second, two for each multiply-add. On a `Cpu`, 8-bit types have the peak of the dot product
/// instruction. Anything else has that of float FMA.
double arithmetic_peak(const Cpu& cpu, DataType type);
double arithmetic_peak(const OpenCL& gpu, DataType type);

}  // namespace weft::bench

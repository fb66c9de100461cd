#pragma once

// Benchmarks of single operators. A file includes their Cpu and OpenCL headers, and lists its cases:
//
//     const weft::bench::Suite suite([] {
//       add("nchw_to_nhwc", TransposeParams{{0, 2, 3, 1}}, {.inputs = {operand<float>({1, 64, 128, 128})}});
//     });
//
// Each case runs as OPERATOR/LABEL/TYPE/BACKEND. An operator that counts multiply-accumulates reports
// `FLOP/s` and `%peak`. Any other reports the bytes that it reads and writes, and `%copy`: its speed against
// a plain copy of as many bytes. WEFT_BENCH_THREADS sets the threads of `Cpu`, and WEFT_ISA its instruction
// set.

#include <cstddef>
#include <string>
#include <vector>

#include "weft/cpu/context.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::bench {

/// A tensor of seeded random values.
struct Operand {
  TensorInfo info{};
  /// The range of the stored values. If it is empty, that is -1 to 1 for floats and all that a byte holds
  /// for integers.
  double low = 0;
  double high = 0;
};

/// With a scale that makes it span about -2 to 2, if the type is one of the quantised ones.
TensorInfo info(DataType type, const Shape& shape = {});

template <class T>
Operand operand(const Shape& shape, double low = 0, double high = 0) {
  return {info(data_type_of<T>, shape), low, high};
}

struct Problem {
  std::vector<Operand> inputs{};
  /// An optional weight that is left out is `{}`.
  std::vector<Operand> weights{};
  /// The types and quantisation of the outputs, whose shapes come from the operator. By default they have the
  /// type that a graph would give them, and the first input's quantisation if that is its type.
  std::vector<TensorInfo> outputs{};
  /// The bytes read and written, for an operator that skips part of its input.
  std::size_t bytes = 0;
  /// Clear this where the plain loop would take many seconds.
  bool on_reference = true;
};

/// An operator's parameters with its kernels. It converts from the parameters.
struct Subject {
  template <detail::Defined Params>
  Subject(const Params& params)
      : operation(params),
        reference(detail::find_factory<Params, Reference>),
        cpu(detail::find_factory<Params, Cpu>),
        opencl(detail::find_factory<Params, OpenCL>) {}

  Operation operation;
  detail::KernelFactory<Reference> (*reference)(DataType);
  detail::KernelFactory<Cpu> (*cpu)(DataType);
  detail::KernelFactory<OpenCL> (*opencl)(DataType);
};

/// Registers a benchmark on each backend. Tensors are made only if it runs.
void add(const std::string& label, const Subject& subject, const Problem& problem);

/// Registers benchmarks before `main` starts.
struct Suite {
  explicit Suite(void (*add_all)()) { add_all(); }
};

}  // namespace weft::bench

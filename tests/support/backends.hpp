#pragma once

// Runs an operator on every backend. A test file includes the operator's Cpu header and, under
// `#if WEFT_TEST_OPENCL`, weft/opencl.hpp.

#include <optional>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "weft/cpu/context.hpp"

namespace weft::inline v1 {
class OpenCL;
}

namespace weft::test {

/// A context for each instruction set of the machine, and one with three threads. Their memory is guarded.
/// In a build that looks for races, they all have three threads.
const std::vector<Cpu>& cpus();

/// The device that the tests share.
OpenCL& gpu();

struct Problem {
  std::string name{};
  std::vector<AnyTensor> inputs{};
  std::vector<AnyTensor> weights{};
  /// The types and quantisation of the outputs; their shapes come from the operator. By default, one
  /// output like the first input.
  std::vector<TensorInfo> outputs{};
};

/// An operator's parameters with its kernels. It converts from the parameters.
struct Subject {
  template <detail::Defined Params>
  Subject(const Params& params)
      : operation(params),
        reference(detail::find_factory<Params, Reference>),
        cpu(detail::find_factory<Params, Cpu>) {
#if WEFT_TEST_OPENCL
    if constexpr (!detail::Definition<Params>::host_only) opencl = detail::find_factory<Params, OpenCL>;
#endif
  }

  Operation operation;
  detail::KernelFactory<Reference> (*reference)(DataType);
  detail::KernelFactory<Cpu> (*cpu)(DataType);
  /// Null for an operator that runs on the host only.
  detail::KernelFactory<OpenCL> (*opencl)(DataType) = nullptr;
};

std::vector<AnyTensor> run_reference(const Subject& subject, const Problem& problem);

/// Checks that `Reference`, each of `cpus()` and `OpenCL` give the expected outputs, by default within
/// `usual_tolerance`. Tensors lie against guard pages, and outputs start out as NaN. On `Cpu` it also
/// checks that a second call allocates nothing. The outputs' types come from `expected`.
void check_expected(const Subject& subject, Problem problem, const std::vector<AnyTensor>& expected,
                    std::optional<Tolerance> tolerance = {});

/// The same, against the outputs of `Reference`, by default within `same_bytes_if_integer`.
void check_against_reference(const Subject& subject, const Problem& problem,
                             std::optional<Tolerance> tolerance = {});

}  // namespace weft::test

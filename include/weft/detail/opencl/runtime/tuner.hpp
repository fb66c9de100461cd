#pragma once

// Chooses among the variants of a kernel: by a stored result, by measuring, or by an estimate. A tunable
// kernel has:
//
//     std::span<const Variant> variants() const;   // the first is plain, and serves every problem
//     double estimate(const Variant&) const;       // relative time; `unsuitable` if it cannot serve
//     std::string problem() const;                 // all that the best variant depends on
//     void use(const Variant&);
//     void run(const Call<OpenCL>&);
//
// `to_string(variant)` names a variant in the tuning file, and `variant.launches()` counts its launches.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail {

inline constexpr double unsuitable = std::numeric_limits<double>::infinity();

/// A result stored under this problem applies to every problem that has none of its own.
inline constexpr const char* any_problem = "*";

/// Seeded tensors on which the variants of one problem are run and compared.
class Trial {
 public:
  Trial(const OpenCL& gpu, Infos inputs, const TensorInfo& output)
      : gpu_(gpu), blank_(gpu.upload(noise(output, 0))), output_(gpu.allocate(output)) {
    for (const TensorInfo& input : inputs) inputs_.push_back(gpu.upload(noise(input, inputs_.size() + 1)));
  }

  Call<OpenCL> call() const { return {inputs_, {&output_, 1}}; }

  /// The kernel's output, written over noise so that an element which it skips is seen.
  std::vector<float> result(auto& kernel) const {
    gpu_.copy(blank_, output_);
    kernel.run(call());
    return centered_values<float>(gpu_.download(output_));
  }

  /// Integers must be equal. Floats may differ as sums taken in another order do.
  bool agree(const std::vector<float>& found, const std::vector<float>& expected) const {
    constexpr float float_error = 1e-4F;
    constexpr float half_error = 2e-3F;
    constexpr float half_sum_error = 2e-2F;
    float largest = 0;
    for (const float value : expected) largest = std::max(largest, std::abs(value));
    const float in_half = gpu_.runtime().half_sums ? half_sum_error : half_error;
    const float error = output_.type() == DataType::float16 ? in_half : float_error;
    const float allowed = is_float(output_.type()) ? largest * error : 0;
    return std::equal(found.begin(), found.end(), expected.begin(),
                      [&](float a, float b) { return a == b || std::abs(a - b) <= allowed; });
  }

  /// The least of a few runs, after one to warm up.
  double microseconds(auto& kernel) const {
    constexpr int runs = 3;
    constexpr double per_millisecond = 1000;
    kernel.run(call());
    double least = unsuitable;
    for (int run = 0; run < runs; ++run) least = std::min(least, gpu_.time([&] { kernel.run(call()); }));
    return least * per_millisecond;
  }

 private:
  static AnyTensor noise(const TensorInfo& info, std::size_t seed) {
    AnyTensor tensor(info);
    std::minstd_rand random(static_cast<std::uint32_t>(seed + 1));
    visit_type<RealTypes>(info.type, [&]<class T>(T) {
      std::generate_n(data_as<T>(tensor.view()), tensor.size(), [&] {
        const auto byte = static_cast<std::int8_t>(random() >> 8);
        if constexpr (std::is_integral_v<T>) {
          return static_cast<T>(byte);
        } else {
          return T(static_cast<float>(byte) / INT8_MAX);
        }
      });
    });
    return tensor;
  }

  OpenCL gpu_;
  std::vector<AnyDeviceTensor> inputs_;
  AnyDeviceTensor blank_;
  AnyDeviceTensor output_;
};

/// Runs `attempt`, and returns false if a program did not build or a kernel did not launch.
inline bool succeeds(FunctionRef<void()> attempt) {
#if WEFT_EXCEPTIONS
  try {
    attempt();
  } catch (const DeviceError&) {
    return false;
  } catch (const ResourceError&) {
    return false;
  }
#else
  attempt();
#endif
  return true;
}

/// Makes a kernel use the variant of the least cost among those that the device can build and launch, and
/// returns it. If there is none, the plain variant raises its error.
template <class Kernel, class Cost>
const auto& use_first_working(Kernel& kernel, const Cost& cost) {
  const auto variants = kernel.variants();
  std::vector<double> costs;
  for (const auto& variant : variants) costs.push_back(cost(variant));
  while (true) {
    const auto least = std::min_element(costs.begin(), costs.end());
    if (*least == unsuitable) break;
    const auto& variant = variants[least - costs.begin()];
    if (succeeds([&] { kernel.use(variant); })) return variant;
    *least = unsuitable;
  }
  kernel.use(variants[0]);
  return variants[0];
}

/// The suitable variants that a level measures, the most promising first.
template <class Kernel>
auto shortlist(const Kernel& kernel, TuningLevel level) {
  constexpr std::array<std::size_t, 3> counts{8, 40, SIZE_MAX};
  std::vector list(kernel.variants().begin(), kernel.variants().end());
  std::erase_if(list, [&](const auto& variant) { return kernel.estimate(variant) == unsuitable; });
  std::stable_sort(list.begin(), list.end(),
                   [&](const auto& a, const auto& b) { return kernel.estimate(a) < kernel.estimate(b); });
  list.resize(std::min(list.size(), counts[static_cast<std::size_t>(level)]));
  return list;
}

/// Measures variants. One takes the lead only once its output has matched the plain variant's.
template <class Kernel>
Tuning::Result search(const OpenCL& gpu, Kernel& kernel, Infos inputs, const TensorInfo& output) {
  constexpr double clear_lead = 0.97;  // a smaller gain is within the noise of the clock
  const TunerOptions& options = gpu.runtime().tuner;
  const std::string problem = kernel.problem();
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "tune");
  const Trial trial(gpu, inputs, output);
  const auto launch_time = [&](const auto& variant) {
    constexpr double per_microsecond = 1000;
    return gpu.runtime().costs.launch / per_microsecond * (variant.launches() - 1);
  };
  const auto& plain = use_first_working(
      kernel, [&](const auto& variant) { return kernel.estimate(variant) == unsuitable ? unsuitable : 0; });
  const std::vector<float> expected = trial.result(kernel);
  Tuning::Result best{to_string(plain), options.level, trial.microseconds(kernel) + launch_time(plain)};
  const auto candidates = shortlist(kernel, options.level);
  for (std::size_t done = 0; const auto& candidate : candidates) {
    std::optional<double> time;
    succeeds([&] {
      kernel.use(candidate);
      const double on_device = trial.microseconds(kernel);
      const double measured = on_device + launch_time(candidate);
      if (const auto& on_timed = gpu.runtime().on_timed)
        on_timed(problem, to_string(candidate), on_device, [&] { return kernel.estimate(candidate); });
      if (measured >= best.microseconds || trial.agree(trial.result(kernel), expected)) time = measured;
    });
    const std::string name = to_string(candidate);
    if (time && *time < best.microseconds * clear_lead) best = {name, options.level, *time};
    if (options.on_progress) options.on_progress({problem, ++done, candidates.size(), name, time});
  }
  return best;
}

/// The name of the variant that the context's tuning holds for a kernel's problem, or nothing.
template <class Kernel>
std::string tuned_variant(const OpenCL& gpu, Kernel& kernel, Infos inputs, const TensorInfo& output) {
  TunerOptions& options = gpu.runtime().tuner;
  if (options.mode == TuningMode::use && options.tuning.empty()) return {};
  const std::string device = device_identity(gpu.device());
  Tuning::Result result = options.tuning.find(device, kernel.problem());
  if (options.mode == TuningMode::update && (result.variant.empty() || result.level < options.level)) {
    result = search(gpu, kernel, inputs, output);
    options.tuning.set(device, kernel.problem(), result);
  }
  return result.variant.empty() ? options.tuning.find(device, any_problem).variant : result.variant;
}

/// Makes a planned kernel use the variant of this name if it has one, and otherwise the estimate's best.
template <class Kernel>
void choose_variant(const OpenCL& gpu, Kernel& kernel, const std::string& tuned) {
  use_first_working(kernel, [&](const auto& variant) {
    const double time = kernel.estimate(variant);
    if (time == unsuitable) return time;
    if (gpu.runtime().on_variant) gpu.runtime().on_variant(to_string(variant));
    return !tuned.empty() && to_string(variant) == tuned ? -unsuitable : time;
  });
}

template <class Kernel>
void choose_variant(const OpenCL& gpu, Kernel& kernel, Infos inputs, const TensorInfo& output) {
  choose_variant(gpu, kernel, tuned_variant(gpu, kernel, inputs, output));
}

/// For a kernel that the tuner does not measure, and that so needs no `problem`.
template <class Kernel>
void choose_variant(const OpenCL& gpu, Kernel& kernel) {
  const Tuning& tuning = gpu.runtime().tuner.tuning;
  choose_variant(gpu, kernel,
                 tuning.empty() ? "" : tuning.find(device_identity(gpu.device()), any_problem).variant);
}

}  // namespace weft::inline v1::detail

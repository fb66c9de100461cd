#pragma once

#include <algorithm>
#include <climits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/check/checked_backend.hpp"
#include "cli/check/samples.hpp"
#include "cli/hardware.hpp"
#include "weft/detail/opencl/runtime/tuner.hpp"

namespace weft::cli {

/// One instruction set of the CPU, or one OpenCL device.
struct Subject {
  std::string title;
  std::shared_ptr<const Backend> backend;
  std::optional<OpenCL> gpu{};
};

inline std::string describe_for_report(const OpenCLDevice& device) {
  return text(detail::device_identity(device), "\n", device.compute_units, " compute units, work-groups of ",
              device.max_group_size, ", ", device.local_memory_bytes, " bytes of local memory, buffers of ",
              mebibytes(device.max_buffer_bytes), "\n", one_line(device.extensions));
}

inline std::vector<Subject> find_subjects(const Options& options) {
  const auto wants = [&](std::string_view name) {
    return options.backends.empty() || std::count(options.backends.begin(), options.backends.end(), name) > 0;
  };
  std::vector<Subject> subjects;
  for (const Isa isa : wants(Cpu::name) ? available_isas() : std::span<const Isa>()) {
    CpuOptions cpu = cpu_options(options);
    cpu.max_isa = isa;
    subjects.push_back({text("cpu: ", isa, ", ", cpu.threads, cpu.threads == 1 ? " thread" : " threads"),
                        backend(Cpu(cpu))});
  }
  const std::size_t cpus = subjects.size();
  for (const OpenCLDevice& device : wants(OpenCL::name) ? OpenCL::devices() : std::vector<OpenCLDevice>()) {
    if (!detail::matches_name(device, options.device)) continue;
    // A model runs the variants that it would run in use, and samples choose their own.
    const OpenCL gpu(
        device, opencl_options(options, options.file.empty() ? std::optional(TunerOptions{}) : std::nullopt));
    subjects.push_back({"opencl: " + describe_for_report(device), backend(gpu), gpu});
  }
  const bool insists = wants(OpenCL::name) && (!options.backends.empty() || !options.device.empty());
  if (insists && subjects.size() == cpus)
    OpenCL(OpenCLOptions{.device = options.device}).wait();  // raises the reason
  detail::require(!subjects.empty(),
                  "--backend names nothing to compare with the reference, expected cpu or opencl");
  return subjects;
}

/// Converters join the names of all the layers that they have fused, and the last is the most telling.
inline std::string short_name(const std::string& layer) {
  constexpr std::size_t longest = 48;
  return last_letters(layer, longest);
}

/// Runs graphs on one subject after another, and prints a table for each.
class Check {
 public:
  explicit Check(const Options& options) : options_(options) {}

  void check_model(const Subject& subject, const Graph& graph, std::span<const AnyTensor> inputs) {
    TextTable table(
        {{"Layer"}, {"Operator"}, {"Backend"}, {"Variant"}, {"Time, us", flush_right}, {"Check"}});
    Backends backends{subject.backend};
    if (subject.gpu) backends.push_back(backend(Cpu(cpu_options(options_))));
    {
      Progress progress;
      progress.show("Checking on " + short_title(subject));
      for (const Finding& layer : run(graph, inputs, backends)) {
        const bool is_right = note(subject, text('"', short_name(layer.layer), '"'), layer);
        table.add_row({short_name(layer.layer), layer.operation, layer.backend, layer.variant,
                       fixed(layer.microseconds, 1), is_right ? "ok" : "WRONG"});
      }
    }
    print(text(subject.title, "\n\n", table.str(), '\n'));
  }

  void check_samples(const Subject& subject, std::vector<Sample>& samples) {
    TextTable table({{"Kernel"},
                     {"Time, us", flush_right},
                     {"Variants", flush_right},
                     {"Refused", flush_right},
                     {"Fastest"},
                     {"Its time, us", flush_right},
                     {"Check"}});
    {
      Progress progress;
      for (std::size_t done = 0; Sample & sample : samples) {
        const double fraction = static_cast<double>(done++) / static_cast<double>(samples.size());
        const auto show = [&](const std::string& variant) {
          progress.show(fraction, text(subject.backend->name(), ": ", sample.name, ' ', variant));
        };
        try {
          table.add_row(check_sample(subject, sample, show));
        } catch (const Unsupported&) {
          table.add_row({sample.name, "", "", "", "", "", "unsupported"});
        } catch (const Error& error) {
          faults_.push_back(text(short_title(subject), ": ", sample.name, ": ", error.what()));
          table.add_row({sample.name, "", "", "", "", "", "FAILED"});
        }
      }
    }
    print(text(subject.title, "\n\n", table.str(), '\n'));
  }

  void conclude() const {
    for (const std::string& fault : faults_) print(fault + '\n');
    detail::require<Error>(faults_.empty(), faults_.size(), faults_.size() == 1 ? " kernel" : " kernels",
                           " failed or differed from the reference; please send this report");
    print(text("All ", runs_, " runs of kernels agree with the reference.\n"));
  }

 private:
  static std::string short_title(const Subject& subject) {
    return subject.gpu ? subject.gpu->device().name : subject.title.substr(0, subject.title.find(','));
  }

  Findings run(const Graph& graph, std::span<const AnyTensor> inputs, Backends backends) const {
    Findings findings;
    for (auto& backend : backends) backend = std::make_shared<CheckedBackend>(backend, findings);
    Session(graph, std::move(backends), inputs, options_).execution.run();
    return findings;
  }

  /// Returns whether the kernel was right.
  bool note(const Subject& subject, const std::string& name, const Finding& finding) {
    ++runs_;
    if (finding.difference.empty()) return true;
    faults_.push_back(text(short_title(subject), ": ", one_line(name), " (", finding.operation,
                           finding.variant.empty() ? "" : ", ", finding.variant, "): ", finding.difference));
    return false;
  }

  /// Runs the kernel that the subject chooses, and then each variant in turn. Returns the table's row.
  std::vector<std::string> check_sample(const Subject& subject, Sample& sample,
                                        FunctionRef<void(const std::string&)> show) {
    const std::vector<AnyTensor> inputs = make_inputs(sample.graph, {});
    const std::size_t known_faults = faults_.size();
    const auto run_with = [&](const std::string& variant) {
      show(variant);
      if (subject.gpu)
        subject.gpu->runtime().tuner.tuning.set(detail::device_identity(subject.gpu->device()),
                                                detail::any_problem, {variant});
      Finding whole;
      for (const Finding& layer : run(sample.graph, inputs, {subject.backend})) {
        note(subject, sample.name, layer);
        whole.variant = layer.variant;
        whole.microseconds += layer.microseconds;
      }
      return whole;
    };

    const auto offered = std::make_shared<std::set<std::string>>();
    if (subject.gpu) {
      subject.gpu->runtime().on_variant = [offered, prefix = sample.variants](const std::string& name) {
        if (prefix && name.starts_with(*prefix)) offered->insert(name);
      };
    }
    const Finding chosen = run_with("");
    Finding fastest = chosen;
    std::set<std::string> variants = *offered;
    variants.erase(chosen.variant);
    std::size_t refused = 0;
    for (const std::string& variant : variants) {
      const Finding forced = run_with(variant);
      if (forced.variant != variant) ++refused;  // another has taken its place
      if (forced.microseconds < fastest.microseconds) fastest = forced;
    }
    return {sample.name,
            fixed(chosen.microseconds, 1),
            text(variants.size() + 1),
            text(refused),
            fastest.variant,
            fixed(fastest.microseconds, 1),
            faults_.size() == known_faults ? "ok" : "WRONG"};
  }

  const Options& options_;
  std::vector<std::string> faults_;
  std::size_t runs_ = 0;
};

inline void check_command(const Options& options) {
  const bool has_model = !options.file.empty();
  detail::require(
      has_model || (options.inputs.empty() && options.shapes.empty() && options.signature.empty()),
      "--input, --shape and --signature need a model to check");
  Graph model = has_model ? load_model(options) : Graph();
  const std::vector<AnyTensor> inputs = make_inputs(model, options);
  std::vector<Sample> samples = has_model ? std::vector<Sample>() : check_samples();
  const std::vector<Subject> subjects = find_subjects(options);
  print(text("weft ", WEFT_VERSION, ", for addresses of ", CHAR_BIT * sizeof(void*),
             " bits. Times include the wait for the device.\n\n"));
  Check check(options);
  for (const Subject& subject : subjects)
    has_model ? check.check_model(subject, model, inputs) : check.check_samples(subject, samples);
  check.conclude();
}

}  // namespace weft::cli

#pragma once

// A backend that runs each layer of another, and then the reference on the same inputs. So a wrong kernel
// shows in its own layer alone, and errors do not add up from layer to layer.

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/check/chain_reference.hpp"
#include "cli/session.hpp"
#include "weft/detail/graph/spaces.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::cli {

/// One run of one layer.
struct Finding {
  std::string backend;
  std::string layer;
  /// The operator, with the type and shape of its first output.
  std::string operation;
  std::string variant;
  double microseconds = 0;
  /// Empty if the outputs agree with the reference's.
  std::string difference;
};

using Findings = std::vector<Finding>;

/// How far an element may be from the reference's. Floats differ by the order of their sums, which is an
/// error in proportion to the largest of them, and a quantised value may round the other way.
inline double allowed_difference(const TensorInfo& info, const std::vector<double>& expected) {
  constexpr double float_error = 1e-4;
  constexpr double half_error = 5e-3;
  constexpr double least_magnitude = 1e-3;
  if (!detail::is_float(info.type)) return info.quantization.is_quantized() ? 1 : 0;
  double largest = least_magnitude;
  for (const double value : expected) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest * (info.type == DataType::float16 ? half_error : float_error);
}

inline std::string first_difference(const AnyTensor& output, const AnyTensor& reference) {
  const std::vector<double> found = detail::centered_values<double>(output);
  const std::vector<double> expected = detail::centered_values<double>(reference);
  const double allowed = allowed_difference(reference.info(), expected);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const bool is_same =
        found[index] == expected[index] || (std::isnan(found[index]) && std::isnan(expected[index]));
    if (is_same || std::abs(found[index] - expected[index]) <= allowed) continue;
    return text("element ", index, " is ", static_cast<float>(found[index]), ", expected ",
                static_cast<float>(expected[index]));
  }
  return {};
}

class CheckedKernel final : public LayerKernel {
 public:
  /// What the clones of a kernel share.
  struct Setup {
    std::shared_ptr<const Backend> backend;
    LayerSignature layer;
    std::unique_ptr<LayerKernel> tested;
    std::unique_ptr<LayerKernel> reference;
    Findings* findings;
  };

  explicit CheckedKernel(std::shared_ptr<const Setup> setup)
      : setup_(std::move(setup)),
        device_(setup_->backend->device()),
        tested_(setup_->tested->clone()),
        reference_(setup_->reference->clone()) {}

  std::unique_ptr<LayerKernel> clone() const override { return std::make_unique<CheckedKernel>(setup_); }

  std::size_t plan(detail::Infos inputs, detail::Infos outputs) override {
    reference_scratch_ = detail::Buffer(reference_->plan(inputs, outputs));
    return tested_->plan(inputs, outputs);
  }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* scratch) override {
    inputs_.assign(inputs.begin(), inputs.end());
    outputs_.assign(outputs.begin(), outputs.end());
    tested_->bind(inputs, outputs, scratch);
  }

  /// The time is the least of a few runs, since a driver may finish compiling in the first.
  void run() override {
    std::vector<AnyTensor> inputs;
    for (const TensorHandle& input : inputs_) inputs.push_back(detail::to_host(place(input)));
    constexpr int runs = 4;
    constexpr double per_millisecond = 1000;
    double microseconds = std::numeric_limits<double>::infinity();
    for (int turn = 0; turn < runs; ++turn) {
      restore_overwritten(inputs);
      const Stopwatch stopwatch;
      tested_->run();
      if (device_) device_->finish();
      microseconds = std::min(microseconds, stopwatch.milliseconds() * per_millisecond);
    }
    setup_->findings->push_back({.backend = std::string(setup_->backend->name()),
                                 .layer = setup_->layer.name,
                                 .operation = text(setup_->layer.operation.name(), ' ', outputs_[0].info),
                                 .variant = std::string(tested_->variant()),
                                 .microseconds = microseconds,
                                 .difference = compare(inputs)});
  }

 private:
  detail::Location place(const TensorHandle& handle) const { return {device_.get(), handle}; }

  void restore_overwritten(const std::vector<AnyTensor>& saved) const {
    for (std::size_t index = 0; const TensorHandle& input : inputs_) {
      const auto overlaps = [&](const TensorHandle& output) {
        return output.memory == input.memory && output.offset < input.offset + input.info.bytes() &&
               input.offset < output.offset + output.info.bytes();
      };
      if (std::any_of(outputs_.begin(), outputs_.end(), overlaps))
        detail::transfer(detail::Location::on_host(saved[index].data(), input.info), place(input));
      ++index;
    }
  }

  std::string compare(std::vector<AnyTensor>& inputs) {
    const auto handles = [](std::vector<AnyTensor>& tensors) {
      std::vector<TensorHandle> list;
      for (AnyTensor& tensor : tensors) list.push_back({tensor.info(), tensor.data()});
      return list;
    };
    std::vector<AnyTensor> expected;
    for (const TensorHandle& output : outputs_) expected.emplace_back(output.info);
    reference_->bind(handles(inputs), handles(expected), reference_scratch_.data());
    reference_->run();
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      std::string difference = first_difference(detail::to_host(place(outputs_[index])), expected[index]);
      if (!difference.empty()) return difference;
    }
    return {};
  }

  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<const Device> device_;
  std::unique_ptr<LayerKernel> tested_;
  std::unique_ptr<LayerKernel> reference_;
  detail::Buffer reference_scratch_;
  std::vector<TensorHandle> inputs_;
  std::vector<TensorHandle> outputs_;
};

class CheckedBackend final : public Backend {
 public:
  /// Each run of a layer adds to the findings, which must outlive it.
  CheckedBackend(std::shared_ptr<const Backend> tested, Findings& findings)
      : tested_(std::move(tested)), findings_(&findings) {}

  std::string_view name() const override { return tested_->name(); }
  std::shared_ptr<const Device> device() const override { return tested_->device(); }
  Support supports(const LayerSignature& layer) const override { return tested_->supports(layer); }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, std::span<const AnyConstView> weights,
                                           const CompileOptions& options) const override {
    return std::make_unique<CheckedKernel>(std::make_shared<const CheckedKernel::Setup>(
        CheckedKernel::Setup{tested_, layer, tested_->make_kernel(layer, weights, options),
                             make_reference(layer, weights, options), findings_}));
  }

 private:
  std::unique_ptr<LayerKernel> make_reference(const LayerSignature& layer,
                                              std::span<const AnyConstView> weights,
                                              const CompileOptions& options) const {
    if (const auto* const chain = layer.operation.get_if<detail::MixedChainParams>())
      return std::make_unique<ChainReference>(*chain, reference_);
    return reference_->make_kernel(layer, weights, options);
  }

  /// A check makes a backend for each variant of each sample, and they all share this one.
  static std::shared_ptr<const Backend> full_reference() {
    static const auto reference = backend(Reference{}, Registry<Reference>().add_all().add_fusions());
    return reference;
  }

  std::shared_ptr<const Backend> tested_;
  std::shared_ptr<const Backend> reference_ = full_reference();
  Findings* findings_;
};

}  // namespace weft::cli

#pragma once

// OpenCL compiles a layer's programs when it is planned, and some drivers compile again at their first
// launch. With an empty cache that can take a minute, so on a terminal this backend says which layer it has
// reached.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "cli/console.hpp"
#include "weft/graph/backends/opencl.hpp"

namespace weft::cli {

/// How far the planning of a network's OpenCL layers has come.
struct LayerWatch {
  /// The number of layers, once that is known.
  std::size_t total = 0;
  std::size_t made = 0;
  /// The number and the name of the layer in hand.
  std::size_t number = 0;
  std::string name{};

  /// Layers are planned once all are made, but for those that are planned on trial as they are made.
  void take_in_hand(std::size_t layer, const std::string& its_name) {
    if (layer < made) total = std::max(total, made);
    number = layer;
    name = its_name;
  }

  void show(Progress& progress, std::string_view activity, std::string_view note = "") const {
    if (number > total) return progress.show(text(activity, ' ', number, note, ": ", name));
    progress.show(Progress::bar(static_cast<double>(number - 1) / static_cast<double>(total)) +
                  text(activity, ' ', number, " of ", total, note, ": ", name));
  }
};

class WatchedBackend final : public Backend {
 public:
  WatchedBackend(const OpenCL& gpu, const std::filesystem::path& cache, std::shared_ptr<LayerWatch> watch)
      : inner_(backend(gpu)), shared_(std::make_shared<Shared>(Shared{gpu, cache, std::move(watch)})) {}

  std::string_view name() const override { return inner_->name(); }
  std::string description() const override { return inner_->description(); }
  std::shared_ptr<const Device> device() const override { return inner_->device(); }
  Support supports(const LayerSignature& layer) const override { return inner_->supports(layer); }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, std::span<const AnyConstView> weights,
                                           const CompileOptions& options) const override {
    return std::make_unique<Kernel>(
        inner_->make_kernel(layer, weights, options), shared_, ++shared_->watch->made,
        brief_name(layer.name.empty() ? text(layer.operation.name()) : layer.name));
  }

 private:
  struct Shared {
    OpenCL gpu;
    std::filesystem::path cache;
    std::shared_ptr<LayerWatch> watch;

    /// Whether any program has come from source. The first time that one has in this process, it says so.
    bool is_compiling() const {
      static bool has_said = false;
      if (gpu.programs_built() == 0) return false;
      if (std::exchange(has_said, true)) return true;
      Progress::note(text("Compiling OpenCL kernels for ", gpu.device().name, '.'));
      if (!cache.empty()) Progress::note("This happens once: they are kept in " + detail::path_text(cache));
      return true;
    }
  };

  class Kernel final : public LayerKernel {
   public:
    Kernel(std::unique_ptr<LayerKernel> inner, std::shared_ptr<const Shared> shared, std::size_t number,
           std::string name)
        : inner_(std::move(inner)), shared_(std::move(shared)), number_(number), name_(std::move(name)) {}

    std::unique_ptr<LayerKernel> clone() const override {
      return std::make_unique<Kernel>(inner_->clone(), shared_, number_, name_);
    }

    std::size_t plan(detail::Infos inputs, detail::Infos outputs) override {
      Progress progress;
      shared_->watch->take_in_hand(number_, name_);
      if (!has_run_ && shared_->is_compiling()) shared_->watch->show(progress, "Compiling layer");
      return inner_->plan(inputs, outputs);
    }

    /// A launch returns at once, so it takes a wait to see the driver compile.
    void run() override {
      if (std::exchange(has_run_, true) || !shared_->is_compiling()) return inner_->run();
      Progress progress;
      shared_->watch->take_in_hand(number_, name_);
      shared_->watch->show(progress, "Launching layer");
      inner_->run();
      shared_->gpu.wait();
    }

    void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
              std::byte* scratch) override {
      inner_->bind(inputs, outputs, scratch);
    }
    std::string_view variant() const override { return inner_->variant(); }
    bool takes_output_pitch() const override { return inner_->takes_output_pitch(); }
    void set_output_pitch(std::int64_t pitch) override { inner_->set_output_pitch(pitch); }
    bool skips_placed_inputs() const override { return inner_->skips_placed_inputs(); }
    bool can_merge(const detail::Merger& merger) const override { return inner_->can_merge(merger); }
    void merge(const detail::Merger* merger) override { inner_->merge(merger); }

   private:
    std::unique_ptr<LayerKernel> inner_;
    std::shared_ptr<const Shared> shared_;
    std::size_t number_;
    std::string name_;
    bool has_run_ = false;
  };

  std::shared_ptr<const Backend> inner_;
  std::shared_ptr<const Shared> shared_;
};

}  // namespace weft::cli

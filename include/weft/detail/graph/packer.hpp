#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "weft/detail/core/mapped_pages.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/spaces.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail {

/// Makes the kernels of one graph, and copies its other constants, each at most once. A constant is known by
/// its address, so all of them must exist before the packer does.
class Packer final : public PackingScope {
 public:
  Packer(WeightBudget& budget, const CompileOptions& options)
      : budget_(budget), options_(options), outer_(std::exchange(current(), this)) {}

  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer() { current() = outer_; }

  std::unique_ptr<LayerKernel> make_kernel(const Graph& graph, const Layer& layer, const Backend& backend) {
    backend_ = &backend;
    weights_ = weight_views(graph, layer);
    unclaimed_ = weights_;
    std::unique_ptr<LayerKernel> kernel =
        make_layer_kernel(signature_of(graph, layer), weights_, backend, options_);
    // A kernel that says nothing of a weight, as a user's does, is taken to have copied it.
    for (const AnyConstView& weight : unclaimed_) budget_.charge(weight.info().bytes());
    release_pages();
    return kernel;
  }

  /// A constant in the memory of a space. A large one goes in pieces, so that it is never held twice.
  std::shared_ptr<void> copy(const AnyConstView& constant, const MemorySpace& space) {
    const std::size_t bytes = constant.info().bytes();
    std::shared_ptr<void>& memory = copies_[{constant.data(), bytes, &space}];
    if (memory) return memory;
    budget_.charge(bytes);
    memory = space.allocate(bytes);
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
      const TensorInfo piece{DataType::uint8, {std::min(piece_bytes, bytes - done)}};
      const std::byte* const source = data_as(constant) + done;
      const TensorInfo& info = bytes <= piece_bytes ? constant.info() : piece;
      transfer(Location::on_host(source, info), {space.device.get(), {info, memory.get(), done}});
      MappedPages::all().release(source, piece.bytes());
    }
    return memory;
  }

 private:
  static constexpr std::size_t piece_bytes = 16 << 20;

  Packed find_or_pack(const PackingKey& key, Index bytes, FunctionRef<Packed()> pack) override {
    const auto is_constant = [&](const AnyConstView& source) {
      return std::any_of(weights_.begin(), weights_.end(),
                         [&](const AnyConstView& weight) { return weight.data() == source.data(); });
    };
    for (const AnyConstView& source : key.sources)
      std::erase_if(unclaimed_, [&](const AnyConstView& weight) { return weight.data() == source.data(); });
    // The address of a kernel's own temporary may later hold other values.
    Packed unshared;
    Packed& packed =
        std::all_of(key.sources.begin(), key.sources.end(), is_constant) ? packed_[spell(key)] : unshared;
    if (packed) return packed;
    charge(bytes);
    return packed = pack();
  }

  void charge(Index bytes) override { budget_.charge(bytes); }

  void note_progress(Index bytes) override {
    if ((progress_ += bytes) >= piece_bytes) release_pages();
  }

  void release_pages() {
    for (const AnyConstView& weight : weights_)
      MappedPages::all().release(weight.data(), weight.info().bytes());
    progress_ = 0;
  }

  /// Scales are spelt by value, since tensors that share a buffer have a list each.
  std::string spell(const PackingKey& key) const {
    std::string spelling;
    const auto append = [&]<class... Values>(const Values&... values) {
      (spelling.append(reinterpret_cast<const char*>(&values), sizeof(Values)), ...);
    };
    const auto append_list = [&]<class T>(const std::vector<T>& list) {
      spelling.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T));
    };
    append(identity_of(backend_), identity_of(key.kind), key.form.size());
    for (const Index entry : key.form) append(entry);
    for (const AnyConstView& source : key.sources) {
      const Quantization& quantization = source.quantization();
      append(identity_of(source.data()), source.type(), source.shape().rank(), quantization.scale,
             quantization.zero_point, quantization.channel_axis);
      for (const Index extent : source.shape()) append(extent);
      if (quantization.is_per_channel()) append_list(*quantization.channel_scales);
      if (!quantization.has_blocks()) continue;
      append(quantization.blocks->bits, quantization.blocks->block_size);
      append_list(quantization.blocks->scales);
      append_list(quantization.blocks->zero_points);
    }
    return spelling;
  }

  WeightBudget& budget_;
  const CompileOptions& options_;
  PackingScope* outer_;
  std::map<std::string, Packed> packed_;
  std::map<std::tuple<const void*, std::size_t, const MemorySpace*>, std::shared_ptr<void>> copies_;
  /// Of the layer in hand.
  const Backend* backend_ = nullptr;
  std::vector<AnyConstView> weights_;
  std::vector<AnyConstView> unclaimed_;
  std::size_t progress_ = 0;
};

}  // namespace weft::inline v1::detail

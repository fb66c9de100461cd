#pragma once

// Trained weights from a .safetensors file with torchvision's or timm's names.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "networks/weights.hpp"
#include "weft/core/file.hpp"

namespace weft::networks {

/// The file is the length of a JSON index in 8 bytes, that index, and then the tensors' bytes.
class Safetensors {
 public:
  explicit Safetensors(const std::filesystem::path& path)
      : name_(path.string()), file_(detail::read_file(path)) {
    std::uint64_t length = 0;
    require(file_.size() >= sizeof(length), "is too short to be a .safetensors file");
    std::memcpy(&length, file_.data(), sizeof(length));
    require(length <= file_.size() - sizeof(length), "is cut short, or is not a .safetensors file");
    index_ = nlohmann::json::parse(file_.substr(sizeof(length), length));
    data_start_ = sizeof(length) + length;
  }

  bool contains(const std::string& key) const { return index_.contains(key); }

  /// The elements of a float32 or bfloat16 tensor, which must have this shape.
  Tensor<float> read(const std::string& key, const Shape& shape) const {
    require(contains(key), "has no tensor ", key);
    const nlohmann::json& entry = index_[key];
    const Shape found(entry.at("shape").get<std::vector<std::int64_t>>());
    const bool is_brain_float = entry.at("dtype") == "BF16";
    require((is_brain_float || entry.at("dtype") == "F32") && found == shape, "holds ", key, " as ",
            entry.at("dtype").dump(), " ", found, ", expected \"F32\" or \"BF16\" ", shape);
    const std::string_view data = std::string_view(file_).substr(data_start_);
    const std::size_t offset = entry.at("data_offsets").at(0);
    const std::size_t bytes = shape.size() * (is_brain_float ? 2 : 4);
    require(offset <= data.size() && bytes <= data.size() - offset, "is cut short in ", key);
    Tensor<float> tensor(shape);
    auto* const target = reinterpret_cast<char*>(tensor.data());
    const char* const source = data.data() + offset;
    if (!is_brain_float) std::memcpy(target, source, bytes);
    // A bfloat16 is the upper half of a float.
    for (std::size_t at = 0; is_brain_float && at < bytes; at += 2)
      std::memcpy(target + 2 * at + 2, source + at, 2);
    return tensor;
  }

 private:
  void require(bool condition, const auto&... parts) const {
    detail::require<FileError>(condition, name_, " ", parts...);
  }

  std::string name_;
  std::string file_;
  nlohmann::json index_;
  std::size_t data_start_ = 0;
};

/// Turns a convolution's [O, I, H, W] into weft's layout, and folds its batch normalisation into it.
inline LayerWeights folded_convolution(const Safetensors& file, const WeightRequest& layer) {
  constexpr float epsilon = 1e-5F;
  const std::int64_t outputs = layer.outputs();
  const std::int64_t inputs = layer.depthwise ? 1 : layer.shape.back();
  const std::int64_t taps = layer.shape.size(1, 3);
  const auto weights = file.read(layer.name + ".weight", {outputs, inputs, layer.shape[1], layer.shape[2]});
  const auto statistic = [&](const char* name) { return file.read(layer.normalization + name, {outputs}); };
  const auto gamma = statistic(".weight");
  const auto mean = statistic(".running_mean");
  const auto variance = statistic(".running_var");

  LayerWeights folded{Tensor<float>(layer.shape), statistic(".bias")};
  const float* weight = weights.data();
  for (std::int64_t output = 0; output < outputs; ++output) {
    const float scale = gamma(output) / std::sqrt(variance(output) + epsilon);
    folded.bias(output) -= mean(output) * scale;
    for (std::int64_t input = 0; input < inputs; ++input) {
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const auto at = layer.depthwise ? tap * outputs + output : (output * taps + tap) * inputs + input;
        folded.weights.data()[at] = *weight++ * scale;
      }
    }
  }
  return folded;
}

inline WeightSource trained_weights(const std::filesystem::path& path) {
  return [file = std::make_shared<const Safetensors>(path)](const WeightRequest& layer) -> LayerWeights {
    if (!layer.normalization.empty()) return folded_convolution(*file, layer);
    return {file->read(layer.name + ".weight", layer.shape),
            file->read(layer.name + ".bias", {layer.outputs()})};
  };
}

}  // namespace weft::networks

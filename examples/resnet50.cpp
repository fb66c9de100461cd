// Builds ResNet-50 through the graph API (see networks/resnet50.hpp), with trained weights, and classifies a
// photo. LABELS names ImageNet's classes after a first line for the background, as TensorFlow's list does.
//
//     hf download timm/resnet50.a1_in1k model.safetensors --local-dir weights
//     resnet50 weights PHOTO LABELS

#include "networks/resnet50.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <filesystem>

#include "networks/photo.hpp"
#include "networks/safetensors.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph/backends/cpu.hpp"

namespace {

/// Gives each colour the mean and the deviation that the network was trained with.
void standardize(const weft::TensorView<float>& image) {
  constexpr std::array mean{0.485F, 0.456F, 0.406F};
  constexpr std::array deviation{0.229F, 0.224F, 0.225F};
  for (std::size_t index = 0; index < image.size(); ++index)
    image.data()[index] = (image.data()[index] - mean[index % 3]) / deviation[index % 3];
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) {
    std::fputs("usage: resnet50 WEIGHTS_FOLDER PHOTO LABELS\n", stderr);
    return 2;
  }
  namespace networks = weft::networks;
  const auto file = std::filesystem::path(arguments[1]) / "model.safetensors";
  const weft::Cpu cpu({.threads = 2});
  const weft::Network network =
      weft::compile(networks::resnet50(networks::trained_weights(file)), {weft::backend(cpu)});

  weft::AnyTensor photo = networks::load_photo(arguments[2], network.inputs()[0].info, {.low = 0, .high = 1});
  standardize(photo.as<float>());
  weft::Execution execution(network);
  execution.bind_input("image", photo);
  execution.run();

  const weft::TensorView<const float> logits = execution.output<float>("logits");
  auto labels = networks::load_labels(arguments[3], 1 + logits.size());
  labels.erase(labels.begin());
  std::fputs(networks::format_top_classes(logits, labels).c_str(), stdout);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

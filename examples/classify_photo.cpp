// Classifies a photo with a .tflite model.
//
//     classify_photo MODEL PHOTO LABELS

#include <cstdio>
#include <exception>

#include "networks/photo.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/tflite.hpp"

int main(int count, char** arguments) try {
  if (count != 4) {
    std::fputs("usage: classify_photo MODEL PHOTO LABELS\n", stderr);
    return 2;
  }
  // `prebuilt` holds weft::load_tflite and weft::backend, compiled once for all the examples.
  const weft::Cpu cpu({.threads = 2});
  const weft::Network network = weft::compile(weft::load_tflite(arguments[1]), {weft::backend(cpu)});

  const weft::AnyTensor photo = weft::networks::load_photo(arguments[2], network.inputs().at(0).info);
  weft::Execution execution(network);
  execution.bind_input(0, photo);
  execution.run();

  const weft::AnyConstView scores = execution.output(0);
  const auto labels = weft::networks::load_labels(arguments[3], scores.size());
  std::fputs(weft::networks::format_top_classes(scores, labels).c_str(), stdout);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

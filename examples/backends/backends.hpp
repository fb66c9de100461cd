#pragma once

// `weft::backend` instantiates every kernel, which takes a while to compile. An application does well to
// call it in one translation unit, as this library does for the command, the tests and the benchmarks.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1 {
class Cpu;
class OpenCL;
}  // namespace weft::inline v1

namespace prebuilt {

std::shared_ptr<const weft::Backend> reference_backend();
std::shared_ptr<const weft::Backend> backend(const weft::Cpu& cpu);
std::shared_ptr<const weft::Backend> backend(const weft::OpenCL& gpu);

weft::Graph load_tflite(const std::filesystem::path& path);
weft::Graph load_tflite(std::span<const std::byte> bytes);

}  // namespace prebuilt

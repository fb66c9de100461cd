#include "weft/tflite.hpp"

#include "backends/backends.hpp"

weft::Graph prebuilt::load_tflite(const std::filesystem::path& path) { return weft::load_tflite(path); }

weft::Graph prebuilt::load_tflite(std::span<const std::byte> bytes) { return weft::load_tflite(bytes); }

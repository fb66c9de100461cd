#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "support/shared.hpp"
#include "weft/core/file.hpp"

namespace weft::test {

/// A record for each shared model, with its `name`, its `macs`, and a `tolerance` for each of its `outputs`.
inline nlohmann::json shared_models() {
  return nlohmann::json::parse(detail::read_file(shared_path("models/models.json")));
}

inline std::filesystem::path model_file(const std::string& model, const std::string& file = "model.tflite") {
  return shared_path("models") / model / file;
}

}  // namespace weft::test

#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "support/effort.hpp"
#include "support/shared.hpp"
#include "weft/core/file.hpp"

namespace weft::test {

/// A record for each shared model, with its `name`, its `macs`, and a `tolerance` for each of its `outputs`.
/// A brief run has only the small ones.
inline nlohmann::json shared_models() {
  constexpr std::int64_t most_macs_briefly = 3'000'000;
  nlohmann::json models;
  for (const auto& model : nlohmann::json::parse(detail::read_file(shared_path("models/models.json")))) {
    if (!briefly() || model["macs"] <= most_macs_briefly) models.push_back(model);
  }
  return models;
}

inline std::filesystem::path model_file(const std::string& model, const std::string& file = "model.tflite") {
  return shared_path("models") / model / file;
}

}  // namespace weft::test

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "weft/detail/profile/scanning.hpp"
#include "weft/profile/span.hpp"

// NNAPI's markers: an optional `[SW]` or `[SUB]`, a tag `[NN_<layer>_<phase>]`, and free text.

namespace weft::inline v1::detail::tracing {

/// In the order of `SpanLayer` and of `SpanPhase`.
inline constexpr std::array<std::string_view, 6> layer_codes{"LA", "LR", "LI", "LD", "LC", "LU"};
inline constexpr std::array<std::string_view, 13> phase_codes{"PI", "PP", "PC", "PE",  "PIO", "PTR", "PCO",
                                                              "PR", "PT", "PO", "PWU", "PBM", "PU"};

constexpr std::size_t index_of(SpanLayer layer) { return static_cast<std::size_t>(layer); }
constexpr std::size_t index_of(SpanPhase phase) { return static_cast<std::size_t>(phase); }

constexpr bool is_part_of_execution(SpanPhase phase) {
  return phase >= SpanPhase::io && phase <= SpanPhase::results;
}

/// Execution for each of its parts; any other phase is its own.
constexpr SpanPhase main_phase(SpanPhase phase) {
  return is_part_of_execution(phase) ? SpanPhase::execution : phase;
}

inline void append_marker(std::string& marker, SpanLayer layer, SpanPhase phase, std::string_view name) {
  marker.append("[NN_").append(layer_codes.at(index_of(layer))).append("_");
  marker.append(phase_codes.at(index_of(phase))).append("]").append(name);
}

/// What a span's name says about it.
struct Marker {
  enum class Kind : std::uint8_t {
    untagged,  ///< Someone else's span, or one tagged `LX`.
    misspelt,  ///< Starts like a tag, with a code that does not exist.
    tagged,
    hidl,  ///< Untagged, but one of HIDL's calls, whose name gives its layer and phase.
  };

  Kind kind = Kind::untagged;
  SpanLayer layer = SpanLayer::utility;
  SpanPhase phase = SpanPhase::unspecified;
  bool other = false;      ///< `LO`: has no row, like a utility, but may not be nested.
  bool switches = false;   ///< `[SW]`: ends the open span, and follows it as its sibling.
  bool subtracts = false;  ///< `[SUB]`: is taken off its parent.
  std::string_view text{};
};

inline Marker parse_marker(std::string_view name) {
  name = trimmed(name);
  Marker marker{.text = name};
  marker.switches = consume_prefix(name, "[SW]");
  marker.subtracts = consume_prefix(name, "[SUB]");
  if (!consume_prefix(name, "[NN_")) return marker;

  marker.kind = Marker::Kind::misspelt;
  const std::size_t underscore = name.find('_');
  const std::size_t bracket = name.find(']');
  if (bracket == std::string_view::npos || underscore > bracket) return marker;
  const std::string_view layer_code = name.substr(0, underscore);
  const std::string_view phase_code = name.substr(underscore + 1, bracket - underscore - 1);
  if (layer_code == "LX") return {.text = marker.text};
  marker.other = layer_code == "LO";
  const auto layer = std::find(layer_codes.begin(), layer_codes.end(), marker.other ? "LU" : layer_code);
  const auto phase = std::find(phase_codes.begin(), phase_codes.end(), phase_code);
  if (layer == layer_codes.end() || phase == phase_codes.end()) return marker;

  marker.kind = Marker::Kind::tagged;
  marker.layer = static_cast<SpanLayer>(layer - layer_codes.begin());
  marker.phase = static_cast<SpanPhase>(phase - phase_codes.begin());
  marker.text = name.substr(bracket + 1);
  return marker;
}

}  // namespace weft::inline v1::detail::tracing

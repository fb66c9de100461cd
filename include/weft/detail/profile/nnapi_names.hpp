#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "weft/detail/profile/marker.hpp"

// The names of NNAPI's and HIDL's own spans, by which Android's parser accounts for some of the time.

namespace weft::inline v1::detail::tracing {

inline bool is_android_name(const Marker& marker) {
  return marker.text.starts_with("ANeuralNetworks") || marker.text.starts_with("HIDL::");
}

/// A process that serves this interface is a driver.
inline bool is_device_server(const Marker& marker) {
  return marker.text.starts_with("HIDL::IDevice") && mentions(marker.text, "::server");
}

/// Gives HIDL's calls a layer and a phase, and counts freeing an execution as part of it.
inline void apply_android_names(Marker& marker) {
  const auto says = [&](std::string_view part) { return mentions(marker.text, part); };
  if (marker.kind == Marker::Kind::tagged) {
    const bool frees = says("ANeuralNetworksExecution_free") || says("ANeuralNetworksEvent_free");
    if (frees && marker.phase == SpanPhase::termination) marker.phase = SpanPhase::execution;
    return;
  }
  if (!marker.text.starts_with("HIDL::") || says("notify")) return;
  if (!says("::server") && !says("::client") && !says("::passthrough")) return;
  marker.kind = Marker::Kind::hidl;
  marker.layer = says("::server") ? SpanLayer::driver : SpanLayer::ipc;
  if (says("IAllocator")) {
    marker.phase = SpanPhase::unspecified;
  } else if (says("prepareModel") || says("getSupportedOperations")) {
    marker.phase = SpanPhase::compilation;
  } else {
    marker.phase = says("execute") ? SpanPhase::execution : SpanPhase::initialization;
  }
}

/// The part that a function plays in an execution, which is asynchronous and so is not one span.
enum class ExecutionRole : std::uint8_t { none, creates, sets_up, starts, waits, driver_starts, driver_ends };

inline ExecutionRole execution_role(std::string_view name) {
  constexpr std::array<std::string_view, 7> set_up{"Execution_free",
                                                   "Execution_setInput",
                                                   "Execution_setOutput",
                                                   "Execution_setInputFromMemory",
                                                   "Execution_setOutputFromMemory",
                                                   "Event_create",
                                                   "Event_free"};
  if (name == "HIDL::IPreparedModel::execute::server") return ExecutionRole::driver_starts;
  if (name == "HIDL::IExecutionCallback::notify::client") return ExecutionRole::driver_ends;
  if (!consume_prefix(name, "ANeuralNetworks")) return ExecutionRole::none;
  if (name == "Execution_create") return ExecutionRole::creates;
  if (name == "Execution_startCompute") return ExecutionRole::starts;
  if (name == "Event_wait") return ExecutionRole::waits;
  const bool sets_up = std::find(set_up.begin(), set_up.end(), name) != set_up.end();
  return sets_up ? ExecutionRole::sets_up : ExecutionRole::none;
}

}  // namespace weft::inline v1::detail::tracing

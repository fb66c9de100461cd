#pragma once

#include <cstddef>

#include "weft/detail/operator/relay.hpp"

namespace weft::inline v1::detail {

/// How a plan runs one step's kernel: by itself, or as one side of a relay.
struct Turn {
  LayerKernel* kernel = nullptr;
  Relay* relay = nullptr;
  bool leads = false;
  /// A follower runs beside its leader, so its scratch comes after the leader's.
  std::size_t scratch_offset = 0;

  void run() const {
    if (relay == nullptr) return kernel->run();
    if (!leads) return relay->catch_up();
    relay->restart();
    kernel->run_ahead_of(*relay);
  }

  /// Whether the last run did this step's work in the turn before.
  bool was_relayed() const { return relay != nullptr && !leads && relay->has_run_ahead(); }
};

}  // namespace weft::inline v1::detail

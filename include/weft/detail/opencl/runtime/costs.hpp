#pragma once

namespace weft::inline v1::detail {

/// Nanoseconds for each thing that one compute unit does in one method of the GEMM.
struct MethodCosts {
  double product;      ///< A warp multiplies one chunk by one quad.
  double row_load;     ///< A warp loads a chunk for each of its rows, if no two items share one.
  double traffic;      ///< A group fetches 16 bytes.
  double result;       ///< A warp finishes and stores one quad.
  double partial_sum;  ///< A warp passes one quad through local memory.
  double warp;         ///< A warp starts.
  double latency;      ///< A group waits for a round of loads.
  double dependency;   ///< The part of a product that other warps cannot hide.
  double slice;        ///< An item adds one partial sum.
  double wave;         ///< The groups that fit a unit at once start and end.
};

/// What the estimates for a device with fast local memory are made of, in nanoseconds. An estimate is a sum
/// of these, each times a count.
struct DeviceCosts {
  MethodCosts direct;
  MethodCosts tiled;
  MethodCosts tensor_cores;
  MethodCosts pipelined;
  double kernel;             ///< The device starts and ends any kernel.
  double winograd_element;   ///< A unit transforms one element.
  double depthwise_product;  ///< A unit multiplies one quad by one tap, in a kernel for that.
  double fused_product;      ///< The same in a prologue.
  double fused_latency;      ///< An item waits for one tap in a prologue.
  double expansion_product;  ///< A warp multiplies one word of four pixels by one quad, to expand them.
  double expansion_step;     ///< An item waits for a quad of inputs to expand.
  double expansion_item;     ///< An item starts and finishes four expanded pixels.
  // The device's clock sees neither of these, so they are set and not fitted.
  double launch;           ///< The host enqueues a kernel.
  double another_program;  ///< What a variant must save to be worth a fraction of a second of building.
};

/// bench/fit_costs.py rewrites this from a tuning run. These are an NVIDIA H100's.
inline constexpr DeviceCosts fitted_costs{.direct = {.product = 2.56,
                                                     .row_load = 5.06,
                                                     .traffic = 0.156,
                                                     .result = 14.3,
                                                     .partial_sum = 2.9,
                                                     .warp = 5.09,
                                                     .latency = 307,
                                                     .dependency = 0,
                                                     .slice = 36.3,
                                                     .wave = 17.1},
                                          .tiled = {.product = 1.93,
                                                    .row_load = 4.92,
                                                    .traffic = 0.145,
                                                    .result = 13.6,
                                                    .partial_sum = 0,
                                                    .warp = 9.6,
                                                    .latency = 130,
                                                    .dependency = 3.95,
                                                    .slice = 0,
                                                    .wave = 0},
                                          .tensor_cores = {.product = 1.89,
                                                           .row_load = 3.35,
                                                           .traffic = 0.153,
                                                           .result = 9.66,
                                                           .partial_sum = 6.52,
                                                           .warp = 11.7,
                                                           .latency = 518,
                                                           .dependency = 0,
                                                           .slice = 12,
                                                           .wave = 0},
                                          .pipelined = {.product = 2.91,
                                                        .row_load = 2.32,
                                                        .traffic = 0,
                                                        .result = 13.9,
                                                        .partial_sum = 0,
                                                        .warp = 30.7,
                                                        .latency = 559,
                                                        .dependency = 0,
                                                        .slice = 0,
                                                        .wave = 0},
                                          .kernel = 2850,
                                          .winograd_element = 0.191,
                                          .depthwise_product = 0.0863,
                                          .fused_product = 0.243,
                                          .fused_latency = 17.8,
                                          .expansion_product = 3.62,
                                          .expansion_step = 0,
                                          .expansion_item = 756,
                                          .launch = 4000,
                                          .another_program = 2500};

}  // namespace weft::inline v1::detail

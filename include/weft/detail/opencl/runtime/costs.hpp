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
inline constexpr DeviceCosts fitted_costs{.direct = {.product = 2.37,
                                                     .row_load = 5.04,
                                                     .traffic = 0.0793,
                                                     .result = 4.45,
                                                     .partial_sum = 0,
                                                     .warp = 10.5,
                                                     .latency = 193,
                                                     .dependency = 30.3,
                                                     .slice = 19.2,
                                                     .wave = 269},
                                          .tiled = {.product = 1.4,
                                                    .row_load = 5.17,
                                                    .traffic = 0.268,
                                                    .result = 5.74,
                                                    .partial_sum = 0,
                                                    .warp = 7.8,
                                                    .latency = 177,
                                                    .dependency = 5.82,
                                                    .slice = 0,
                                                    .wave = 0},
                                          .tensor_cores = {.product = 2.68,
                                                           .row_load = 2.24,
                                                           .traffic = 0.118,
                                                           .result = 10.4,
                                                           .partial_sum = 6.16,
                                                           .warp = 4.01,
                                                           .latency = 820,
                                                           .dependency = 0,
                                                           .slice = 3.67,
                                                           .wave = 33.1},
                                          .pipelined = {.product = 1.04,
                                                        .row_load = 2.68,
                                                        .traffic = 0.254,
                                                        .result = 14.8,
                                                        .partial_sum = 0,
                                                        .warp = 38.4,
                                                        .latency = 417,
                                                        .dependency = 3.83,
                                                        .slice = 0,
                                                        .wave = 177},
                                          .kernel = 3050,
                                          .winograd_element = 0.294,
                                          .depthwise_product = 0.123,
                                          .fused_product = 0.224,
                                          .fused_latency = 6.15,
                                          .expansion_product = 2.96,
                                          .expansion_step = 32.4,
                                          .expansion_item = 1100,
                                          .launch = 4000,
                                          .another_program = 2500};

}  // namespace weft::inline v1::detail

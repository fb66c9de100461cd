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

/// bench/fit_costs.py rewrites this from a tuning run. These are an NVIDIA H200's.
inline constexpr DeviceCosts fitted_costs{.direct = {.product = 1.6,
                                                     .row_load = 6.7,
                                                     .traffic = 0.028,
                                                     .result = 7,
                                                     .partial_sum = 4.6,
                                                     .warp = 19,
                                                     .latency = 460,
                                                     .dependency = 0,
                                                     .slice = 30,
                                                     .wave = 0},
                                          .tiled = {.product = 1.8,
                                                    .row_load = 9.4,
                                                    .traffic = 0.11,
                                                    .result = 11,
                                                    .partial_sum = 0,
                                                    .warp = 9,
                                                    .latency = 170,
                                                    .dependency = 2.5,
                                                    .slice = 0,
                                                    .wave = 0},
                                          .tensor_cores = {.product = 2.8,
                                                           .row_load = 1.3,
                                                           .traffic = 0.11,
                                                           .result = 21,
                                                           .partial_sum = 0,
                                                           .warp = 43,
                                                           .latency = 740,
                                                           .dependency = 0,
                                                           .slice = 53,
                                                           .wave = 0},
                                          .pipelined = {.product = 1.2,
                                                        .row_load = 0,
                                                        .traffic = 0.11,
                                                        .result = 21,
                                                        .partial_sum = 0,
                                                        .warp = 43,
                                                        .latency = 600,
                                                        .dependency = 0,
                                                        .slice = 0,
                                                        .wave = 500},
                                          .kernel = 2000,
                                          .winograd_element = 0.15,
                                          .depthwise_product = 0.14,
                                          .fused_product = 0.25,
                                          .fused_latency = 40,
                                          .expansion_product = 2,
                                          .expansion_step = 60,
                                          .expansion_item = 200,
                                          .launch = 4000,
                                          .another_program = 2500};

}  // namespace weft::inline v1::detail

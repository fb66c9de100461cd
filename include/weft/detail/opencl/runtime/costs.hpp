#pragma once

namespace weft::inline v1::detail {

/// Nanoseconds for each thing that one compute unit does in one method of the GEMM.
struct MethodCosts {
  double product;      ///< A warp multiplies one chunk by one quad.
  double row_load;     ///< A warp loads a chunk for each of its rows, if no two items share one.
  double weight_load;  ///< A warp loads the weights of one quad for one chunk.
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
inline constexpr DeviceCosts fitted_costs{.direct = {.product = 0,
                                                     .row_load = 2.88,
                                                     .weight_load = 21.1,
                                                     .traffic = 0.0465,
                                                     .result = 9.85,
                                                     .partial_sum = 2.16,
                                                     .warp = 0,
                                                     .latency = 56,
                                                     .dependency = 57.2,
                                                     .slice = 23.5,
                                                     .wave = 218},
                                          .tiled = {.product = 1.76,
                                                    .row_load = 11.3,
                                                    .weight_load = 2.66,
                                                    .traffic = 0.126,
                                                    .result = 9.6,
                                                    .partial_sum = 0,
                                                    .warp = 2.98,
                                                    .latency = 167,
                                                    .dependency = 7.02,
                                                    .slice = 0,
                                                    .wave = 0},
                                          .tensor_cores = {.product = 1.6,
                                                           .row_load = 7,
                                                           .weight_load = 5.37,
                                                           .traffic = 0.0709,
                                                           .result = 10.6,
                                                           .partial_sum = 5.62,
                                                           .warp = 0,
                                                           .latency = 802,
                                                           .dependency = 0,
                                                           .slice = 13.6,
                                                           .wave = 0},
                                          .pipelined = {.product = 1.02,
                                                        .row_load = 2.95,
                                                        .weight_load = 4.54,
                                                        .traffic = 0.156,
                                                        .result = 14.8,
                                                        .partial_sum = 0,
                                                        .warp = 29.2,
                                                        .latency = 345,
                                                        .dependency = 6,
                                                        .slice = 0,
                                                        .wave = 235},
                                          .kernel = 3040,
                                          .winograd_element = 0.294,
                                          .depthwise_product = 0.117,
                                          .fused_product = 0.217,
                                          .fused_latency = 13.4,
                                          .expansion_product = 2.97,
                                          .expansion_step = 31.8,
                                          .expansion_item = 1110,
                                          .launch = 4500,
                                          .another_program = 2500};

}  // namespace weft::inline v1::detail

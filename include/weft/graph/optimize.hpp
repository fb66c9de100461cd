#pragma once

#include "weft/graph/passes/cancel_conversions.hpp"
#include "weft/graph/passes/cancel_permutes.hpp"
#include "weft/graph/passes/chain_maps.hpp"
#include "weft/graph/passes/convert_to_fp16.hpp"
#include "weft/graph/passes/dilate_convolutions.hpp"
#include "weft/graph/passes/drop_dead_layers.hpp"
#include "weft/graph/passes/fold_batch_normalization.hpp"
#include "weft/graph/passes/fold_constants.hpp"
#include "weft/graph/passes/fold_padding.hpp"
#include "weft/graph/passes/fuse_activations.hpp"
#include "weft/graph/passes/fuse_bottlenecks.hpp"
#include "weft/graph/passes/fuse_residual_adds.hpp"
#include "weft/graph/passes/use_half_weights.hpp"

namespace weft::inline v1::detail {

/// Runs each pass once, after those that uncover its patterns. The passes that share memory depend on shapes,
/// and belong to `plan_memory`.
inline void optimize(Graph& graph, const Backends& backends, const CompileOptions& options) {
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "optimise");
  Rewriter rewriter(graph, backends, options);
  if (options.optimize) {
    drop_dead_layers(rewriter);
    rewriter.apply({use_half_weights});
  }
  fold_constants(rewriter);
  if (options.optimize) {
    rewriter.apply({cancel_conversions, cancel_permutes, dilate_convolution, fold_padding,
                    fold_batch_normalization, fuse_activation});
  }
  if (options.fp16) {
    convert_to_fp16(rewriter);
    rewriter.apply({cancel_conversions});
    fold_constants(rewriter);
  }
  if (options.optimize) {
    rewriter.apply({fuse_bottleneck, fuse_residual_add});
    rewriter.apply({chain_maps});
  }
}

}  // namespace weft::inline v1::detail

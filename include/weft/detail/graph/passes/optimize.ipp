#pragma once

#include "weft/detail/graph/passes/absorb_affine_maps.hpp"
#include "weft/detail/graph/passes/absorb_padding.hpp"
#include "weft/detail/graph/passes/absorb_softmax_scale.hpp"
#include "weft/detail/graph/passes/absorb_transposes.hpp"
#include "weft/detail/graph/passes/cancel_conversions.hpp"
#include "weft/detail/graph/passes/chain_maps.hpp"
#include "weft/detail/graph/passes/choose_layouts.hpp"
#include "weft/detail/graph/passes/convert_to_fp16.hpp"
#include "weft/detail/graph/passes/dilate_convolutions.hpp"
#include "weft/detail/graph/passes/drop_dead_layers.hpp"
#include "weft/detail/graph/passes/fuse_activations.hpp"
#include "weft/detail/graph/passes/fuse_bottlenecks.hpp"
#include "weft/detail/graph/passes/fuse_quantization.hpp"
#include "weft/detail/graph/passes/fuse_residual_adds.hpp"
#include "weft/detail/graph/passes/merge_identical_layers.hpp"
#include "weft/detail/graph/passes/optimize.hpp"
#include "weft/detail/graph/passes/pack_constant_products.hpp"
#include "weft/detail/graph/passes/precompute_constants.hpp"
#include "weft/detail/graph/passes/recognize_activations.hpp"
#include "weft/detail/graph/passes/speed_up_hybrids.hpp"
#include "weft/detail/graph/passes/transformer/fuse_attention.hpp"
#include "weft/detail/graph/passes/transformer/fuse_normalization.hpp"
#include "weft/detail/graph/passes/transformer/fuse_rotary_embedding.hpp"
#include "weft/detail/graph/passes/use_half_weights.hpp"

namespace weft::inline v1::detail {

WEFT_BODY bool optimize(Graph& graph, const Backends& backends, const CompileOptions& options,
                        WeightBudget& budget) {
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "optimise");
  Rewriter rewriter(graph, backends, options, budget);
  if (options.optimize) {
    drop_dead_layers(rewriter);
    rewriter.apply({use_half_weights});
    find_integer_operators(rewriter);
  }
  precompute_constants(rewriter);
  if (options.optimize) {
    merge_identical_layers(rewriter);
    rewriter.apply({fuse_normalization, fuse_rotary_embedding, fuse_attention});
    rewriter.apply({cancel_conversions, pack_constant_product, recognize_activation});
    choose_layouts(rewriter);
    precompute_constants(rewriter);
    rewriter.apply({cancel_conversions, dilate_convolution, absorb_padding, absorb_affine_inputs,
                    absorb_affine_output, absorb_softmax_scale, absorb_transpose, fuse_activation});
  }
  if (options.dynamic_quantization) rewriter.apply({quantize_dynamically});
  if (options.optimize) rewriter.apply({keep_weights_narrow});
  if (options.fp16) {
    convert_to_fp16(rewriter);
    rewriter.apply({cancel_conversions});
    precompute_constants(rewriter);
  }
  if (options.optimize) {
    rewriter.apply({fuse_bottleneck, fuse_residual_add});
    rewriter.apply({chain_maps<MixedChainParams>, chain_maps<MapChainParams>});
  }
  // What is planned, and what is free, may have changed downstream of a rewrite.
  const std::vector<LayerId> operations = graph.layers(LayerKind::operation);
  const auto has_facts = [&](LayerId id) {
    return graph.layer(id).facts.is_free || graph.layer(id).facts.is_planned();
  };
  if (std::any_of(operations.begin(), operations.end(), has_facts)) graph.validate();
  return rewriter.has_dropped_demands();
}

}  // namespace weft::inline v1::detail

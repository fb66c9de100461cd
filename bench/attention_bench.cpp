// The operators of a transformer. A causal attention counts all of its scores, so it may pass 100% of the
// peak.

#include "weft/cpu/attention.hpp"

#include "support/operators.hpp"
#include "weft/cpu/batch_matmul.hpp"
#include "weft/cpu/layer_normalization.hpp"
#include "weft/cpu/rms_normalization.hpp"
#include "weft/cpu/rotary_embedding.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

const Suite suite([] {
  for (const DataType type : {DataType::float32, DataType::float16}) {
    const auto of = [&](std::initializer_list<Shape> shapes) {
      Problem problem{.on_reference = false};
      for (const Shape& shape : shapes) problem.inputs.push_back({info(type, shape)});
      return problem;
    };
    const auto self = [&](const Shape& shape) { return of({shape, shape, shape}); };
    add("4096_steps_2x64", AttentionParams{}, self({1, 2, 4096, 64}));
    add("4096_steps_2x64_causal", AttentionParams{.causal = true}, self({1, 2, 4096, 64}));
    add("1500_steps_6x64_steps_first", AttentionParams{.heads = 6}, self({1, 1500, 384}));
    add("16_steps_12x32", AttentionParams{.heads = 12}, self({1, 16, 384}));
    add("4x128_steps_12x32_padded", AttentionParams{.heads = 12},
        of({{4, 128, 384}, {4, 128, 384}, {4, 128, 384}, {4, 1, 1, 128}}));
    add("1_query_1500_keys_6x64", AttentionParams{.heads = 6},
        of({{1, 1, 384}, {1, 6, 1500, 64}, {1, 6, 1500, 64}}));
    add("1_query_256_keys_9x64_grouped", AttentionParams{.heads = 9, .key_heads = 3},
        of({{1, 1, 576}, {1, 256, 192}, {1, 256, 192}}));

    add("scores_12x128x32x128", BatchMatMulParams{.transpose_right = true},
        of({{12, 128, 32}, {12, 128, 32}}));
    add("values_12x128x128x32", BatchMatMulParams{}, of({{12, 128, 128}, {12, 128, 32}}));
    add("scores_96x16x32x16", BatchMatMulParams{.transpose_right = true}, of({{96, 16, 32}, {96, 16, 32}}));
    add("scores_6x1x64x1500", BatchMatMulParams{.transpose_right = true}, of({{6, 1, 64}, {6, 1500, 64}}));
    add("values_6x1x1500x64", BatchMatMulParams{}, of({{6, 1, 1500}, {6, 1500, 64}}));
    add("square_2x512", BatchMatMulParams{}, of({{2, 512, 512}, {2, 512, 512}}));

    add("128_steps_9x64", RotaryEmbeddingParams{.heads = 9}, of({{1, 128, 576}, {128, 32}, {128, 32}}));
    Problem rows = of({{512, 384}});
    rows.weights = {operand<float>({384}), operand<float>({384})};
    add("512x384", LayerNormalizationParams{}, rows);
    add("512x384", RmsNormalizationParams{}, rows);
  }
});

}  // namespace
}  // namespace weft::bench

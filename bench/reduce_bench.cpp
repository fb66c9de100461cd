// The reduce, normalise, window and resize families.

#include "weft/cpu/reduce.hpp"

#include "support/operators.hpp"
#include "weft/cpu/arg_min_max.hpp"
#include "weft/cpu/instance_normalization.hpp"
#include "weft/cpu/l2_normalization.hpp"
#include "weft/cpu/log_softmax.hpp"
#include "weft/cpu/mean.hpp"
#include "weft/cpu/normalization.hpp"
#include "weft/cpu/pooling2d.hpp"
#include "weft/cpu/pooling3d.hpp"
#include "weft/cpu/resize.hpp"
#include "weft/cpu/softmax.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

const Suite suite([] {
  for (const DataType type : {DataType::float32, DataType::int8}) {
    const auto of = [&](const Shape& shape) { return Problem{.inputs = {{info(type, shape)}}}; };
    add("sum_1M", ReduceParams{ReduceKind::sum, {0}}, of({1 << 20}));
    add("max_rows_1024x1024", ReduceParams{ReduceKind::max, {1}}, of({1024, 1024}));
    add("pixels_7x7x1280", MeanParams{{1, 2}}, of({1, 7, 7, 1280}));
    add("classes_257x257x21", ArgMinMaxParams{}, of({1, 257, 257, 21}));

    add("1001", SoftmaxParams{}, of({1, 1001}));
    add("1024x1024", SoftmaxParams{}, of({1024, 1024}));
    add("1024x1024", LogSoftmaxParams{}, of({1024, 1024}));
    add("2048x512", L2NormalizationParams{}, of({2048, 512}));
    add("128x128x64", InstanceNormalizationParams{}, of({1, 128, 128, 64}));
    add("5_of_55x55x96", NormalizationParams{.size = 5, .beta = 0.75F}, of({1, 55, 55, 96}));

    add("max_3x3_112x112x64", Pooling2dParams{PoolingKind::max, {3, 3}, {2, 2}, Padding::same},
        of({1, 112, 112, 64}));
    add("average_2x2_56x56x128", Pooling2dParams{PoolingKind::average, {2, 2}, {2, 2}}, of({1, 56, 56, 128}));
    add("max_2x2x2_16x32x32x64", Pooling3dParams{PoolingKind::max, {2, 2, 2}, {2, 2, 2}},
        of({1, 16, 32, 32, 64}));

    add("bilinear_33_to_257x21", ResizeParams{ResizeKind::bilinear, {257, 257}, true}, of({1, 33, 33, 21}));
    add("nearest_64_to_128x64", ResizeParams{ResizeKind::nearest, {128, 128}}, of({1, 64, 64, 64}));
  }
});

}  // namespace
}  // namespace weft::bench

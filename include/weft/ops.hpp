#pragma once

// Every operator's parameters and functor, and the `Reference` backend.

#include "weft/ops/abs.hpp"
#include "weft/ops/activation.hpp"
#include "weft/ops/add.hpp"
#include "weft/ops/arg_min_max.hpp"
#include "weft/ops/attention.hpp"
#include "weft/ops/batch_matmul.hpp"
#include "weft/ops/batch_normalization.hpp"
#include "weft/ops/batch_to_space_nd.hpp"
#include "weft/ops/bitwise.hpp"
#include "weft/ops/cast.hpp"
#include "weft/ops/channel_shuffle.hpp"
#include "weft/ops/comparison.hpp"
#include "weft/ops/concat.hpp"
#include "weft/ops/constant.hpp"
#include "weft/ops/conv2d.hpp"
#include "weft/ops/conv3d.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"
#include "weft/ops/cos.hpp"
#include "weft/ops/cum_sum.hpp"
#include "weft/ops/depth_to_space.hpp"
#include "weft/ops/depthwise_conv2d.hpp"
#include "weft/ops/dequantize.hpp"
#include "weft/ops/div.hpp"
#include "weft/ops/dynamic_conv2d.hpp"
#include "weft/ops/dynamic_fully_connected.hpp"
#include "weft/ops/erf.hpp"
#include "weft/ops/exp.hpp"
#include "weft/ops/fill.hpp"
#include "weft/ops/floor.hpp"
#include "weft/ops/floor_div.hpp"
#include "weft/ops/fully_connected.hpp"
#include "weft/ops/gather.hpp"
#include "weft/ops/gather_nd.hpp"
#include "weft/ops/gru.hpp"
#include "weft/ops/image_to_tensor.hpp"
#include "weft/ops/instance_normalization.hpp"
#include "weft/ops/l2_normalization.hpp"
#include "weft/ops/layer_normalization.hpp"
#include "weft/ops/log.hpp"
#include "weft/ops/log_softmax.hpp"
#include "weft/ops/logical_and.hpp"
#include "weft/ops/logical_not.hpp"
#include "weft/ops/logical_or.hpp"
#include "weft/ops/lstm.hpp"
#include "weft/ops/math_function.hpp"
#include "weft/ops/maximum.hpp"
#include "weft/ops/mean.hpp"
#include "weft/ops/mfcc.hpp"
#include "weft/ops/minimum.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/neg.hpp"
#include "weft/ops/non_max_suppression.hpp"
#include "weft/ops/non_zero.hpp"
#include "weft/ops/normalization.hpp"
#include "weft/ops/pad.hpp"
#include "weft/ops/permute.hpp"
#include "weft/ops/pooling2d.hpp"
#include "weft/ops/pooling3d.hpp"
#include "weft/ops/pow.hpp"
#include "weft/ops/prelu.hpp"
#include "weft/ops/qlstm.hpp"
#include "weft/ops/quantize.hpp"
#include "weft/ops/quantize_weights.hpp"
#include "weft/ops/quantized_lstm.hpp"
#include "weft/ops/rank.hpp"
#include "weft/ops/reduce.hpp"
#include "weft/ops/reference.hpp"
#include "weft/ops/remainder.hpp"
#include "weft/ops/reshape.hpp"
#include "weft/ops/resize.hpp"
#include "weft/ops/rfft2d.hpp"
#include "weft/ops/rms_normalization.hpp"
#include "weft/ops/rotary_embedding.hpp"
#include "weft/ops/round.hpp"
#include "weft/ops/rsqrt.hpp"
#include "weft/ops/scatter_nd.hpp"
#include "weft/ops/select.hpp"
#include "weft/ops/sign.hpp"
#include "weft/ops/sin.hpp"
#include "weft/ops/slice.hpp"
#include "weft/ops/softmax.hpp"
#include "weft/ops/space_to_batch_nd.hpp"
#include "weft/ops/space_to_depth.hpp"
#include "weft/ops/spectrogram.hpp"
#include "weft/ops/splitter.hpp"
#include "weft/ops/sqrt.hpp"
#include "weft/ops/squared_difference.hpp"
#include "weft/ops/stack.hpp"
#include "weft/ops/strided_slice.hpp"
#include "weft/ops/sub.hpp"
#include "weft/ops/tile.hpp"
#include "weft/ops/top_k.hpp"
#include "weft/ops/transpose.hpp"
#include "weft/ops/transpose_conv2d.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"
#include "weft/ops/update_slice.hpp"

namespace weft::inline v1::detail {

// The operators by kernel family. Each list is one unit of weft::compiled for each backend.
using MapOperators =
    TypeList<AbsParams, ActivationParams, AddParams, BatchNormalizationParams, CastParams, ComparisonParams,
             ConvertFp16ToFp32Params, ConvertFp32ToFp16Params, CosParams, DequantizeParams, DivParams,
             ErfParams, ExpParams, FillParams, FloorParams, FloorDivParams, LogParams, LogicalAndParams,
             LogicalNotParams, LogicalOrParams, MaximumParams, MinimumParams, MulParams, NegParams, PowParams,
             PreluParams, QuantizeParams, RoundParams, RsqrtParams, SelectParams, SignParams, SinParams,
             SqrtParams, SquaredDifferenceParams, SubParams>;
/// Maps that models seldom use. They join no chain, whose code would grow for all.
using RareMapOperators = TypeList<BitwiseParams, MathFunctionParams, RemainderParams>;
using CopyOperators = TypeList<BatchToSpaceNdParams, ChannelShuffleParams, ConcatParams, ConstantParams,
                               DepthToSpaceParams, PadParams, PermuteParams, RankParams, ReshapeParams,
                               SliceParams, SpaceToBatchNdParams, SpaceToDepthParams, SplitterParams,
                               StackParams, StridedSliceParams, TileParams, TransposeParams>;
using GatherOperators = TypeList<GatherParams, GatherNdParams>;
using ReduceOperators = TypeList<ArgMinMaxParams, MeanParams, ReduceParams>;
using NormalizeOperators =
    TypeList<InstanceNormalizationParams, L2NormalizationParams, LayerNormalizationParams, LogSoftmaxParams,
             NormalizationParams, RmsNormalizationParams, SoftmaxParams>;
using WindowOperators = TypeList<Pooling2dParams, Pooling3dParams>;
using ResizeOperators = TypeList<ResizeParams>;
using ImageOperators = TypeList<ImageToTensorParams>;
using GemmOperators =
    TypeList<BatchMatMulParams, Conv2dParams, Conv3dParams, FullyConnectedParams, TransposeConv2dParams>;
using AttentionOperators = TypeList<AttentionParams, RotaryEmbeddingParams>;
using DynamicOperators = TypeList<DynamicConv2dParams, DynamicFullyConnectedParams>;
using DepthwiseOperators = TypeList<DepthwiseConv2dParams>;
using RecurrentOperators =
    TypeList<LstmParams, QLstmParams, QuantizedLstmParams, UnidirectionalSequenceLstmParams>;
/// The searches, scatters, scans and spectra, and the GRU, which are `host_only`.
using HostOperators =
    TypeList<CumSumParams, GruParams, MfccParams, NonMaxSuppressionParams, NonZeroParams, Rfft2dParams,
             ScatterNdParams, SpectrogramParams, TopKParams, UpdateSliceParams>;

/// The operators that a full backend registers and that the documentation lists.
using AllOperators =
    Joined<MapOperators, RareMapOperators, CopyOperators, GatherOperators, ReduceOperators,
           NormalizeOperators, WindowOperators, ResizeOperators, ImageOperators, GemmOperators,
           DynamicOperators, AttentionOperators, DepthwiseOperators, RecurrentOperators, HostOperators>;

}  // namespace weft::inline v1::detail

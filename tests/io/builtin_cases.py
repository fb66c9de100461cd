"""Small models that between them use every builtin operator that the importer knows, and its options.

Run as a script, this writes them into the folder that it is given.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from model_builder import (
    BOOL,
    F16,
    F32,
    I32,
    I64,
    Model,
    Tensor,
    Type,
    constant,
    data,
    given,
    op,
    options,
    several,
    sparse,
    weights,
)

I8, I8_OTHER = Type(np.int8, (0.03,), -5), Type(np.int8, (0.05,), 9)
U8, U8_OTHER = Type(np.uint8, (0.03,), 120), Type(np.uint8, (0.05,), 135)
I16, I16_OTHER = Type(np.int16, (1e-4,)), Type(np.int16, (3e-4,))
W8 = Type(np.int8, (0.002,))
PROBABILITY = Type(np.int8, (1 / 256,), -128)
UNIT = Type(np.int8, (1 / 128,))
QUANTIZED = {"i8": (I8, I8_OTHER), "u8": (U8, U8_OTHER), "i16": (I16, I16_OTHER)}

SAME, VALID = 0, 1
RELU, RELU1, RELU6 = 1, 2, 3
IMAGE = (2, 7, 9, 5)


@dataclass
class Case:
    """`oracle` is an equivalent model for LiteRT, where it lacks this one or computes it coarsely."""

    name: str
    outputs: Tensor | list[Tensor]
    oracle: Tensor | None = None

    def model(self) -> Model:
        return Model(self.outputs) if isinstance(self.outputs, Tensor) else Model(*self.outputs)


def in_float(result: Tensor) -> Tensor:
    """The same operator on dequantised inputs, with its result quantised: the definition of the original."""
    assert result.producer

    def real(tensor: Tensor | None) -> Tensor | None:
        if tensor and tensor.type.scales and tensor.type.dtype is np.int32:  # LiteRT's DEQUANTIZE lacks it
            return op("MUL", op("CAST", tensor, out=F32), constant(tensor.type.scales, F32))
        return op("DEQUANTIZE", tensor, out=F32) if tensor and tensor.type.scales else tensor

    operator = result.producer
    exact = op(operator.name, *map(real, operator.inputs), out=F32, using=operator.options)
    return op("QUANTIZE", exact, out=result.type) if result.type.scales else exact


def against_float(name: str, result: Tensor) -> Case:
    return Case(name, result, in_float(result))


def unary_cases() -> Iterator[Case]:
    signed = (
        "ABS NEG EXP SIN FLOOR CEIL SQUARE RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LOGISTIC TANH ELU HARD_SWISH"
    )
    for name in signed.split():
        yield Case(name, op(name, data(IMAGE, span=(-8, 8))))
    for name in ("LOG", "SQRT", "RSQRT"):
        yield Case(name, op(name, data(IMAGE, span=(0.01, 9))))
        positive = data(IMAGE, I8, span=(0, 127))
        yield against_float(f"{name} i8", op(name, positive, out=I8_OTHER))
    for name in ("ABS", "NEG", "EXP", "SIN", "RELU", "RELU6", "ELU", "HARD_SWISH", "GELU"):
        yield against_float(f"{name} i8", op(name, data(IMAGE, I8), out=I8_OTHER))
    for name in ("LOGISTIC", "TANH"):
        yield against_float(f"{name} i16", op(name, data(IMAGE, I16), out=I16.scaled(2**-15)))
    for name in ("ABS", "NEG", "EXP", "LOG", "SQRT", "FLOOR", "LOGISTIC", "TANH"):
        yield Case(f"{name} not finite", op(name, given([np.inf, -np.inf, np.nan, 1])))
    yield Case("LOGISTIC i8", op("LOGISTIC", data(IMAGE, I8), out=PROBABILITY))
    yield Case("TANH i8", op("TANH", data(IMAGE, I8), out=UNIT))
    yield Case("LOGICAL_NOT", op("LOGICAL_NOT", data(IMAGE, BOOL)))
    for approximate in (False, True):
        yield Case(
            f"GELU {approximate=}", op("GELU", data(IMAGE), using=options("Gelu", approximate=approximate))
        )
    leaky = options("LeakyRelu", alpha=0.2)
    yield Case("LEAKY_RELU", op("LEAKY_RELU", data(IMAGE), using=leaky))
    yield Case("LEAKY_RELU i8", op("LEAKY_RELU", data(IMAGE, I8), out=I8_OTHER, using=leaky))


def conversion_cases() -> Iterator[Case]:
    for label, (element, other) in QUANTIZED.items():
        yield Case(f"QUANTIZE to {label}", op("QUANTIZE", data(IMAGE, span=(-5, 5)), out=element))
        yield Case(f"QUANTIZE {label} again", op("QUANTIZE", data(IMAGE, element), out=other))
        yield Case(f"DEQUANTIZE {label}", op("DEQUANTIZE", data(IMAGE, element), out=F32))
    yield Case("QUANTIZE u8 to i8", op("QUANTIZE", data(IMAGE, U8), out=I8))
    yield Case("QUANTIZE i8 to i16", op("QUANTIZE", data(IMAGE, I8), out=I16_OTHER))
    yield Case("DEQUANTIZE f16", op("DEQUANTIZE", data(IMAGE, F16), out=F32))
    per_channel = weights((3, 5), W8.scaled(0.1, 0.2, 0.3))
    yield Case("DEQUANTIZE per channel", op("ADD", data((3, 5)), op("DEQUANTIZE", per_channel, out=F32)))
    yield Case("CAST fractions", op("CAST", data(IMAGE, span=(-99, 99)), out=I32))
    yield Case("CAST f16 overflow", op("CAST", given([1e5, -1e5, 65504, 0.1]), out=F16))
    yield Case("CAST quantised", op("CAST", data(IMAGE, U8), out=F32))
    yield Case("CAST bool", op("CAST", data(IMAGE, BOOL), out=F32))
    yield Case("CAST to bool", op("CAST", given([0, 0.5, -2]), out=BOOL))
    yield Case("CAST to i64", op("CAST", data(IMAGE, I32), out=I64))
    yield Case("CAST from i64", op("CAST", data(IMAGE, I64), out=I32))


def binary_cases() -> Iterator[Case]:
    left, right = (2, 1, 9, 5), (7, 1, 5)
    for name in ("ADD", "SUB", "MUL", "DIV"):
        clamp = options(name.title(), fusedActivationFunction=RELU1)
        yield Case(f"{name} clamped", op(name, data(left), data(right), using=clamp))
        for label, (element, other) in QUANTIZED.items():
            second = data(right, other, span=(20, 110) if name == "DIV" else None)
            yield against_float(f"{name} {label}", op(name, data(left, element), second, out=other))
    for name in ("ADD", "SUB", "MUL", "DIV", "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MINIMUM"):
        yield Case(f"{name} i32", op(name, data(left, I32), given([3, -7, 1, 12, -2], I32)))
    for name in ("FLOOR_DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"):
        yield Case(name, op(name, data(left), data(right, span=(0.5, 3))))
    yield Case("ADD scalar", op("ADD", data(left), constant(2, F32)))
    yield Case("ADD_N", op("ADD_N", data(IMAGE), data(IMAGE), data(IMAGE)))
    yield Case("POW", op("POW", data(left, span=(0.1, 3)), data(right)))
    yield Case("POW negative base", op("POW", data(left), constant(3, F32)))
    yield Case("MAXIMUM i8", op("MAXIMUM", data(left, I8), data(right, I8)))
    difference = op("SQUARED_DIFFERENCE", data(left, I8), data(right, I8_OTHER), out=I8.scaled(0.5))
    yield Case("SQUARED_DIFFERENCE i8", difference)
    yield Case("PRELU", op("PRELU", data(IMAGE), weights((1, 1, 5))))
    yield Case("PRELU i8", op("PRELU", data(IMAGE, I8), weights((1, 1, 5), W8), out=I8_OTHER))
    for name in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"):
        yield Case(name, op(name, data(left, I32, (0, 3)), data(right, I32, (0, 3)), out=BOOL))
    for name in ("LOGICAL_AND", "LOGICAL_OR"):
        yield Case(name, op(name, data(left, BOOL), data(right, BOOL)))
    yield Case("SELECT", op("SELECT", data(IMAGE, BOOL), data(IMAGE), data(IMAGE), out=F32))
    yield Case("SELECT rows", op("SELECT", given([1, 0, 1], BOOL), data((3, 3)), data((3, 3)), out=F32))
    yield Case("SELECT_V2", op("SELECT_V2", data(right, BOOL), data(left, I8), data((1,), I8), out=I8))


def convolution_cases() -> Iterator[Case]:
    scales = np.linspace(0.001, 0.002, 15).tolist()

    def operands(element: Type, shape: tuple[int, ...], axis: int) -> tuple[Tensor, Tensor]:
        """Weights, per channel where TensorFlow Lite allows it, and a bias."""
        channels = shape[axis]
        if not element.scales:
            return weights(shape), weights([channels])
        kind = U8.scaled(0.002) if element is U8 else W8.scaled(*scales[:channels], axis=axis)
        bias = (I64 if element is I16 else I32).scaled(*(scale * element.scales[0] for scale in kind.scales))
        return weights(shape, kind), weights([channels], bias)

    for label, (element, other) in {"f32": (F32, F32), **QUANTIZED}.items():
        x = data(IMAGE, element)
        uneven = {"strideW": 2, "strideH": 1, "fusedActivationFunction": RELU6}
        using = options("Conv2D", padding=SAME, dilationHFactor=2, **uneven)
        yield Case(
            f"CONV_2D {label}", op("CONV_2D", x, *operands(element, (6, 3, 2, 5), 0), out=other, using=using)
        )
        using = options("DepthwiseConv2D", padding=VALID, depthMultiplier=3, dilationWFactor=2, **uneven)
        depthwise = op("DEPTHWISE_CONV_2D", x, *operands(element, (1, 2, 3, 15), 3), out=other, using=using)
        yield Case(f"DEPTHWISE_CONV_2D {label}", depthwise)
        using = options("FullyConnected", keepNumDims=True, fusedActivationFunction=RELU)
        dense = op("FULLY_CONNECTED", x, *operands(element, (11, 5), 0), out=other, using=using)
        yield Case(f"FULLY_CONNECTED {label}", dense)
        kernel, bias = operands(element, (4, 3, 2, 5), 0)
        for padding, height, width in ((SAME, 14, 27), (SAME, 13, 25), (VALID, 15, 26), (VALID, 16, 28)):
            using = options("TransposeConv", padding=padding, strideH=2, strideW=3)
            grown = op(
                "TRANSPOSE_CONV", constant([2, height, width, 4]), kernel, x, bias, out=other, using=using
            )
            yield Case(f"TRANSPOSE_CONV {label} to {height}x{width}", grown)

    plain = options("Conv2D", padding=VALID, strideW=1, strideH=1)
    yield Case(
        "CONV_2D groups", op("CONV_2D", data((1, 5, 5, 6)), *operands(F32, (4, 3, 3, 3), 0), using=plain)
    )
    halves = (op("DEQUANTIZE", weights(shape, F16), out=F32) for shape in ((4, 3, 3, 5), (4,)))
    yield Case("CONV_2D f16 weights", op("CONV_2D", data(IMAGE), *halves, using=plain))
    hybrid = weights((4, 3, 3, 5), W8.scaled(*scales[:4]))
    yield against_float("CONV_2D hybrid", op("CONV_2D", data(IMAGE), hybrid, weights([4]), using=plain))
    using = options("DepthwiseConv2D", padding=SAME, strideW=1, strideH=1, depthMultiplier=0)
    yield Case(
        "DEPTHWISE_CONV_2D bare", op("DEPTHWISE_CONV_2D", data(IMAGE), weights((1, 3, 3, 10)), using=using)
    )
    hybrid = weights((1, 3, 3, 5), W8.scaled(*scales[:5], axis=3))
    yield against_float(
        "DEPTHWISE_CONV_2D hybrid", op("DEPTHWISE_CONV_2D", data(IMAGE), hybrid, weights([5]), using=using)
    )
    using = options(
        "Conv3D",
        padding=SAME,
        strideD=2,
        strideH=1,
        strideW=3,
        dilationHFactor=2,
        fusedActivationFunction=RELU,
    )
    yield Case(
        "CONV_3D", op("CONV_3D", data((1, 4, 5, 6, 3)), *operands(F32, (2, 3, 2, 3, 4), 4), using=using)
    )


def matrix_cases() -> Iterator[Case]:
    yield Case("FULLY_CONNECTED flattens", op("FULLY_CONNECTED", data(IMAGE), weights((3, 45)), None))
    yield Case("FULLY_CONNECTED i8 bare", op("FULLY_CONNECTED", data((2, 9), I8), weights((3, 9), W8), None))
    yield against_float(
        "FULLY_CONNECTED hybrid", op("FULLY_CONNECTED", data((2, 9)), weights((3, 9), W8), None)
    )
    yield Case(
        "FULLY_CONNECTED computed weights", op("FULLY_CONNECTED", data((2, 9)), data((3, 9)), weights([3]))
    )
    x, signed = data((2, 9)), weights((3, 9), W8)
    assert signed.values is not None
    mislabelled = constant(signed.values.view(np.uint8), Type(np.uint8, W8.scales))
    early_hybrid = op("FULLY_CONNECTED", x, mislabelled, None)
    yield Case("FULLY_CONNECTED early hybrid", early_hybrid, in_float(op("FULLY_CONNECTED", x, signed, None)))
    for block in (1, 4):
        matrix = sparse((6, 16), block)
        dense = op("FULLY_CONNECTED", x := data((2, 16)), op("DENSIFY", matrix), None)
        yield Case(f"DENSIFY blocks of {block}", dense)
        yield Case(f"FULLY_CONNECTED sparse {block}", op("FULLY_CONNECTED", x, matrix, None), dense)
    halves = op("DEQUANTIZE", op("DENSIFY", sparse((6, 16), 1, F16)), out=F32)
    yield Case("DENSIFY f16", op("FULLY_CONNECTED", data((2, 16)), halves, None))
    for flip_left, flip_right in ((False, False), (True, False), (False, True), (True, True)):
        left, right = (2, 1, *((5, 4) if flip_left else (4, 5))), (3, *((6, 5) if flip_right else (5, 6)))
        using = options("BatchMatMul", adjX=flip_left, adjY=flip_right)
        yield Case(
            f"BATCH_MATMUL {flip_left} {flip_right}", op("BATCH_MATMUL", data(left), data(right), using=using)
        )
    using = options("BatchMatMul")
    product = op(
        "BATCH_MATMUL", data((2, 4, 5), I8), data((2, 5, 3), I8_OTHER), out=I8.scaled(0.4), using=using
    )
    yield Case("BATCH_MATMUL i8", product)
    yield against_float(
        "BATCH_MATMUL hybrid", op("BATCH_MATMUL", data((2, 4, 5)), weights((5, 3), W8), using=using)
    )


def window_cases() -> Iterator[Case]:
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"):
        for padding in (SAME, VALID):
            using = options(
                "Pool2D",
                padding=padding,
                strideW=2,
                strideH=1,
                filterWidth=4,
                filterHeight=3,
                fusedActivationFunction=RELU6,
            )
            yield Case(f"{name} {padding=}", op(name, data(IMAGE), using=using))
            yield against_float(f"{name} i8 {padding=}", op(name, data(IMAGE, I8), using=using))
    for name, table in (
        ("RESIZE_BILINEAR", "ResizeBilinear"),
        ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
    ):
        for rule in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            for label, element in (("f32", F32), ("i8", I8)):
                resized = op(name, data(IMAGE, element), constant([12, 4]), using=options(table, **rule))
                yield Case(f"{name} {label} {' '.join(rule)}", resized)


def reduction_cases() -> Iterator[Case]:
    for name in ("MEAN", "SUM", "REDUCE_PROD", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ANY", "REDUCE_ALL"):
        element = BOOL if name in ("REDUCE_ANY", "REDUCE_ALL") else F32
        for axes, keep in (([0, -1, 0], True), (1, False), ([], False)):
            using = options("Reducer", keepDims=keep)
            yield Case(f"{name} over {axes}", op(name, data((2, 3, 2), element), constant(axes), using=using))
    for name in ("MEAN", "SUM"):
        for label, (element, other) in QUANTIZED.items():
            reduced = op(name, data(IMAGE, element), constant([1, 2]), out=other, using=options("Reducer"))
            yield against_float(f"{name} {label}", reduced)
    for name, table in (("ARG_MAX", "ArgMax"), ("ARG_MIN", "ArgMin")):
        for index, code in ((I32, 2), (I64, 4)):
            tied = data(IMAGE, I8, span=(0, 2))
            yield Case(
                f"{name} ties {code}",
                op(name, tied, constant([-2]), out=index, using=options(table, outputType=code)),
            )
    softmax = options("Softmax", beta=0.7)
    yield Case("SOFTMAX", op("SOFTMAX", data(IMAGE), using=softmax))
    yield Case("SOFTMAX i8", op("SOFTMAX", data(IMAGE, I8), out=PROBABILITY, using=softmax))
    yield against_float("SOFTMAX i16", op("SOFTMAX", data(IMAGE, I16), out=I16.scaled(2**-15), using=softmax))
    yield Case("LOG_SOFTMAX", op("LOG_SOFTMAX", data(IMAGE)))
    yield Case("LOG_SOFTMAX i8", op("LOG_SOFTMAX", data(IMAGE, I8), out=Type(np.int8, (1 / 16,), 127)))
    yield Case("L2_NORMALIZATION", op("L2_NORMALIZATION", data(IMAGE), using=options("L2Norm")))
    yield Case(
        "L2_NORMALIZATION tiny", op("L2_NORMALIZATION", data(IMAGE, span=(0, 1e-6)), using=options("L2Norm"))
    )
    yield Case(
        "L2_NORMALIZATION i8", op("L2_NORMALIZATION", data(IMAGE, I8), out=UNIT, using=options("L2Norm"))
    )
    using = options("LocalResponseNormalization", radius=1, bias=2.0, alpha=0.3, beta=0.75)
    yield Case("LOCAL_RESPONSE_NORMALIZATION", op("LOCAL_RESPONSE_NORMALIZATION", data(IMAGE), using=using))
    yield against_float(
        "LOCAL_RESPONSE_NORMALIZATION i8", op("LOCAL_RESPONSE_NORMALIZATION", data(IMAGE, I8), using=using)
    )


def slicing_cases() -> Iterator[Case]:
    x = data(IMAGE)
    yield Case("SLICE", op("SLICE", x, constant([1, 2, 0, 1]), constant([1, -1, 4, 3])))
    yield Case("SLICE i64 bounds", op("SLICE", x, constant([0, 2, 0, 1], I64), constant([1, 2, -1, 3], I64)))
    slices: dict[str, tuple[list[int], list[int], list[int], dict[str, int]]] = {
        "backwards": ([1, -1, 8, 0], [2, 0, -100, 5], [1, -2, -3, 2], {}),
        "masks": ([1, 3, 3, 1], [2, 5, 1, 4], [1, 1, -1, 1], {"beginMask": 0b0110, "endMask": 0b1100}),
        "shrink": ([1, -2, 0, 1], [2, -1, 9, 2], [1, 1, 2, 1], {"shrinkAxisMask": 0b1011}),
        "short": ([0, 2], [1, 6], [1, 2], {}),
        "ellipsis": ([1, 0, 1], [2, 0, 4], [1, 1, 2], {"ellipsisMask": 0b010}),
        "new axis": ([0, 0, 2], [1, 0, 5], [1, 1, 1], {"newAxisMask": 0b010}),
        "offset": ([0, 2, 1, 1], [2, 3, 4, 2], [1, 1, 1, 1], {"offset": True}),
    }
    for label, (begin, end, strides, masks) in slices.items():
        bounds = map(constant, (begin, end, strides))
        yield Case(
            f"STRIDED_SLICE {label}", op("STRIDED_SLICE", x, *bounds, using=options("StridedSlice", **masks))
        )
    yield Case("REVERSE_V2", op("REVERSE_V2", x, constant([-2])))
    yield Case("SPLIT", several("SPLIT", [constant(-2), x], [F32] * 3, options("Split", numSplits=3)))
    sizes = constant([2, -1, 1])
    yield Case(
        "SPLIT_V", several("SPLIT_V", [x, sizes, constant(1)], [F32] * 3, options("SplitV", numSplits=3))
    )
    yield Case("UNPACK", several("UNPACK", [x], [F32] * 5, options("Unpack", num=5, axis=-1)))
    indices = data((2, 3), I32, span=(0, 4))
    yield Case("GATHER", op("GATHER", x, indices, using=options("Gather", axis=-2)))
    yield Case("GATHER i64", op("GATHER", x, data((3,), I64, span=(0, 6)), using=options("Gather", axis=1)))
    yield Case("GATHER_ND", op("GATHER_ND", data((5, 6, 7, 2), I8), indices))
    yield Case(
        "EMBEDDING_LOOKUP", op("EMBEDDING_LOOKUP", data([4], I32, span=(0, 5)), weights((6, 3)), out=F32)
    )
    yield Case(
        "EMBEDDING_LOOKUP hybrid",
        op("EMBEDDING_LOOKUP", data([4], I32, span=(0, 5)), weights((6, 3), W8), out=F32),
    )


def layout_cases() -> Iterator[Case]:
    x, pads = data(IMAGE), constant([[0, 1], [2, 0], [1, 3], [0, 2]])
    yield Case("RESHAPE", op("RESHAPE", x, constant([-1, 15])))
    yield Case("RESHAPE by option", op("RESHAPE", x, using=options("Reshape", newShape=[14, -1, 3])))
    yield Case("RESHAPE to scalar", op("RESHAPE", data((1, 1)), constant([])))
    yield Case("SQUEEZE all", op("SQUEEZE", data((1, 3, 1, 2)), using=options("Squeeze")))
    yield Case("SQUEEZE some", op("SQUEEZE", data((1, 3, 1, 2)), using=options("Squeeze", squeezeDims=[-2])))
    yield Case("EXPAND_DIMS", op("EXPAND_DIMS", x, constant(-1)))
    yield Case("TRANSPOSE", op("TRANSPOSE", x, constant([2, 0, -1, 1])))
    yield Case(
        "CONCATENATION", op("CONCATENATION", x, data((2, 7, 1, 5)), using=options("Concatenation", axis=-2))
    )
    yield Case(
        "CONCATENATION rescales",
        op("CONCATENATION", data(IMAGE, U8), data(IMAGE, U8_OTHER), using=options("Concatenation", axis=3)),
    )
    yield Case("PACK", op("PACK", x, data(IMAGE), using=options("Pack", valuesCount=2, axis=-2)))
    yield Case("TILE", op("TILE", x, constant([1, 2, 1, 3])))
    yield Case("BROADCAST_TO", op("BROADCAST_TO", data((7, 1, 5)), constant(IMAGE)))
    yield Case("PAD", op("PAD", x, pads))
    yield Case("PAD i8", op("PAD", data(IMAGE, I8), pads))
    yield Case("PADV2", op("PADV2", x, pads, constant(1.5, F32)))
    yield Case("PADV2 u8", op("PADV2", data(IMAGE, U8), pads, constant([7], U8)))
    for mode in (0, 1):
        yield Case(f"MIRROR_PAD {mode=}", op("MIRROR_PAD", x, pads, using=options("MirrorPad", mode=mode)))
    yield Case(
        "SPACE_TO_DEPTH", op("SPACE_TO_DEPTH", data((2, 6, 9, 2)), using=options("SpaceToDepth", blockSize=3))
    )
    yield Case(
        "DEPTH_TO_SPACE",
        op("DEPTH_TO_SPACE", data((2, 2, 3, 18)), using=options("DepthToSpace", blockSize=3)),
    )
    block, edges = constant([3, 2]), constant([[2, 0], [0, 1]])
    yield Case("SPACE_TO_BATCH_ND", op("SPACE_TO_BATCH_ND", data(IMAGE, I8), block, edges))
    yield Case("BATCH_TO_SPACE_ND", op("BATCH_TO_SPACE_ND", data((12, 3, 4, 2)), block, edges))
    block, edges = constant([4]), constant([[1, 2]])
    yield Case("SPACE_TO_BATCH_ND 1-D", op("SPACE_TO_BATCH_ND", data((2, 9, 3)), block, edges))
    yield Case("BATCH_TO_SPACE_ND 1-D", op("BATCH_TO_SPACE_ND", data((8, 3, 3)), block, edges))


def shape_arithmetic_cases() -> Iterator[Case]:
    x = data(IMAGE)
    shape = op("SHAPE", x, out=I32, using=options("Shape", outType=2))

    def dimension(axis: int) -> Tensor:
        bounds = map(constant, ([axis], [axis + 1], [1]))
        return op("STRIDED_SLICE", shape, *bounds, using=options("StridedSlice", shrinkAxisMask=1))

    def pack(*scalars: Tensor) -> Tensor:
        return op("PACK", *scalars, using=options("Pack", valuesCount=len(scalars)))

    yield Case(
        "flatten", op("RESHAPE", x, pack(dimension(0), op("MUL", dimension(1), dimension(2)), constant(-1)))
    )
    size = op("SLICE", shape, constant([1]), constant([2]))
    scaled = op("CAST", op("MUL", op("CAST", size, out=F32), constant(1.5, F32)), out=I32)
    yield Case("resize by a factor", op("RESIZE_BILINEAR", x, scaled, using=options("ResizeBilinear")))
    inner = op("GATHER", shape, constant([1, 2, 3]), using=options("Gather"))
    count = op("REDUCE_PROD", inner, constant([0]), using=options("Reducer", keepDims=True))
    yield Case(
        "reshape by a product",
        op("RESHAPE", x, op("CONCATENATION", constant([-1]), count, using=options("Concatenation"))),
    )
    axes = op("RANGE", constant(1), op("RANK", x, out=I32), constant(2))
    yield Case("reduce over a range", op("SUM", x, axes, using=options("Reducer")))
    yield Case("FILL", op("ADD", x, op("FILL", shape, constant(2.5, F32), out=F32)))
    yield Case("FILL computed", op("FILL", constant([2, 3]), data(()), out=F32))
    yield Case("ZEROS_LIKE", op("MAXIMUM", x, op("ZEROS_LIKE", x)))
    yield Case("SHAPE as an output", op("SHAPE", x, out=I64, using=options("Shape", outType=4)))


def irregular_cases() -> Iterator[Case]:
    """Operands and types that the importer composes from several layers, or reads with care."""
    uneven = Type(np.int8, (0.002, 0.003, 0.001), channel_offsets=(4, -9, 0))
    for label, element in (("hybrid", F32), ("i8", I8)):
        dense = op("FULLY_CONNECTED", data((2, 9), element), weights((3, 9), uneven), None)
        yield against_float(f"FULLY_CONNECTED {label} with a zero point for each channel", dense)
    yield against_float(
        "FULLY_CONNECTED computed hybrid", op("FULLY_CONNECTED", data((2, 9)), data((3, 9), W8), None)
    )
    table, rows = weights((3, 4), uneven), data([5], I32, span=(0, 2))
    looked_up = op("EMBEDDING_LOOKUP", rows, table, out=F32)
    yield against_float("EMBEDDING_LOOKUP with a zero point for each row", looked_up)
    loud = [data(shape, W8, span=(120, 127)) for shape in ((2, 2001), (2001, 3))]
    yield Case("BATCH_MATMUL past 24 bits", op("BATCH_MATMUL", *loud, out=I32, using=options("BatchMatMul")))
    using = options("ResizeBilinear", halfPixelCenters=True)
    yield against_float(
        "RESIZE_BILINEAR i8 wide",
        op("RESIZE_BILINEAR", data((1, 2, 100, 1), I8), constant([2, 333]), using=using),
    )
    bias = weights([1, 3], I32.scaled(0.03 * 0.002))
    for label, matrix in (("packed", weights((3, 9), W8)), ("computed", data((3, 9), W8))):
        yield against_float(
            f"FULLY_CONNECTED {label} to i16",
            op("FULLY_CONNECTED", data((2, 9), I8), matrix, bias, out=I16_OTHER),
        )
    yield Case("QUANTIZE to i32", op("QUANTIZE", data(IMAGE, I16), out=I32.scaled(3e-8)))
    foreign = options("Mul", fusedActivationFunction=RELU)
    yield Case("ADD with the options of MUL", op("ADD", data(IMAGE), data(IMAGE), using=foreign))


CASES = [
    *unary_cases(),
    *conversion_cases(),
    *binary_cases(),
    *convolution_cases(),
    *matrix_cases(),
    *window_cases(),
    *reduction_cases(),
    *slicing_cases(),
    *layout_cases(),
    *shape_arithmetic_cases(),
    *irregular_cases(),
]

if __name__ == "__main__":
    for case in CASES:
        (Path(sys.argv[1]) / f"{case.name}.tflite").write_bytes(case.model().serialize())

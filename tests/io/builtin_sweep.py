"""Draws builtins with random options and operand forms, in any element type.

Many of these models are not sound. LiteRT decides which are, so no list of its types needs keeping.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from model_builder import (
    BOOL,
    F16,
    F32,
    I32,
    I64,
    Tensor,
    Type,
    constant,
    data,
    given,
    op,
    options,
    random,
    several,
    weights,
)
from numpy.typing import ArrayLike

T = TypeVar("T")
Draw = Callable[[str, Type], Tensor | list[Tensor]]

I8, U8, I16, U16 = (Type(dtype) for dtype in (np.int8, np.uint8, np.int16, np.uint16))
Q8, QU8, Q16 = Type(np.int8, (0.03,), -5), Type(np.uint8, (0.03,), 120), Type(np.int16, (1e-4,))
Q32 = Type(np.int32, (1e-5,), 77)
TYPES = {
    "f32": F32,
    "f16": F16,
    "q8": Q8,
    "qu8": QU8,
    "q16": Q16,
    "q32": Q32,
    "i8": I8,
    "u8": U8,
    "i16": I16,
    "u16": U16,
    "i32": I32,
    "i64": I64,
    "bool": BOOL,
}
# An 8-bit or 16-bit tensor with no scale has the scale 0 in LiteRT's arithmetic, which means nothing.
REALS = "f32 f16 q8 qu8 q16"
NUMBERS = f"{REALS} q32 i32 i64 bool"
ANY = " ".join(TYPES)

BUILTINS: dict[str, tuple[Draw, list[str]]] = {}


def draws(names: str, types: str = ANY) -> Callable[[Draw], Draw]:
    def register(draw: Draw) -> Draw:
        BUILTINS.update(dict.fromkeys(names.split(), (draw, types.split())))
        return draw

    return register


def between(low: int, high: int) -> int:
    return int(random.integers(low, high, endpoint=True))


def pick(*choices: T) -> T:
    return choices[between(0, len(choices) - 1)]


def chance() -> bool:
    return pick(False, True)


def shape_of(least_rank: int = 0, most_rank: int = 4) -> list[int]:
    return [between(1, 4) for _ in range(between(least_rank, most_rank))]


def axis_of(rank: int) -> int:
    return between(-rank, rank - 1)


def broadcasting(shape: Sequence[int]) -> list[int]:
    return [pick(1, extent, extent) for extent in shape[pick(0, between(0, len(shape))) :]]


def table_of(name: str) -> str:
    return name.title().replace("_", "")


def is_float(element: Type) -> bool:
    return np.dtype(element.dtype).kind == "f"


def rescaled(element: Type, factor: float = 1) -> Type:
    """The same type with another scale, and in 8 bits another zero point."""
    if not element.scales:
        return element
    shift = between(-9, 9) if np.dtype(element.dtype).itemsize == 1 else 0
    scale = element.scales[0] * factor * random.uniform(1, 2)
    return replace(element.scaled(scale), zero_point=element.zero_point + shift)


def wide(shape: Sequence[int], element: Type) -> Tensor:
    """Plain int32s that a float cannot hold, and int64s that a double cannot."""
    bits = {I32: 26, I64: 58}.get(element)
    return data(shape, element, (-(2**bits), 2**bits) if bits else None)


def operand(shape: Sequence[int], element: Type, span: tuple[float, float] | None = None) -> Tensor:
    return pick(data, weights)(shape, element, span)


def indices(values: ArrayLike, *types: Type) -> Tensor:
    return constant(values, pick(I32, *types))


def activation() -> dict[str, int]:
    return {"fusedActivationFunction": pick(0, 0, 1, 2, 3)}


def positive(element: Type) -> tuple[float, float]:
    return (0.1, 3) if is_float(element) else (element.zero_point + 20, element.zero_point + 120)


@draws("ABS NEG SQUARE")
def signed_unary(name: str, element: Type) -> Tensor:
    return op(name, data(shape_of(), element), out=element if name == "NEG" else rescaled(element))


@draws(
    "CEIL FLOOR ELU EXP SIN HARD_SWISH LOGICAL_NOT RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ZEROS_LIKE", NUMBERS
)
def unary(name: str, element: Type) -> Tensor:
    return op(name, data(shape_of(), element), out=rescaled(element))


@draws("COS ROUND SIGN", NUMBERS)
def unscaled_unary(name: str, element: Type) -> Tensor:
    return op(name, data(shape_of(), element))


@draws("LOG SQRT RSQRT", REALS)
def positive_unary(name: str, element: Type) -> Tensor:
    span = None if element is BOOL else positive(element)
    return op(name, data(shape_of(), element, span), out=rescaled(element))


@draws("GELU LEAKY_RELU", REALS)
def unary_with_option(name: str, element: Type) -> Tensor:
    fields = {"approximate": chance()} if name == "GELU" else {"alpha": pick(0.0, 0.2, 1.5, -0.5)}
    using = options(table_of(name), **fields)
    return op(name, data(shape_of(), element), out=rescaled(element), using=using)


def in_unit_range(element: Type, signed: bool) -> Type:
    """The quantisation that LiteRT demands of a result from 0, or from -1, to 1."""
    if element is Q16:
        return Q16.scaled(2**-15)
    if element not in (Q8, QU8):
        return element
    lowest = -128 if element is Q8 else 0
    return (
        Type(element.dtype, (1 / 128,), lowest + 128) if signed else Type(element.dtype, (1 / 256,), lowest)
    )


@draws("LOGISTIC TANH L2_NORMALIZATION", REALS)
def bounded_unary(name: str, element: Type) -> Tensor:
    using = options("L2Norm") if name == "L2_NORMALIZATION" else None
    return op(name, data(shape_of(1), element), out=in_unit_range(element, name != "LOGISTIC"), using=using)


@draws("SOFTMAX", REALS)
def softmax(name: str, element: Type) -> Tensor:
    out = in_unit_range(element, signed=False)
    if element in (Q8, QU8) and chance():
        out = Type(np.int16, (2**-16,), -32768)
    return op(name, data(shape_of(1), element), out=out, using=options("Softmax", beta=pick(1.0, 0.4, 2.0)))


@draws("LOG_SOFTMAX", REALS)
def log_softmax(name: str, element: Type) -> Tensor:
    out = {Q8: Type(np.int8, (1 / 16,), 127), QU8: Type(np.uint8, (1 / 16,), 255)}.get(element, element)
    return op(name, data(shape_of(1), element), out=out)


@draws("LOCAL_RESPONSE_NORMALIZATION")
def local_response(name: str, element: Type) -> Tensor:
    using = options(table_of(name), radius=between(0, 5), bias=1.5, alpha=0.3, beta=pick(0.5, 0.75, 1.0))
    return op(name, data(shape_of(4), element), using=using)


@draws("CAST")
def cast(name: str, element: Type) -> list[Tensor]:
    """C++ leaves a float undefined in a type that cannot hold it."""
    x = data([9], element, (0, 127)) if is_float(element) else wide([9], element)
    return [op(name, x, out=target) for target in TYPES.values()]


def per_channel(element: Type, shape: Sequence[int]) -> Type:
    axis = between(0, len(shape) - 1)
    scales = [rescaled(element).scales[0] for _ in range(shape[axis])]
    offsets = tuple(between(-9, 9) for _ in scales) if chance() else ()
    return replace(element.scaled(*scales, axis=axis), channel_offsets=offsets)


@draws("QUANTIZE", "f32 q8 qu8 q16 q32")
def quantize(name: str, element: Type) -> Tensor:
    shape, target = shape_of(1), pick(Q8, QU8, Q16, Q32)
    if element is F32 and target is not Q32 and chance():
        return declared(op(name, data(shape), out=per_channel(target, shape)), shape)
    x = data(shape, element, (-400_000, 400_000) if element is Q32 else None)
    return op(name, x, out=rescaled(target, pick(1, 1e-3) if target is Q32 else 1))


def declared(result: Tensor, shape: Sequence[int]) -> Tensor:
    """Declares the shape of a result, for the few kernels that do not work it out."""
    result.shape = tuple(shape)
    return result


@draws("DEQUANTIZE", REALS)
def dequantize(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    return op(
        name, operand(shape, per_channel(element, shape) if element.scales and chance() else element), out=F32
    )


@draws("ADD MUL", f"{NUMBERS} i16")
@draws("SUB", NUMBERS)
def arithmetic(name: str, element: Type) -> Tensor:
    shape = shape_of(0, 5)
    using = options(table_of(name), **activation())
    if name == "MUL" and element is Q16 and chance():
        # LiteRT's kernel to int8 takes these scales for granted, and does not broadcast.
        fractions = (data(shape, Q16.scaled(2**-15)) for _ in range(2))
        return op(name, *fractions, out=Q8.scaled(2**-7), using=using)
    left, right = wide(broadcasting(shape), element), operand(broadcasting(shape), rescaled(element))
    if name == "MUL" and element in (I32, I64):
        right = operand(right.shape, element, (-15, 15))
    return op(name, left, right, out=rescaled(element), using=using)


@draws("DIV", NUMBERS)
@draws("FLOOR_DIV FLOOR_MOD", "f32 i8 i16 i32 i64")
def quotient(name: str, element: Type) -> Tensor:
    shape = shape_of()
    divisor = operand(broadcasting(shape), element, None if element is BOOL else positive(element))
    assert divisor.values is not None
    if divisor.values.dtype.kind in "if" and not element.scales and chance():
        divisor.values = np.asarray(-divisor.values)
    using = options("Div", **activation()) if name == "DIV" else None
    return op(name, wide(broadcasting(shape), element), divisor, out=rescaled(element), using=using)


@draws("POW")
def power(name: str, element: Type) -> Tensor:
    shape = shape_of()
    return op(name, data(shape, element, (1, 5)), operand(broadcasting(shape), element, (0, 4)))


@draws("MAXIMUM MINIMUM LOGICAL_AND LOGICAL_OR")
def extreme(name: str, element: Type) -> Tensor:
    shape = shape_of(0, 5)
    return op(
        name, wide(broadcasting(shape), element), wide(broadcasting(shape), pick(element, rescaled(element)))
    )


@draws("SQUARED_DIFFERENCE PRELU", NUMBERS)
def binary(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    out = rescaled(element, 1 if name == "PRELU" else 8)
    return op(name, data(shape, element), operand(broadcasting(shape), rescaled(element)), out=out)


@draws("NOT_EQUAL", NUMBERS)
@draws("EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", f"{NUMBERS} i16")
def comparison(name: str, element: Type) -> Tensor:
    shape, least = shape_of(), {I32: 2**26, I64: 2**58}.get(element, 0)
    left, right = (data(broadcasting(shape), element, (least, least + 1)) for _ in range(2))
    if element.scales and chance():
        left, right = data(left.shape, element), data(right.shape, rescaled(element))
    return op(name, left, right, out=BOOL)


@draws("ADD_N")
def add_n(name: str, element: Type) -> Tensor:
    shape = shape_of()
    return op(name, *(wide(shape, element) for _ in range(between(2, 4))))


@draws("SELECT SELECT_V2")
def select(name: str, element: Type) -> Tensor:
    shape = shape_of()
    shapes = (
        [broadcasting(shape) for _ in range(3)]
        if name == "SELECT_V2"
        else [pick(shape, shape[:1], []), shape, shape]
    )
    other = pick(element, rescaled(element))
    result = op(name, data(shapes[0], BOOL), wide(shapes[1], element), wide(shapes[2], other), out=element)
    return declared(result, np.broadcast_shapes(*shapes) if name == "SELECT_V2" else shape)


def weight_type(element: Type, channels: int, axis: int) -> Type:
    if not element.scales:
        return element
    if element is QU8:
        return Type(np.uint8, (0.002,), 131)
    return I8.scaled(*random.uniform(0.001, 0.002, pick(1, channels)), axis=axis)


def bias_for(element: Type, kernel: Type, channels: int) -> Tensor:
    """A list, or a matrix of one row."""
    shape = pick([channels], [1, channels])
    if not element.scales:
        return weights(shape, element)
    scales = (scale * element.scales[0] for scale in kernel.scales)
    kind = I64 if element is Q16 else I32
    return weights(shape, kind.scaled(*scales, axis=len(shape) - 1), (-5000, 5000))


def window(*axes: str, dilated: bool = False) -> dict[str, int]:
    fields = {"padding": between(0, 1), **activation()}
    for axis in axes:
        fields[f"stride{axis}"] = between(1, 3)
        if dilated:
            fields[f"dilation{axis}Factor"] = between(1, 2)
    return fields


@draws("CONV_2D DEPTHWISE_CONV_2D CONV_3D")
def convolution(name: str, element: Type) -> Tensor:
    axes = "DHW" if name == "CONV_3D" else "HW"
    channels, outputs = between(1, 4), between(1, 3)
    size, taps = [between(5, 7) for _ in axes], [between(1, 3) for _ in axes]
    fields = window(*axes, dilated=True)
    if name == "CONV_2D":
        groups = 1 if element is QU8 else between(1, 2)
        table, axis, shape = "Conv2D", 0, [outputs * groups, *taps, channels]
        channels *= groups
    elif name == "CONV_3D":
        table, axis, shape = "Conv3D", 4, [*taps, channels, outputs]
    else:
        table, axis, shape = "DepthwiseConv2D", 3, [1, *taps, channels * outputs]
        fields["depthMultiplier"] = outputs
    kernel = weight_type(element, shape[axis], axis)
    operands = data([between(1, 2), *size, channels], element), weights(shape, kernel)
    bias = bias_for(element, kernel, shape[axis])
    return op(name, *operands, bias, out=rescaled(element), using=options(table, **fields))


@draws("TRANSPOSE_CONV")
def transposed_convolution(name: str, element: Type) -> Tensor:
    fields = window("H", "W")
    batch, channels, outputs = shape_of(3, 3)
    size, taps = shape_of(2, 2), shape_of(2, 2)
    strides = fields["strideH"], fields["strideW"]
    grown = [
        (extent - 1) * stride + (tap if fields["padding"] else 1) + between(0, stride - 1)
        for extent, tap, stride in zip(size, taps, strides, strict=True)
    ]
    kernel = weight_type(element, outputs, 0)
    operands = [constant([batch, *grown, outputs]), weights([outputs, *taps, channels], kernel)]
    operands.append(data([batch, *size, channels], element))
    if chance():
        operands.append(bias_for(element, kernel, outputs))
    return op(name, *operands, out=rescaled(element), using=options("TransposeConv", **fields))


@draws("FULLY_CONNECTED")
def fully_connected(name: str, element: Type) -> Tensor:
    outputs, depth = between(1, 5), between(1, 9)
    kernel = weight_type(element, outputs, 0)
    if element is Q16 and chance():
        kernel = Q16.scaled(1e-5)
    out = rescaled(element)
    if element in (Q8, QU8) and len(kernel.scales) == 1 and chance():
        out = rescaled(Q16, 4)
    needs_bias = out.dtype is not element.dtype  # LiteRT's kernel does not ask whether it has one
    bias = replace(bias_for(element, kernel, outputs), is_constant=pick(True, True, False))
    operands = (
        data([*shape_of(0, 3), depth], element),
        operand([outputs, depth], kernel),
        bias if needs_bias or chance() else None,
    )
    return op(name, *operands, out=out, using=options("FullyConnected", keepNumDims=chance(), **activation()))


@draws("BATCH_MATMUL", REALS)
def batch_matmul(name: str, element: Type) -> Tensor:
    batch, (rows, depth, columns) = shape_of(0, 2), shape_of(3, 3)
    flip_left, flip_right = chance(), chance()
    left = broadcasting(batch) + ([depth, rows] if flip_left else [rows, depth])
    right = broadcasting(batch) + ([columns, depth] if flip_right else [depth, columns])
    other = pick(Q16, I8.scaled(0.02)) if element is Q16 else rescaled(element)
    out = pick(I32, I32.scaled(0.001)) if element is Q8 and chance() else rescaled(element, 8)
    using = options("BatchMatMul", adjX=flip_left, adjY=flip_right)
    return op(name, data(left, element), operand(right, other), out=out, using=using)


@draws("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D", REALS)
def pooling(name: str, element: Type) -> Tensor:
    using = options("Pool2D", filterHeight=between(1, 4), filterWidth=between(1, 4), **window("H", "W"))
    x = data([between(1, 2), between(4, 7), between(4, 7), between(1, 3)], element)
    return op(name, x, out=pick(element, rescaled(element)), using=using)


@draws("RESIZE_BILINEAR", REALS)
@draws("RESIZE_NEAREST_NEIGHBOR")
def resize(name: str, element: Type) -> Tensor:
    rule = pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
    size = constant([between(1, 9), between(1, 9)])
    return op(name, data(shape_of(4), element), size, using=options(table_of(name), **rule))


@draws("MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL", NUMBERS)
def reduction(name: str, element: Type) -> Tensor:
    shape = shape_of(0, 2 if name == "REDUCE_PROD" else 4)
    axes = [axis_of(max(len(shape), 1)) for _ in range(between(0, 3))]
    x = wide(shape, element)
    if name in ("MEAN", "SUM", "REDUCE_PROD"):
        # LiteRT's result is undefined where it overflows.
        most = 3 if name == "REDUCE_PROD" else {I32: 2**22, I64: 2**54}.get(element, 99)
        x = data(shape, element, (-most, most) if element in (I32, I64, Q32) else None)
    out = rescaled(element) if name in ("MEAN", "SUM", "REDUCE_PROD") else element
    return op(name, x, constant(axes), out=out, using=options("Reducer", keepDims=chance()))


@draws("ARG_MAX ARG_MIN")
def arg_extreme(name: str, element: Type) -> Tensor:
    shape, (out, code) = shape_of(1), pick((I32, 2), (I64, 4))
    axis = indices(np.full(pick([], [1]), axis_of(len(shape))), I64)
    return op(
        name, data(shape, element, (0, 1)), axis, out=out, using=options(table_of(name), outputType=code)
    )


@draws("SHAPE RANK")
def shape_query(name: str, element: Type) -> Tensor:
    out, code = pick((I32, 2), (I64, 4)) if name == "SHAPE" else (I32, 0)
    return op(
        name, data(shape_of(), element), out=out, using=options("Shape", outType=code) if code else None
    )


@draws("RANGE")
def sequence(name: str, element: Type) -> Tensor:
    step: float = pick(0.1, 0.01, 0.3, 0.7) if is_float(element) else between(1, 3)
    start: float = {I32: 2**26, I64: 2**58}.get(element, 0) + between(0, 3)
    limit = start + (step * between(1, 300) if is_float(element) else between(0, 40))
    if np.dtype(element.dtype).kind in "if" and chance():
        start, limit, step = limit, start, -step
    return op(name, *(constant(value, element) for value in (start, limit, step)))


@draws("FILL")
def fill(name: str, element: Type) -> Tensor:
    return op(name, indices(shape_of(), I64), replace(wide([], element), is_constant=chance()), out=element)


@draws("BROADCAST_TO")
def broadcast_to(name: str, element: Type) -> Tensor:
    shape = shape_of(1, 6)
    return op(name, wide(broadcasting(shape), element), indices(shape, I64))


@draws("RESHAPE")
def reshape(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    target = random.permutation(shape).tolist()
    target[0] = pick(target[0], -1)
    x = wide(shape, element)
    return (
        op(name, x, constant(target)) if chance() else op(name, x, using=options("Reshape", newShape=target))
    )


@draws("SQUEEZE")
def squeeze(name: str, element: Type) -> Tensor:
    shape = [pick(1, extent) for extent in shape_of()]
    axes = [axis - pick(0, len(shape)) for axis, extent in enumerate(shape) if extent == 1 and chance()]
    return op(name, wide(shape, element), using=options("Squeeze", squeezeDims=axes))


@draws("EXPAND_DIMS")
def expand_dims(name: str, element: Type) -> Tensor:
    shape = shape_of()
    return op(name, wide(shape, element), indices([axis_of(len(shape) + 1)], I64))


@draws("TRANSPOSE")
def transpose(name: str, element: Type) -> Tensor:
    shape = shape_of(1, 6)
    return op(name, wide(shape, element), constant(random.permutation(len(shape)) - pick(0, len(shape))))


@draws("TILE")
def tile(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    return op(name, wide(shape, element), indices([between(1, 3) for _ in shape], I64))


@draws("PAD PADV2 MIRROR_PAD")
def pad(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    narrow = () if name == "MIRROR_PAD" else (I8, I16)
    pads = indices([[between(0, extent - 1), between(0, extent - 1)] for extent in shape], I64, *narrow)
    value = [replace(wide(pick([], [1]), element), is_constant=True)] if name == "PADV2" else []
    using = options("MirrorPad", mode=between(0, 1)) if name == "MIRROR_PAD" else None
    return op(name, wide(shape, element), pads, *value, using=using)


@draws("CONCATENATION PACK")
def join(name: str, element: Type) -> Tensor:
    shape, count = shape_of(1), between(1, 3)
    if name == "PACK":
        using = options("Pack", valuesCount=count, axis=axis_of(len(shape) + 1))
        return op(name, *(wide(shape, element) for _ in range(count)), using=using)
    axis, parts = axis_of(len(shape)), []
    for _ in range(count):
        shape[axis] = between(1, 3)
        parts.append(wide(shape, pick(element, element, rescaled(element))))
    return op(name, *parts, out=element, using=options("Concatenation", axis=axis))


@draws("SPLIT SPLIT_V UNPACK")
def split(name: str, element: Type) -> list[Tensor]:
    shape, count = shape_of(1), between(1, 3)
    axis, out = axis_of(len(shape)), [element] * count
    if name == "UNPACK":
        shape[axis] = count
        return several(name, [wide(shape, element)], out, options("Unpack", num=count, axis=axis))
    using = options(table_of(name), numSplits=count)
    if name == "SPLIT":
        shape[axis] *= count
        return several(name, [constant(axis), wide(shape, element)], out, using)
    sizes = shape_of(count, count)
    shape[axis] = sum(sizes)
    sizes[between(0, count - 1)] *= pick(1, 0)
    return several(
        name, [wide(shape, element), indices([size or -1 for size in sizes], I64), constant(axis)], out, using
    )


@draws("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def depth_blocks(name: str, element: Type) -> Tensor:
    block = between(1, 3)
    factors = [1, block, block, 1] if name == "SPACE_TO_DEPTH" else [1, 1, 1, block * block]
    x = wide(np.multiply(shape_of(4), factors).tolist(), element)
    return op(name, x, using=options(table_of(name), blockSize=block))


@draws("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def batch_blocks(name: str, element: Type) -> Tensor:
    blocks = [between(2, 3) for _ in range(between(1, 2))]
    edges = [[between(0, 1), between(0, 2)] for _ in blocks]
    size = [between(2, 3) for _ in blocks]
    shape = [int(np.prod(blocks)), *size, 2]
    if name == "SPACE_TO_BATCH_ND":
        shape = [2, *(np.multiply(size, blocks) - np.sum(edges, axis=1)).tolist(), 2]
    return op(name, wide(shape, element), constant(blocks), constant(edges))


@draws("SLICE")
def plain_slice(name: str, element: Type) -> Tensor:
    shape, index = shape_of(1, 5), pick(I32, I64)
    begin = [between(0, extent - 1) for extent in shape]
    size = [pick(-1, between(1, extent - first)) for extent, first in zip(shape, begin, strict=True)]
    return op(name, wide(shape, element), constant(begin, index), constant(size, index))


@draws("STRIDED_SLICE")
def strided_slice(name: str, element: Type) -> Tensor:
    """With `offset`, LiteRT's output is defined only for a slice that ends within the axis."""
    shape, offset = [between(3, 7) for _ in range(between(1, 3))], chance()
    masks = dict.fromkeys(("beginMask", "endMask", "shrinkAxisMask"), 0)
    entries = []
    for axis, extent in enumerate(shape):
        stride, form = pick(1, 1, 2, -1, -2), pick("", "", *masks)
        first, last = sorted(
            random.choice(np.arange(1, extent), 2, replace=False).tolist(), reverse=stride < 0
        )
        if form:
            masks[form] |= 1 << axis
        start = (0 if stride > 0 else extent - 1) if form == "beginMask" else first
        stop = (extent if stride > 0 else -1) if form == "endMask" else last
        end = stop - start if offset else last - pick(0, extent)
        entries.append((first - pick(0, extent), end, 1 if form == "shrinkAxisMask" else stride))
    bounds = map(constant, zip(*entries, strict=True))
    return op(name, wide(shape, element), *bounds, using=options("StridedSlice", offset=offset, **masks))


@draws("REVERSE_V2")
def reverse(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    first = between(0, len(shape) - 1)
    return op(
        name,
        wide(shape, element),
        constant(np.arange(first, between(first + 1, len(shape))) - pick(0, len(shape))),
    )


@draws("GATHER")
def gather(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    axis = between(0, len(shape) - 1)
    batches = between(0, axis)
    picks = operand(shape[:batches] + shape_of(0, 2), pick(I16, I32, I64), (0, shape[axis] - 1))
    if len(picks.shape) > batches and chance():
        batches -= len(picks.shape)
    using = options("Gather", axis=axis - pick(0, len(shape)), batchDims=batches)
    return op(name, wide(shape, element), picks, using=using)


@draws("GATHER_ND")
def gather_nd(name: str, element: Type) -> Tensor:
    shape = shape_of(1)
    depth = between(1, len(shape))
    picks = random.integers(0, shape[:depth], [*shape_of(0, 2), depth])
    return op(name, wide(shape, element), given(picks, pick(I16, I32, I64)))


@draws("EMBEDDING_LOOKUP")
def embedding_lookup(name: str, element: Type) -> Tensor:
    shape, out = shape_of(2, 3), element
    if element in (Q8, QU8) and pick(True, True, False):
        element, out = Type(element.dtype).scaled(*random.uniform(0.01, 0.1, pick(1, shape[0]))), F32
    return op(name, data([3], I32, (0, shape[0] - 1)), operand(shape, element), out=out)

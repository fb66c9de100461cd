"""Draws the layers and short chains of sweep.py, with awkward shapes on purpose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from builtin_sweep import Q8, Q16, QU8, between, chance, in_unit_range, pick, rescaled
from model_builder import F16, F32, I32, I64, Tensor, Type, constant, data, op, options, random, weights

ACTIVATIONS = {"f32": F32, "fp16": F32, "hybrid": F32, "int8": Q8, "uint8": QU8, "int16": Q16}
SAME = 0


@dataclass
class Flow:
    """A tensor, with what it took to get there."""

    tensor: Tensor
    shape: list[int]
    kind: str
    """A key of ACTIVATIONS: fp16 and hybrid are float activations with narrower weights."""
    text: str
    macs: int = 0

    @property
    def type(self) -> Type:
        return self.tensor.type

    def then(self, tensor: Tensor, text: str, shape: Sequence[int] | None = None, macs: int = 0) -> "Flow":
        return Flow(tensor, list(shape or self.shape), self.kind, f"{self.text}, {text}", self.macs + macs)

    def map(self, name: str, *others: Tensor, using: object = None, out: Type | None = None) -> "Flow":
        text = name.lower() + "".join(f" {list(other.shape)}" for other in others if other.shape)
        return self.then(op(name, self.tensor, *others, out=out or rescaled(self.type), using=using), text)


Draw = Callable[[str], Flow]
DRAWS: list[tuple[str, Draw, list[str]]] = []


def draws(family: str, kinds: str, times: int = 1) -> Callable[[Draw], Draw]:
    def register(draw: Draw) -> Draw:
        DRAWS.extend([(family, draw, kinds.split())] * times)
        return draw

    return register


def source(shape: Sequence[int], kind: str) -> Flow:
    return Flow(data(shape, ACTIVATIONS[kind]), list(shape), kind, "x".join(map(str, shape)))


def channels(most: int = 512) -> int:
    return min(most, pick(between(1, 7), between(9, 99), 8 * between(1, 12), 32 * between(1, 16)))


def image(kind: str, depth: int, most_pixels: int = 1 << 18) -> Flow:
    """Mostly of a size that networks have, and now and then far beyond the cache."""
    pixels = min(most_pixels, pick(1 << 14, 1 << 16, 1 << 17, 1 << 18, 1 << 19, 1 << 22) // depth)
    pixels = max(1, round(pixels * random.uniform(0.5, 1)))
    side = max(1, round(pixels**0.5))
    line = min(pixels, 4096)
    sides = pick(*[(side, side)] * 5, (max(1, side // 2), 2 * side + 1), (line, 1), (1, line), (1, 1))
    return source([1, *sides, depth], kind)


def filter_and_bias(x: Flow, shape: Sequence[int], axis: int) -> tuple[Tensor, Tensor]:
    """Weights that keep the results about as large as the inputs."""
    outputs = shape[axis]
    reach = (3 * outputs / prod(shape)) ** 0.5
    scales = random.uniform(0.8, 1.2, outputs) * reach / 127
    if x.kind in ("f32", "fp16"):
        stored = weights(shape, F32 if x.kind == "f32" else F16, (-reach, reach))
        widened = stored if x.kind == "f32" else op("DEQUANTIZE", stored, out=F32)
        return widened, weights([outputs])
    if x.kind == "uint8":
        element = Type(np.uint8, (scales[0],), between(110, 145))
    else:
        element = Type(np.int8, tuple(scales), axis=axis)
    if x.kind == "hybrid":
        return weights(shape, element), weights([outputs])
    sums = (I64 if x.kind == "int16" else I32).scaled(*(x.type.scales[0] * scale for scale in element.scales))
    return weights(shape, element), weights([outputs], sums)


@dataclass
class Window:
    size: tuple[int, int] = (1, 1)
    stride: int = 1
    dilation: int = 1

    def __str__(self) -> str:
        steps = (("stride", self.stride), ("dilation", self.dilation))
        return f"{self.size[0]}x{self.size[1]}" + "".join(f" {name} {by}" for name, by in steps if by > 1)

    def result(self, x: Flow, depth: int) -> list[int]:
        return [1, *(-(-side // self.stride) for side in x.shape[1:3]), depth]

    def fields(self) -> dict[str, int]:
        dilations = {"dilationHFactor": self.dilation, "dilationWFactor": self.dilation}
        return {"padding": SAME, "strideH": self.stride, "strideW": self.stride, **dilations}


def window(x: Flow, sides: Sequence[int]) -> Window:
    """A line of pixels gets a line of taps."""
    side, length = pick(*sides), pick(3, 4, 5, 7, 9, 15, 21, 31)
    size = pick(*[(side, side)] * 6, (1, length), (length, 1))
    if 1 in x.shape[1:3]:
        size = (length if x.shape[1] > 1 else 1, length if x.shape[2] > 1 else 1)
    stride = pick(1, 1, 1, 2)
    return Window(size, stride, pick(1, 1, 1, 1, 2, 4) if stride == 1 and size != (1, 1) else 1)


def conv(x: Flow, outputs: int, taps: Window | None = None, groups: int = 1, relu: bool = False) -> Flow:
    taps = taps or Window()
    filter_shape = [outputs, *taps.size, x.shape[3] // groups]
    using = options("Conv2D", **taps.fields(), fusedActivationFunction=int(relu))
    result = op("CONV_2D", x.tensor, *filter_and_bias(x, filter_shape, 0), out=rescaled(x.type), using=using)
    shape = taps.result(x, outputs)
    text = f"conv {taps} to {outputs}" + (f" in {groups} groups" if groups > 1 else "")
    return x.then(result, text, shape, prod(shape[:3]) * prod(filter_shape))


def depthwise(x: Flow, taps: Window, multiplier: int = 1) -> Flow:
    shape = taps.result(x, x.shape[3] * multiplier)
    operands = filter_and_bias(x, [1, *taps.size, shape[3]], 3)
    using = options("DepthwiseConv2D", **taps.fields(), depthMultiplier=multiplier)
    result = op("DEPTHWISE_CONV_2D", x.tensor, *operands, out=rescaled(x.type), using=using)
    text = f"depthwise {taps}" + (f" times {multiplier}" if multiplier > 1 else "")
    return x.then(result, text, shape, prod(shape) * prod(taps.size))


def pool(x: Flow, name: str, size: int, stride: int) -> Flow:
    fields = {"filterHeight": size, "filterWidth": size, "strideH": stride, "strideW": stride}
    result = op(name, x.tensor, using=options("Pool2D", padding=SAME, **fields))
    taps = Window((size, size), stride)
    return x.then(result, f"{name.lower()} {taps}", taps.result(x, x.shape[3]))


def mean(x: Flow, axes: Sequence[int], name: str = "MEAN") -> Flow:
    result = op(name, x.tensor, constant(axes), using=options("Reducer", keepDims=True))
    shape = [1 if axis in axes else extent for axis, extent in enumerate(x.shape)]
    return x.then(result, f"{name.lower()} over {list(axes)}", shape)


def sigmoid(x: Flow) -> Flow:
    return x.map("LOGISTIC", out=in_unit_range(x.type, signed=False))


def activate(x: Flow) -> Flow:
    name = pick("PRELU", "LEAKY_RELU", "HARD_SWISH", "SILU")
    if name == "PRELU":
        return x.map(name, weights([1, 1, x.shape[3]], x.type.scaled(0.004) if x.type.scales else F32))
    if name == "SILU":
        return x.then(op("MUL", x.tensor, sigmoid(x).tensor, out=x.type, using=options("Mul")), "silu")
    return x.map(name, using=options("LeakyRelu", alpha=0.1) if name == "LEAKY_RELU" else None)


def pixels_for(macs_per_pixel: int) -> int:
    """Keeps a case to a few milliseconds."""
    return max(1, 200_000_000 // macs_per_pixel)


@draws("gemm", "f32 f32 fp16 hybrid int8 int8 uint8", times=3)
def convolution(kind: str) -> Flow:
    groups = pick(*[1] * 7, 2, 4, 32)
    inputs, outputs = (groups * channels(512 // groups) for _ in range(2))
    x = image(kind, inputs, min(pixels_for(9 * inputs * outputs), (1 << 22) // outputs))
    return conv(x, outputs, window(x, [1, 1, 1, 2, 3, 3, 3, 4, 5, 7]), groups, chance())


@draws("gemm", "f32 fp16 hybrid int8 uint8")
def pointwise(kind: str) -> Flow:
    inputs, outputs = channels(), pick(channels(), between(100, 1300))
    return conv(image(kind, inputs, min(pixels_for(inputs * outputs), (1 << 22) // outputs)), outputs)


@draws("gemm", "f32 fp16 hybrid int8 uint8 int16", times=2)
def fully_connected(kind: str) -> Flow:
    inputs, outputs = (pick(384, 512, 768, 1024, 1536, 3072, between(5, 999)) for _ in range(2))
    rows = min(pick(1, 1, 2, 3, 5, 8, 16, 32, 77, 128, 512), 2 * pixels_for(inputs * outputs))
    x = source([rows, inputs], kind)
    operands = filter_and_bias(x, [outputs, inputs], 0)
    result = op("FULLY_CONNECTED", x.tensor, *operands, out=rescaled(x.type), using=options("FullyConnected"))
    return x.then(result, f"fully_connected to {outputs}", [rows, outputs], rows * inputs * outputs)


@draws("gemm", "f32 int8")
def batch_matmul(kind: str) -> Flow:
    heads, rows, steps, size = pick(1, 4, 12), pick(1, 16, 77, 256), pick(16, 77, 256), pick(26, 32, 64)
    scores = chance()
    x = source([heads, rows, size if scores else steps], kind)
    using = options("BatchMatMul", adjY=scores)
    result = op(
        "BATCH_MATMUL", x.tensor, data([heads, steps, size], x.type), out=rescaled(x.type, 12), using=using
    )
    shape = [heads, rows, steps if scores else size]
    return x.then(result, f"batch_matmul to {shape[2]}", shape, heads * rows * steps * size)


@draws("gemm", "f32 int8")
def transpose_conv(kind: str) -> Flow:
    inputs, outputs, side = channels(128), channels(64), pick(2, 3, 4)
    x = image(kind, inputs, min(pixels_for(16 * inputs * outputs), (1 << 19) // outputs))
    shape = [1, 2 * x.shape[1], 2 * x.shape[2], outputs]
    kernel, bias = filter_and_bias(x, [outputs, side, side, inputs], 0)
    using = options("TransposeConv", padding=SAME, strideH=2, strideW=2)
    result = op("TRANSPOSE_CONV", constant(shape), kernel, x.tensor, bias, out=rescaled(x.type), using=using)
    return x.then(
        result, f"transpose_conv {side}x{side} to {outputs}", shape, prod(x.shape) * outputs * side**2
    )


@draws("depthwise", "f32 f32 fp16 hybrid int8 int8 uint8 int16", times=3)
def depthwise_convolution(kind: str) -> Flow:
    multiplier = pick(*[1] * 6, 2, 3, 8)
    depth = channels(512 // multiplier)
    x = image(kind, depth, (1 << (17 if kind in ("int16", "hybrid") else 21)) // (depth * multiplier))
    return depthwise(x, window(x, [2, 3, 3, 3, 3, 4, 5, 5, 7, 9]), multiplier)


@draws("chain", "f32 fp16 int8 uint8", times=3)
def chain(kind: str) -> Flow:
    depth = channels(96)
    x = image(kind, depth, pixels_for(300 * max(depth, 16) ** 2 // 8))
    taps = Window((pick(3, 3, 5),) * 2, pick(1, 1, 2))

    def squeeze_and_excite() -> Flow:
        gate = sigmoid(conv(conv(mean(x, [1, 2]), max(1, depth // 4), relu=True), depth))
        return gate.then(op("MUL", x.tensor, gate.tensor, using=options("Mul")), "mul", x.shape)

    def two_branches() -> Flow:
        left, right = conv(x, channels(64)), conv(x, channels(64), Window((3, 3)))
        right.tensor.type = left.type
        joined = op("CONCATENATION", left.tensor, right.tensor, using=options("Concatenation", axis=3))
        shape = [*x.shape[:3], left.shape[3] + right.shape[3]]
        return right.then(joined, f"beside 1x1 to {left.shape[3]}", shape, left.macs)

    return pick(
        lambda: conv(depthwise(x, taps), channels(96)),
        lambda: conv(depthwise(conv(x, 4 * depth, relu=True), taps), depth),
        lambda: conv(activate(depthwise(activate(conv(x, 4 * depth)), taps)), depth),
        lambda: activate(conv(x, channels(96), pick(Window(), taps))),
        lambda: activate(
            conv(depthwise(x, Window((3, 3))), depth).map("ADD", x.tensor, using=options("Add"))
        ),
        lambda: pool(conv(x, channels(64), Window((3, 3)), relu=True), "MAX_POOL_2D", pick(2, 3), 2),
        lambda: activate(elementwise_on(elementwise_on(x))),
        squeeze_and_excite,
        two_branches,
    )()


def elementwise_on(x: Flow) -> Flow:
    name = pick("ADD", "SUB", "MUL", "MAXIMUM", "SQUARED_DIFFERENCE")
    other = data(pick(x.shape, x.shape, [x.shape[3]], [1], [*x.shape[:3], 1]), x.type)
    if name == "MAXIMUM":
        return x.map(name, other, out=x.type)
    using = options(name.title().replace("_", ""))
    return x.map(name, other, using=using, out=rescaled(x.type, 2 if name in ("ADD", "SUB") else 8))


@draws("map", "f32 f32 int8 uint8 int16", times=3)
def elementwise(kind: str) -> Flow:
    x = image(kind, channels())
    converted = Q8 if x.type is F32 else F32
    makers: list[Callable[[], Flow]] = [
        *[lambda: elementwise_on(x)] * 4,
        lambda: activate(x),
        lambda: sigmoid(x),
        lambda: x.map("TANH", out=in_unit_range(x.type, signed=True)),
        lambda: x.map(pick("RELU", "ABS", "GELU", "EXP", "ELU")),
        lambda: x.map("QUANTIZE" if x.type is F32 else "DEQUANTIZE", out=converted),
    ]
    return pick(*makers)()


@draws("copy", "f32 int8", times=2)
def copy(kind: str) -> Flow:
    x = image(kind, channels())
    _, height, width, depth = x.shape

    def moved(name: str, *operands: Sequence[object], using: object = None) -> Flow:
        result = op(name, x.tensor, *(constant(np.array(operand)) for operand in operands), using=using)
        return x.then(result, " ".join([name.lower(), *map(str, operands)]))

    def join() -> Flow:
        other = data([1, height, width, channels(64)], x.type)
        return x.map("CONCATENATION", other, using=options("Concatenation", axis=3), out=x.type)

    return pick(
        lambda: moved("TRANSPOSE", pick([0, 3, 1, 2], [0, 2, 3, 1], [0, 2, 1, 3], [0, 1, 3, 2])),
        lambda: moved("PAD", pick([[0, 0], [1, 1], [1, 1], [0, 0]], [[0, 0], [0, 0], [0, 0], [0, 5]])),
        lambda: moved("SLICE", [0, 0, 0, depth // 2], [1, height, width, depth - depth // 2]),
        lambda: moved("STRIDED_SLICE", [0] * 4, x.shape, [1, 2, 2, 1], using=options("StridedSlice")),
        lambda: moved("TILE", pick([1, 2, 1, 1], [1, 1, 1, 2])),
        lambda: moved("DEPTH_TO_SPACE", using=options("DepthToSpace", blockSize=2)),
        join,
    )()


@draws("gather", "f32 int8")
def gather(kind: str) -> Flow:
    x = source([pick(100, 3000), channels()], kind)
    axis = pick(0, 0, 1)
    indices = data([pick(16, 128, 1000)], I32, (0, x.shape[axis] - 1))
    result = op("GATHER", x.tensor, indices, using=options("Gather", axis=axis))
    return x.then(result, f"gather {indices.shape[0]} along {axis}")


@draws("reduce", "f32 f32 int8 uint8", times=2)
def reduce(kind: str) -> Flow:
    x = image(kind, channels())
    if between(0, 4) == 0:
        return x.map("ARG_MAX", constant(3), out=I64, using=options("ArgMax", outputType=4))
    return mean(x, pick([1, 2], [1, 2], [3], [1], [2]), pick("MEAN", "MEAN", "SUM", "REDUCE_MAX"))


@draws("window", "f32 f32 int8 uint8", times=2)
def pooling(kind: str) -> Flow:
    size, stride = pick((2, 2), (2, 2), (3, 2), (3, 1), (4, 4), (5, 1), (7, 7))
    return pool(image(kind, channels()), pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), size, stride)


@draws("normalize", "f32 f32 int8 uint8")
def normalize(kind: str) -> Flow:
    x = image(kind, pick(channels(), 1000), 1 << 14)
    if between(0, 3) == 0:
        return x.map("L2_NORMALIZATION", using=options("L2Norm"), out=in_unit_range(x.type, signed=True))
    return x.map("SOFTMAX", using=options("Softmax", beta=1.0), out=in_unit_range(x.type, signed=False))


@draws("resize", "f32 int8 uint8")
def resize(kind: str) -> Flow:
    depth = channels(128)
    x = image(kind, depth, (1 << 18) // depth)
    factor = pick(2, 2, 4, 0.5, 1.7)
    size = [max(1, round(side * factor)) for side in x.shape[1:3]]
    table = pick("ResizeBilinear", "ResizeNearestNeighbor")
    name = "RESIZE_BILINEAR" if table == "ResizeBilinear" else "RESIZE_NEAREST_NEIGHBOR"
    result = op(name, x.tensor, constant(size), using=options(table, halfPixelCenters=chance()))
    return x.then(result, f"{name.lower()} by {factor}")


def draw_case() -> tuple[str, Callable[[], Flow]]:
    """The family and the type, and a function that draws the rest."""
    family, draw, kinds = pick(*DRAWS)
    kind = pick(*kinds)
    return f"{family} {kind}", lambda: draw(kind)

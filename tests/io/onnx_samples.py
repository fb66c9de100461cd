"""Small ONNX models for what the node tests leave out, in ONNX's own text form, each with the shapes to try.

Run as a program, it writes them into a folder as the fuzzer's corpus.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Values = tuple[int, ...] | NDArray[Any]
random = np.random.default_rng(1)


def as_array(values: Values) -> NDArray[Any]:
    """A shape stands for seeded floats."""
    return random.uniform(-1, 1, values).astype(np.float32) if isinstance(values, tuple) else values


def integers(dtype: str, *shape: int) -> NDArray[Any]:
    # Products of small weights cannot saturate in ONNX Runtime.
    low, high = {"int8": (-60, 60), "uint8": (0, 255), "int32": (-500, 500)}[dtype]
    return random.integers(low, high, shape).astype(dtype)


@dataclass
class Case:
    text: str
    turns: list[list[Values]]
    constants: dict[str, Values] = field(default_factory=dict)
    opset: int = 17
    bound: float = 1e-5

    def model(self) -> onnx.ModelProto:
        header = f'<ir_version: 10, opset_import: ["" : {self.opset}, "local" : 1]>'
        model = onnx.parser.parse_model(f"{header} case {self.text}")
        for name, values in self.constants.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(as_array(values), name))
        return model

    def feeds(self) -> list[dict[str, NDArray[Any]]]:
        names = [port.name for port in self.model().graph.input]
        return [dict(zip(names, map(as_array, turn), strict=True)) for turn in self.turns]


def unary(
    nodes: str,
    shapes: list[tuple[int, ...]],
    outputs: str = "y",
    opset: int = 17,
    bound: float = 1e-5,
    **constants: Values,
) -> Case:
    """From `x`, whose dimensions are free if there are several shapes."""
    extents = ",".join(str(extent) if len(shapes) == 1 else "?" for extent in shapes[0])
    ports = ", ".join(name if " " in name else f"float[] {name}" for name in outputs.split(", "))
    return Case(
        f"(float[{extents}] x) => ({ports}) {{ {nodes} }}",
        [[shape] for shape in shapes],
        constants,
        opset,
        bound,
    )


def ints(*values: int) -> NDArray[Any]:
    return np.array(values, np.int64)


def reals(*values: float) -> NDArray[Any]:
    return np.array(values, np.float32)


def scalar(value: float, dtype: str = "float32") -> NDArray[Any]:
    return np.array(value, dtype)


SEQUENCES: list[tuple[int, ...]] = [(1, 4, 9), (2, 4, 14)]
IMAGES: list[tuple[int, ...]] = [(1, 4, 7, 9), (2, 4, 10, 6)]
VOLUMES: list[tuple[int, ...]] = [(1, 4, 5, 6, 7), (2, 4, 6, 5, 5)]
STEPS: list[tuple[int, ...]] = [(5, 2, 3), (1, 2, 3)]

WINDOWS = {
    "conv_1d": unary(
        "y = Conv<strides=[2], pads=[2,1], dilations=[2]>(x, w, b)", SEQUENCES, w=(6, 4, 3), b=(6,)
    ),
    "conv_groups": unary(
        'y = Conv<group=2, auto_pad="SAME_LOWER", strides=[2,2]>(x, w)', IMAGES, w=(6, 2, 2, 3)
    ),
    "conv_depthwise": unary(
        'y = Conv<group=4, auto_pad="SAME_UPPER", strides=[2,1]>(x, w, b)', IMAGES, w=(8, 1, 3, 2), b=(8,)
    ),
    "conv_3d": unary("y = Conv<group=2, pads=[1,0,1,0,1,1]>(x, w, b)", VOLUMES, w=(6, 2, 2, 3, 2), b=(6,)),
    "transposed_1d": unary(
        "y = ConvTranspose<strides=[4], pads=[2,2]>(x, w, b)", SEQUENCES, w=(4, 3, 8), b=(3,)
    ),
    "transposed_same": unary(
        'y = ConvTranspose<strides=[2,2], auto_pad="SAME_LOWER">(x, w)', IMAGES, w=(4, 3, 3, 5)
    ),
    "transposed_depthwise": unary(
        "y = ConvTranspose<group=4, strides=[2], pads=[1,1], output_padding=[1]>(x, w, b)",
        SEQUENCES,
        w=(4, 1, 3),
        b=(4,),
    ),
    "transposed_dilated": unary(
        "y = ConvTranspose<group=2, strides=[3,2], dilations=[1,2], pads=[3,0,1,2]>(x, w)",
        IMAGES,
        w=(4, 3, 2, 3),
    ),
    "pool_1d": unary("y = AveragePool<kernel_shape=[3], strides=[2], pads=[1,1], ceil_mode=1>(x)", SEQUENCES),
    "pool_indices": unary(
        "y, i = MaxPool<kernel_shape=[2,3], dilations=[2,1], pads=[1,1,0,1]>(x)", IMAGES, "y, int64[] i"
    ),
}


def resize(attributes: str, shapes: list[tuple[int, ...]], *scales: float) -> Case:
    return unary(f'y = Resize<{attributes}>(x, "", s)', shapes, s=reals(*scales))


RESIZES = {
    f"resize_{mode}_{coordinates}_{scales[0]}": resize(
        f'mode="{mode}", coordinate_transformation_mode="{coordinates}"', IMAGES, 1, 1, *scales
    )
    for mode in ("nearest", "linear")
    for coordinates in ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    for scales in ((2, 3), (0.75, 1.3))
} | {
    "resize_1d": resize('mode="linear"', SEQUENCES, 1, 1, 4),
    "resize_3d": resize('mode="linear"', VOLUMES, 1, 1, 2, 2, 0.5),
    "resize_channels_last": resize('mode="linear"', IMAGES, 1, 2, 2, 1),
    "resize_to_computed_sizes": unary(
        """shape = Shape<end=2>(x) sizes = Concat<axis=0>(shape, pixels)
        y = Resize<mode="linear", coordinate_transformation_mode="pytorch_half_pixel">(x, "", "", sizes)""",
        IMAGES,
        pixels=ints(11, 5),
    ),
    "resize_10": unary("y = Resize(x, s)", IMAGES, opset=10, s=reals(1, 1, 0.6, 1.5)),
    "upsample_7": unary('y = Upsample<mode="linear", scales=[1.0,1.0,2.0,2.0]>(x)', IMAGES, opset=7),
}

OLD_OPSETS = {
    "softmax_flattens": unary(
        "y = Softmax<axis=2>(x) z = LogSoftmax(x) h = Hardmax(x)", IMAGES, "y, z, h", 11
    ),
    "attributes_before_inputs": unary(
        """a = Slice<starts=[1,-5], ends=[9223372036854775807,-1], axes=[1,3]>(x)
        b = Pad<pads=[0,1,2,0,0,0,1,3], value=1.5>(a) c = Clip<min=-0.5>(b) d = Unsqueeze<axes=[4,0]>(c)
        e = Squeeze<axes=[0]>(d) f, g = Split<axis=1, split=[1,3]>(e) y = ReduceSum<axes=[1,3], keepdims=0>(g)
        z, i = TopK<k=2, axis=2>(x) u = Dropout<ratio=0.3>(f)""",
        IMAGES,
        "y, z, int64[] i, u",
        9,
    ),
    "groups_have_scales": unary(
        "y = GroupNormalization<num_groups=2>(x, s, b)", IMAGES, opset=21, s=(4,), b=(4,)
    ),
}


def einsum(equation: str, *shapes: tuple[int, ...]) -> Case:
    names = [f"x{at}" for at in range(len(shapes))]
    ports = [f"float[{','.join('?' * len(shape))}] {name}" for name, shape in zip(names, shapes, strict=True)]
    node = f'y = Einsum<equation="{equation}">({", ".join(names)})'
    return Case(f"({', '.join(ports)}) => (float[] y) {{ {node} }}", [list(shapes)])


EINSUMS = {
    "einsum_heads": einsum("bhqd,bkhd->bqhk", (2, 3, 4, 5), (2, 6, 3, 5)),
    "einsum_diagonal": einsum("...ii ->...i", (3, 5, 5)),
    "einsum_implied": einsum("kj,ji", (2, 3), (3, 4)),
    "einsum_outer": einsum("i,j->ij", (3,), (4,)),
    "einsum_of_three": einsum("...ab,...bc,cd->...d", (2, 3, 4), (1, 4, 5), (5, 2)),
    "einsum_inner": einsum("ijk,ijk->", (2, 3, 4), (2, 3, 4)),
}


def recurrent(kind: str, gates: int, attributes: str, more_inputs: str = "", **constants: Values) -> Case:
    outputs = "y, h, c" if kind == "LSTM" else "y, h"
    node = (
        f'{outputs} = {kind}<hidden_size=4, direction="bidirectional"{attributes}>(x, w, r, b{more_inputs})'
    )
    constants |= {"w": (2, 4 * gates, 3), "r": (2, 4 * gates, 4), "b": (2, 8 * gates)}
    return unary(node, STEPS[:1] if "lengths" in constants else STEPS, outputs, 17, 1e-4, **constants)


LENGTHS = np.array([3, 5], np.int32)
RECURRENT = {
    "lstm": recurrent("LSTM", 4, "", ', "", h0, c0, p', h0=(2, 2, 4), c0=(2, 2, 4), p=(2, 12)),
    "lstm_lengths": recurrent(
        "LSTM",
        4,
        ", clip=0.7",
        ", lengths, h0, c0, p",
        lengths=LENGTHS,
        h0=(2, 2, 4),
        c0=(2, 2, 4),
        p=(2, 12),
    ),
    "lstm_coupled": recurrent("LSTM", 4, ", input_forget=1"),
    "gru": recurrent("GRU", 3, "", ', "", h0', h0=(2, 2, 4)),
    "gru_reset_after": recurrent("GRU", 3, ", linear_before_reset=1"),
    "gru_lengths": recurrent("GRU", 3, ", linear_before_reset=1", ", lengths", lengths=LENGTHS),
    "gru_functions": recurrent(
        "GRU",
        3,
        ', activations=["HardSigmoid","Softsign","Sigmoid","LeakyRelu"]'
        ", activation_alpha=[0.3,0.1], activation_beta=[0.4]",
    ),
    "rnn": recurrent("RNN", 1, ', activations=["Relu","Tanh"]'),
}

CODING: dict[str, Values] = {"s": scalar(0.01), "z": scalar(120, "uint8"), "t": scalar(0.05)}
CHANNELS: dict[str, Values] = {"ws": reals(0.01, 0.02, 0.005, 0.01), "wz": np.zeros(4, np.int8)}
QUANTIZE = "q = QuantizeLinear(x, s, z) "
# One step of the output is this share of its range.
STEP = 0.02


def quantized(
    nodes: str, shapes: list[tuple[int, ...]], outputs: str = "y", bound: float = 1e-5, **constants: Values
) -> Case:
    return unary(nodes, shapes, outputs, 17, bound, **(CODING | CHANNELS | constants))


QUANTIZED = {
    "weights_only": quantized(
        "f = DequantizeLinear<axis=0>(w, ws, wz) y = Conv<group=4>(x, f)",
        SEQUENCES,
        w=integers("int8", 4, 1, 3),
    ),
    "weights_of_a_product": quantized(
        "f = DequantizeLinear(w, ws, wz) y = MatMul(x, f)", STEPS, bound=STEP, w=integers("int8", 3, 4)
    ),
    "around_a_convolution": quantized(
        QUANTIZE
        + """d = DequantizeLinear(q, s, z) k = QuantizeLinear<axis=0>(w, ws, wz)
        f = DequantizeLinear<axis=0>(k, ws, wz) c = Conv<pads=[1,1,1,1]>(d, f) p = QuantizeLinear(c, t, z)
        m = MaxPool<kernel_shape=[2,2]>(p) y = DequantizeLinear(m, t, z)""",
        IMAGES,
        bound=STEP,
        w=(4, 4, 3, 3),
        # Without VNNI, ONNX Runtime's sums of two products saturate unless the weights fit in seven bits.
        ws=reals(0.04, 0.08, 0.05, 0.06),
    ),
    "qlinear_conv": quantized(
        QUANTIZE
        + "c = QLinearConv<pads=[1,0,1,0]>(q, s, z, w, ws, wz, t, z, b) y = DequantizeLinear(c, t, z)",
        IMAGES,
        bound=STEP,
        w=integers("int8", 4, 4, 3, 3),
        b=integers("int32", 4),
    ),
    "qlinear_matmul": quantized(
        QUANTIZE + "c = QLinearMatMul(q, s, z, w, ws, wz, s, z) y = DequantizeLinear(c, s, z)",
        STEPS,
        bound=STEP,
        w=integers("int8", 3, 4),
    ),
    "dynamic_matmul": quantized(
        "q, a, b = DynamicQuantizeLinear(x) y = MatMulInteger(q, w, b, v)",
        STEPS,
        "int32[] y",
        w=integers("int8", 3, 4),
        v=integers("int8", 4),
    ),
    "dynamic_conv": quantized(
        "q, a, b = DynamicQuantizeLinear(x) "
        "y = ConvInteger<group=2, pads=[1,1,1,1], strides=[2,1]>(q, w, b, z)",
        IMAGES,
        "int32[] y",
        w=integers("uint8", 6, 2, 3, 3),
    ),
    "stored_integers_are_plain": quantized(
        QUANTIZE + "p = QuantizeLinear(x, t, z) y = Concat<axis=0>(q, p) f = Cast<to=1>(q)",
        STEPS,
        "uint8[] y, f",
    ),
}

YES, NO = np.array(True), np.array(False)
CONTROL = {
    "branch_that_does_not_fit": Case(
        """(bool c, float[?,?] x) => (float[] y) {
          y = If(c) <then_branch = a () => (float[] p) { p = MatMul(x, w) },
                     else_branch = b () => (float[] q) { q = Reshape(x, shape) }> }""",
        [[YES, (2, 3)], [NO, (5, 4)], [YES, (1, 3)]],
        {"w": (3, 4), "shape": ints(2, 10)},
    ),
    "branch_on_a_shape": unary(
        """n = Shape<start=2>(x) c = Equal(n, one)
        s = If(c) <then_branch = a () => (float[] p) { p = Squeeze(x, last) },
                   else_branch = b () => (float[] q) { q = Identity(x) }>
        y = Identity(s)""",
        [(2, 3, 1), (2, 3, 4)],
        one=ints(1),
        last=ints(2),
    ),
    "loop": Case(
        """(int64 n, float[?] x) => (float[] last, float[] all) {
          last, all = Loop(n, "", x)
            <body = g (int64 i, bool c, float[?] v) => (bool d, float[] w, float[] s) {
            d = Identity(c) f = Cast<to=1>(i) s = Mul(x, f) w = Concat<axis=0>(v, s) }> }""",
        [[np.array(3), (2,)], [np.array(1), (4,)]],
    ),
    "loop_until": Case(
        """(bool go, float[2] x) => (float[] y) {
          y = Loop("", go, x) <body = g (int64 i, bool c, float[2] v) => (bool d, float[] w) {
            big = Greater(i, two)
            w = If(big) <then_branch = a () => (float[] p) { p = Add(v, x) },
                         else_branch = b () => (float[] q) { q = Mul(v, k) }>
            d = Less(i, five) }> }""",
        [[YES, (2,)], [NO, (2,)]],
        {"two": np.array(2), "five": np.array(5), "k": (2,)},
    ),
    "functions": Case(
        """(float[?,3] x) => (float[] y, float[] z) { y = local.Outer<slope=0.5>(x) z = local.Inner(x, top) }
        <domain: "local", opset_import: ["" : 17, "local" : 1]>
        Outer <slope> (a) => (b) { t = local.Inner<alpha: float = @slope>(a) b = Add(t, a) }
        <domain: "local", opset_import: ["" : 17]>
        Inner <alpha: float = 0.25> (a, high) => (b) {
          t = LeakyRelu<alpha: float = @alpha>(a) b = Clip(t, "", high) }""",
        [[(2, 3)], [(5, 3)]],
        {"top": scalar(0.1)},
    ),
}

SIZES_FROM_DATA = {
    "masked_assignment": unary(
        """m = Greater(x, zero) n = NonZero(m) i = Transpose(n) v = GatherND(x, i)
        w = Mul(v, v) y = ScatterND(x, i, w)
        none = Greater(x, two) o = NonZero(none) j = Transpose(o)
        u = GatherND(x, j) z = ScatterND(x, j, u)""",
        STEPS,
        "y, z",
        zero=scalar(0),
        two=scalar(2),
    ),
    "range": Case(
        "(int64 a, int64 b) => (int64[] y) { y = Range(a, b, step) }",
        [[np.array(2), np.array(9)], [np.array(5), np.array(1)]],
        {"step": np.array(3)},
    ),
    "negative_indices": unary(
        "y = Gather<axis=2>(x, i) z = Gather<axis=-1>(x, last)",
        IMAGES,
        "y, z",
        i=ints(-1, 0, -3),
        last=np.array(-1),
    ),
    "edges": unary(
        'y = Pad<mode="edge">(x, p) z = Flatten<axis=2>(y) t = Trilu(z)',
        IMAGES,
        "t",
        p=ints(0, 0, 2, 1, 0, 0, 0, 3),
    ),
}

CASES = WINDOWS | RESIZES | OLD_OPSETS | EINSUMS | RECURRENT | QUANTIZED | CONTROL | SIZES_FROM_DATA

if __name__ == "__main__":
    for case_name, case in CASES.items():
        onnx.save(case.model(), Path(sys.argv[1]) / f"{case_name}.onnx")

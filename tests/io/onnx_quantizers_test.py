"""Files as ONNX Runtime's quantisers write them give its results, on the kernels that they are meant for."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx_replaying import assert_agrees, replay
from onnx_samples import IMAGES, Case, Values, integers, random, unary
from onnxruntime import quantization

ROWS: list[tuple[int, ...]] = [(2, 5, 72), (1, 1, 72)]


def saved(model: onnx.ModelProto, folder: Path) -> Path:
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def layers(path: Path, case: Case) -> str:
    """The table of a run's layers and kernels."""
    shape = "x".join(map(str, case.feeds()[0]["x"].shape))
    command = [os.environ["WEFT_COMMAND"], "run", path, "--shape", f"x={shape}", "--profile"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("Operator")[-1]


def convolutions() -> Case:
    nodes = """a = Conv<pads=[1,1,1,1]>(x, w, b) r = Relu(a) d = Conv<group=8, pads=[1,1,1,1]>(r, v)
        c = Conv(d, u) y = Add(c, r)"""
    return unary(nodes, IMAGES, w=(8, 4, 3, 3), b=(8,), v=(8, 1, 3, 3), u=(8, 8, 1, 1))


def plain_model(case: Case) -> onnx.ModelProto:
    model = case.model()
    del model.opset_import[1:]
    return model


@pytest.mark.parametrize("backends", ["cpu", "opencl"])
@pytest.mark.parametrize(
    ("case", "is_matmul"),
    [
        (unary("p = MatMul(x, w) s = Add(p, b) y = Relu(s)", ROWS, w=(72, 20), b=(20,)), True),
        (convolutions(), False),
    ],
)
def test_dynamic_quantization(case: Case, is_matmul: bool, backends: str, tmp_path: Path) -> None:
    path = tmp_path / "model.onnx"
    kind = quantization.QuantType.QInt8 if is_matmul else quantization.QuantType.QUInt8
    quantization.quantize_dynamic(
        plain_model(case), path, per_channel=is_matmul, reduce_range=True, weight_type=kind
    )
    assert_agrees(path, case.feeds(), tmp_path, 1e-2, backends)
    table = layers(path, case)
    assert table.count("gemm dynamic 8-bit") == (1 if is_matmul else 2)
    assert "BatchMatMul" not in table
    assert not is_matmul or len(table.splitlines()) == 3


@pytest.mark.parametrize("kind", [quantization.QuantType.QInt8, quantization.QuantType.QUInt8])
def test_static_quantization(kind: quantization.QuantType, tmp_path: Path) -> None:
    case = convolutions()
    feeds = iter(case.feeds())

    class Reader(quantization.CalibrationDataReader):
        def get_next(self):
            return next(feeds, None)

    path = tmp_path / "model.onnx"
    onnx.save(plain_model(case), path)
    quantization.quantize_static(
        path, path, Reader(), per_channel=True, reduce_range=True, activation_type=kind
    )
    assert_agrees(path, case.feeds(), tmp_path, 5e-2)
    table = layers(path, case)
    assert "gemm 8-bit" in table
    assert (table.count(" Quantize "), table.count(" Dequantize "), table.count(" Transpose ")) == (1, 1, 2)


def n_bits(bits: int, block: int, more: str = "", level: int = 0, **others: Values) -> Case:
    blocks = -(-72 // block)
    constants = {"w": integers("uint8", 20, blocks, block * bits // 8), "s": (20 * blocks,), "b": (20,)}
    constants |= {"z": integers("uint8", 20 * -(-blocks * bits // 8))} | others
    attributes = f"K=72, N=20, bits={bits}, block_size={block}, accuracy_level={level}"
    return unary(f"y = com.microsoft.MatMulNBits<{attributes}>(x, w, s{more})", ROWS, **constants)


@pytest.mark.parametrize(
    ("case", "bound"),
    [
        (n_bits(4, 32), 1e-5),
        (n_bits(4, 16, ', z, "", b'), 1e-5),
        (n_bits(8, 64, ", z"), 1e-5),
        (n_bits(2, 32), 1e-5),
        (n_bits(4, 32, ", z", level=4), 1e-2),
    ],
)
def test_mat_mul_n_bits(case: Case, bound: float, tmp_path: Path) -> None:
    assert_agrees(saved(case.model(), tmp_path), case.feeds(), tmp_path, bound)


def with_nibbles(case: Case, *names: str) -> onnx.ModelProto:
    model = case.model()
    for tensor in model.graph.initializer:
        if tensor.name in names:
            values = onnx.numpy_helper.to_array(tensor)
            code = onnx.TensorProto.INT4 if values.dtype == np.int8 else onnx.TensorProto.UINT4
            nibbles = values.astype(onnx.helper.tensor_dtype_to_np_dtype(code))
            tensor.CopyFrom(onnx.numpy_helper.from_array(nibbles, tensor.name))
    return model


@pytest.mark.parametrize(("dtype", "bits"), [("int8", 4), ("uint8", 4), ("int8", 8), ("uint8", 8)])
@pytest.mark.parametrize(
    ("nodes", "outputs_first"),
    [
        ("d = DequantizeLinear<axis=0, block_size=32>(w, s, z) y = MatMul(x, d)", False),
        ("d = DequantizeLinear<axis=1, block_size=32>(w, s) y = Gemm<transB=1>(x, d)", True),
        ("d = DequantizeLinear<axis=-1, block_size=32>(w, s, z) t = Transpose(d) y = MatMul(x, t)", True),
    ],
)
def test_blocked_dequantize_linear(
    nodes: str, outputs_first: bool, dtype: str, bits: int, tmp_path: Path
) -> None:
    lowest = -(2 ** (bits - 1)) if dtype == "int8" else 0
    stored, zeros = (random.integers(lowest, lowest + 2**bits, (21, size)).astype(dtype) for size in (71, 3))
    scales = random.uniform(-1, 1, (21, 3)).astype(np.float32)
    constants = {
        name: values if outputs_first else values.T
        for name, values in zip("wzs", (stored, zeros, scales), strict=True)
    }
    case = unary(nodes, [(3, 71)], opset=21, **constants)
    path = saved(with_nibbles(case, *("wz" if bits == 4 else "")), tmp_path)
    steps = stored.astype(float) - (zeros.repeat(32, 1)[:, :71] if "z)" in nodes else 0)
    feeds = case.feeds()
    wanted = feeds[0]["x"] @ (steps * scales.repeat(32, 1)[:, :71]).T
    np.testing.assert_allclose(replay(path, feeds, tmp_path)[0][0], wanted, atol=1e-5 * np.abs(wanted).max())
    assert " blocks " in layers(path, case)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (n_bits(4, 32, ", z", z=(20, 3)), "packed bytes"),
        (n_bits(4, 32, ", z, g", g=np.zeros(72, np.int32)), "g_idx"),
        (n_bits(4, 32, s=(7,)), "expected 60 for its blocks"),
        (n_bits(4, 32, w=integers("uint8", 20, 2, 16)), "20 rows of 48 bytes"),
        (
            unary("y = QuantizeLinear(x, s, n)", [(2,)], "int8[] y", 21, s=(), n=np.array(0, np.int8)),
            "4 bits",
        ),
    ],
)
def test_refuses_what_it_does_not_honour(case: Case, message: str, tmp_path: Path) -> None:
    with pytest.raises(RuntimeError, match=message):
        replay(saved(with_nibbles(case, "n"), tmp_path), case.feeds(), tmp_path)

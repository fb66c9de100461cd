"""Compares `weft run` with LiteRT's reference kernels, and tries models that must be refused."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from builtin_cases import CASES, I8, W8, Case
from model_builder import F32, I32, Model, Type, constant, data, op, options, sparse, weights
from numpy.typing import NDArray


def run_litert(case: Case) -> list[NDArray[Any]]:
    model = Model(case.oracle) if case.oracle else case.model()
    kernels = OpResolverType.BUILTIN_REF
    if case.name.startswith("LOCAL_RESPONSE_NORMALIZATION"):
        # The reference kernel's window stops one channel short, unlike the optimised kernel's.
        kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return interpret(model, kernels)


def interpret(model: Model, kernels: OpResolverType = OpResolverType.BUILTIN_REF) -> list[NDArray[Any]]:
    interpreter = Interpreter(model_content=model.serialize(), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for index, values in zip(model.graph.inputs, model.inputs, strict=True):
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    return [interpreter.get_tensor(index) for index in model.graph.outputs]


def run_weft(model: Model, folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    (folder / "model.tflite").write_bytes(model.serialize())
    command = [os.environ["WEFT_COMMAND"], "run", "model.tflite", "--output-dir", ".", *arguments]
    for position, values in enumerate(model.inputs):
        np.save(folder / f"input_{position}.npy", values)
        command += ["--input", f"input_{position}.npy"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def assert_close(found: NDArray[Any], expected: NDArray[Any], element: Type) -> None:
    """The tolerances of the conformance vectors: 1e-5 for floats, one step when quantised, otherwise none."""
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    if found.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)
    elif element.scales:
        np.testing.assert_allclose(found.astype(np.int64), expected, rtol=0, atol=1)
    else:
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("backend", ["reference", "cpu", "opencl"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_builtin_agrees_with_litert(case: Case, backend: str, tmp_path: Path) -> None:
    model = case.model()
    expected = run_litert(case)
    result = run_weft(model, tmp_path, "--backend", backend, "--cache-dir", str(tmp_path.parent / "cache"))
    assert result.returncode == 0, result.stderr
    for position, output in enumerate(model.outputs):
        assert_close(np.load(tmp_path / f"output_{position}.npy"), expected[position], output.type)


def refusal(model: Model, folder: Path) -> str:
    result = run_weft(model, folder)
    assert result.returncode == 1, result.stderr
    return result.stderr


def test_one_message_lists_every_unsupported_operator(tmp_path: Path) -> None:
    model = Model(op("ATAN2", op("MyDecoder", op("ABS", op("ATAN2", op("UNIQUE", data([4])))))))
    message = refusal(model, tmp_path)
    assert [message.count(name) for name in ("UNIQUE", "ATAN2", "MyDecoder", "ABS")] == [1, 1, 1, 0]


def test_a_permutation_that_depends_on_an_input_is_refused(tmp_path: Path) -> None:
    message = refusal(Model(op("TRANSPOSE", data([4]), data([1], I32, span=(0, 0)))), tmp_path)
    assert "TRANSPOSE" in message
    assert "constant" in message


UNHONOURED = {
    "shuffled": ("FULLY_CONNECTED", options("FullyConnected", weightsFormat=1)),
    "quant_spec": ("FULLY_CONNECTED", options("FullyConnected", quantSpec=[1])),
    "fused activation": ("CONCATENATION", options("Concatenation", fusedActivationFunction=1)),
    "diagonals": (
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        options("UnidirectionalSequenceLSTM", diagonalRecurrentTensors=True),
    ),
    "only tanh": ("LSTM", options("LSTM", kernelType=1, fusedActivationFunction=1)),
    "count 3": ("PACK", options("Pack", valuesCount=3)),
    "type int64": ("ARG_MAX", options("ArgMax", outputType=4)),
}


@pytest.mark.parametrize("cause", UNHONOURED)
def test_an_option_that_is_not_honoured_is_refused(cause: str, tmp_path: Path) -> None:
    name, using = UNHONOURED[cause]
    assert cause in refusal(Model(op(name, data([2, 2]), data([2, 2]), using=using)), tmp_path)


def test_zero_points_of_channels_are_refused_where_they_would_be_lost(tmp_path: Path) -> None:
    x = data([2, 3], Type(np.int8, (0.1, 0.2), channel_offsets=(1, 2)))
    assert "zero point for each channel" in refusal(Model(op("RELU", x, out=I8)), tmp_path)


def put(*path: str | int, value: object) -> Callable[[Model], None]:
    """Sets the field that the path of attributes and indices leads to."""

    def damage(model: Model) -> None:
        holder: Any = model
        for step in path[:-1]:
            holder = holder[step] if isinstance(step, int) else getattr(holder, step)
        setattr(holder, str(path[-1]), value)

    return damage


INPUT, WEIGHTS, OUTPUT = (("graph", "tensors", index) for index in (0, 1, 3))
OPERATOR = ("graph", "operators", 0)
DAMAGE = [
    ("version", put("table", "version", value=2)),
    ("subgraph", put("table", "subgraphs", value=[])),
    ("operator code", put(*OPERATOR, "opcodeIndex", value=9)),
    ("tensor 99", put(*OPERATOR, "inputs", value=[0, 99, 2])),
    ("tensor -2", put(*OPERATOR, "inputs", value=[-2, 1, 2])),
    ("input 1", put(*OPERATOR, "inputs", value=[0])),
    ("before", put(*OPERATOR, "inputs", value=[3, 1, 2])),
    ("twice", put(*OPERATOR, "outputs", value=[0])),
    ("outputs", put(*OPERATOR, "outputs", value=[])),
    ("stride", put(*OPERATOR, "builtinOptions", "strideW", value=0)),
    ("padding", put(*OPERATOR, "builtinOptions", "padding", value=7)),
    ("activation", put(*OPERATOR, "builtinOptions", "fusedActivationFunction", value=9)),
    ("tensor 7", put("graph", "outputs", value=[7])),
    ("buffer 50", put(*WEIGHTS, "buffer", value=50)),
    ("bytes", put(*WEIGHTS, "shape", value=[2, 1, 1, 4])),
    ("-3", put(*INPUT, "shape", value=[1, -3, 4, 3])),
    ("elements", put(*INPUT, "shape", value=[2**31 - 1] * 4)),
    ("rank", put(*INPUT, "shape", value=[1] * 7)),
    ("type", put(*INPUT, "type", value=5)),
    ("scale", put(*OUTPUT, "quantization", "scale", value=[0.0])),
    ("scale", put(*INPUT, "quantization", "scale", value=[np.nan])),
    ("scales", put(*WEIGHTS, "quantization", "quantizedDimension", value=3)),
    ("zero point", put(*INPUT, "quantization", "zeroPoint", value=[2**40])),
    ("outside", lambda model: vars(model.table.buffers[1]).update(data=None, offset=2**63, size=2**63 + 6)),
]


@pytest.mark.parametrize(("cause", "damage"), DAMAGE, ids=[cause for cause, _ in DAMAGE])
def test_damage_is_named(cause: str, damage: Callable[[Model], None], tmp_path: Path) -> None:
    kernel, bias = weights((2, 1, 1, 3), W8.scaled(0.1, 0.2)), constant([1, 2], I32.scaled(0.003, 0.006))
    model = Model(
        op("CONV_2D", data((1, 4, 4, 3), I8), kernel, bias, using=options("Conv2D", strideW=1, strideH=1))
    )
    assert run_weft(model, tmp_path).returncode == 0
    damage(model)
    assert cause in refusal(model, tmp_path)


@pytest.mark.parametrize("array", ["arraySegments", "arrayIndices"])
def test_sparse_indices_outside_the_tensor_are_refused(array: str, tmp_path: Path) -> None:
    matrix = sparse((6, 16), block=4)
    getattr(matrix.sparsity.dimMetadata[1], array).values[-1] = 200
    assert "sparse" in refusal(Model(op("FULLY_CONNECTED", data((1, 16)), matrix, None, out=F32)), tmp_path)

"""Compares weft's LSTMs with LiteRT's, on the second run so that the state counts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.schema_py_generated import TensorType
from litert_test import refusal, run_weft
from lstm_models import STATE_SLOTS, Kind, Lstm, basic_model, dequantized
from model_builder import F32, Model, Tensor, constant, given
from numpy.typing import NDArray

BACKENDS = ["reference", "cpu", "opencl"]


def litert_outputs(model: Model, runs: int = 2) -> list[NDArray[Any]]:
    interpreter = Interpreter(
        model_content=model.serialize(), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    for _ in range(runs):
        for index, values in zip(model.graph.inputs, model.inputs, strict=True):
            interpreter.set_tensor(index, values)
        interpreter.invoke()
    return [interpreter.get_tensor(index) for index in model.graph.outputs]


def weft_outputs(model: Model, backend: str, folder: Path) -> list[NDArray[Any]]:
    result = run_weft(
        model, folder, "--runs", "2", "--backend", backend, "--cache-dir", str(folder.parent / "cache")
    )
    assert result.returncode == 0, result.stderr
    return [np.load(folder / f"output_{position}.npy") for position in range(len(model.graph.outputs))]


def variants(kind: Kind) -> Iterator[Lstm]:
    """Every combination of groups, with the other options taking turns."""
    combinations = product((False, True), (False, True), (False, True), (0, 1, 2))
    for turn, (coupled, peephole, normalized, projection) in enumerate(combinations):
        # LiteRT's int8 peephole runs over P cells where there are U, so it is right only if those are equal.
        outputs = Lstm.units if kind == "int8" and peephole else 7
        yield Lstm(
            kind,
            steps=None if turn % 5 == 4 else 5,
            time_major=turn % 5 < 2,
            coupled=coupled,
            peephole=peephole,
            normalized=normalized,
            projection=outputs if projection else 0,
            projection_bias=projection == 2,
            cell_clip=0.6 * (turn % 2),
            projection_clip=0.25 * (turn % 4 == 1),
        )


# With no activation (code 0) LiteRT leaves the cell state out of the output, so that is not compared here.
FLOATS = [*variants("float"), *(Lstm(activation=code, steps=3, cell_clip=2) for code in (1, 2, 3))]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("lstm", FLOATS)
def test_float_agrees_with_litert(lstm: Lstm, backend: str, tmp_path: Path) -> None:
    model = lstm.model()
    np.testing.assert_allclose(
        weft_outputs(model, backend, tmp_path), litert_outputs(model), rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("lstm", list(variants("int8")))
def test_int8_gives_the_bytes_of_litert(lstm: Lstm, backend: str, tmp_path: Path) -> None:
    model = lstm.model()
    np.testing.assert_array_equal(weft_outputs(model, backend, tmp_path), litert_outputs(model))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("lstm", list(variants("hybrid"))[::5])
def test_hybrid_is_float_with_dequantised_weights(lstm: Lstm, backend: str, tmp_path: Path) -> None:
    operands = lstm.operands()
    expected = litert_outputs(lstm.model([dequantized(tensor) for tensor in operands]))
    np.testing.assert_allclose(
        weft_outputs(lstm.model(operands), backend, tmp_path), expected, rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize("backend", BACKENDS)
def test_int16_is_close_to_float(backend: str, tmp_path: Path) -> None:
    """LiteRT has no kernel for int16 activations. This model also has no intermediate tensors."""
    lstm = Lstm("int16", intermediates=False)
    operands = lstm.operands()
    first, matrix, state = operands[0], operands[1], operands[STATE_SLOTS[0]]
    assert first
    assert matrix
    assert state

    def real(tensor: Tensor | None) -> Tensor | None:
        if tensor is None or tensor.values is None:
            return tensor and replace(tensor, type=F32)
        if tensor is first:
            return given(tensor.values * first.type.scales[0])
        if tensor.type.scales:
            return dequantized(tensor)
        return constant(tensor.values * first.type.scales[0] * matrix.type.scales[0], F32)

    expected = litert_outputs(replace(lstm, kind="float").model([real(tensor) for tensor in operands]))[0]
    found = weft_outputs(lstm.model(operands), backend, tmp_path)[0]
    np.testing.assert_allclose(found * state.type.scales[0], expected, atol=2e-3)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("quantized", [False, True])
def test_basic_kernel_agrees_with_litert(quantized: bool, backend: str, tmp_path: Path) -> None:
    model = basic_model(quantized)
    for found, expected in zip(weft_outputs(model, backend, tmp_path), litert_outputs(model), strict=True):
        np.testing.assert_allclose(found.astype(float), expected, rtol=1e-5, atol=1 if quantized else 1e-5)


def test_early_hybrid_models_call_signed_weights_uint8(tmp_path: Path) -> None:
    model = Lstm("hybrid").model()
    expected = weft_outputs(model, "cpu", tmp_path)
    for tensor in model.graph.tensors:
        if tensor.type == TensorType.INT8:
            tensor.type = TensorType.UINT8
    np.testing.assert_array_equal(weft_outputs(model, "cpu", tmp_path), expected)


def test_half_a_peephole_is_refused_by_name(tmp_path: Path) -> None:
    lstm = Lstm(peephole=True)
    operands = lstm.operands()
    operands[10] = None
    assert "cell_to_forget_weights" in refusal(lstm.model(operands), tmp_path)


def test_layer_normalisation_needs_its_scales(tmp_path: Path) -> None:
    assert "intermediate" in refusal(Lstm("int8", normalized=True, intermediates=False).model(), tmp_path)

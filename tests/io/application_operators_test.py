"""Compares the searches, scatters, spectra and custom operators with LiteRT, and tries their refusals."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from application_cases import (
    C64,
    CASES,
    DEVICE_CASES,
    MEDIAPIPE_CASES,
    RAW_SAME,
    RAW_VALID,
    detector,
    mapping,
    pooled,
    shaped,
    spectrum,
    struct,
)
from builtin_cases import Case
from litert_test import assert_close, refusal, run_weft
from model_builder import F32, I32, Model, Tensor, Type, constant, data, given, op, weights
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray


def run_litert(case: Case) -> list[NDArray[Any]]:
    model = case.model()
    kernels = OpResolverType.AUTO if case in MEDIAPIPE_CASES else OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_content=model.serialize(), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for index, values in zip(model.graph.inputs, model.inputs, strict=True):
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    outputs = [interpreter.get_tensor(index) for index in model.graph.outputs]
    if case.name.startswith("detection"):
        # In its fast mode LiteRT leaves the places past the count unwritten.
        filled = int(outputs[3][0]) * (2 if "two classes" in case.name else 1)
        for output in outputs[:3]:
            output[:, filled:] = 0
    return outputs


def outputs_of(model: Model, folder: Path, backend: str = "cpu") -> list[NDArray[Any]]:
    result = run_weft(model, folder, "--backend", backend, "--cache-dir", str(folder.parent / "cache"))
    assert result.returncode == 0, result.stderr
    return [np.load(folder / f"output_{position}.npy") for position in range(len(model.outputs))]


@pytest.mark.parametrize("backend", ["reference", "cpu", "opencl"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_operator_agrees_with_litert(case: Case, backend: str, tmp_path: Path) -> None:
    if backend == "opencl" and case not in DEVICE_CASES:
        backend = "opencl,cpu"
    for found, expected in zip(outputs_of(case.model(), tmp_path, backend), run_litert(case), strict=True):
        assert_close(found, expected, Type(expected.dtype))


def test_opencl_alone_refuses_an_operator_of_the_host(tmp_path: Path) -> None:
    result = run_weft(Model(op("CUMSUM", data([4]), constant(0))), tmp_path, "--backend", "opencl")
    assert result.returncode == 1
    assert "CumSum" in result.stderr


@pytest.mark.parametrize("regular", [False, True])
def test_detection_takes_a_batch_and_spare_labels(regular: bool, tmp_path: Path) -> None:
    """LiteRT has no batch, and does not write the labels that are more than its classes."""
    model = Model(*detector(use_regular_nms=regular, max_classes_per_detection=4))
    first = model.inputs
    second = [-values for values in first]
    alone = []
    for model.inputs in (first, second):
        alone.append(outputs_of(model, tmp_path))
    scores = alone[0][2][0]
    assert not (scores[8:] if regular else scores[3::4]).any()
    model.inputs = [np.concatenate(pair) for pair in zip(first, second, strict=True)]
    for index, values in zip(model.graph.inputs, model.inputs, strict=True):
        model.graph.tensors[index].shape = list(values.shape)
    for found, *expected in zip(outputs_of(model, tmp_path), *alone, strict=True):
        assert_close(found, np.concatenate(expected), F32)


@pytest.mark.parametrize(("padding", "pads"), [(RAW_VALID, (0, 0)), (RAW_SAME, (1, 1))])
def test_argmax_counts_as_mediapipe_does(padding: int, pads: tuple[int, int], tmp_path: Path) -> None:
    """LiteRT has no windows that overlap. MediaPipe gives the row-major position, plus a tenth."""
    model = Model(*pooled(data((1, 5, 6, 2)), struct(padding, 1, 1, 3, 3, 0)))
    padded = np.pad(model.inputs[0], ((0, 0), pads, pads, (0, 0)), constant_values=-np.inf)
    windows = sliding_window_view(padded, (3, 3), axis=(1, 2))
    windows = windows.reshape(*windows.shape[:4], -1)
    values, indices = outputs_of(model, tmp_path)
    assert_close(values, windows.max(axis=-1), F32)
    assert_close(indices, (windows.argmax(axis=-1) + 0.1).astype(np.float32), F32)


def transposed(using: bytes) -> Tensor:
    return op(
        "Convolution2DTransposeBias", data((1, 3, 3, 1)), weights((1, 2, 2, 1)), weights([1]), using=using
    )


def unpooled(indices: Type, stride: int) -> Tensor:
    using = struct(RAW_VALID, stride, stride, 2, 2, 0)
    return op("MaxUnpooling2D", data((1, 2, 2, 1)), data((1, 2, 2, 1), indices, span=(0, 3)), using=using)


BINS = spectrum((1, 8), [1, 8])
REFUSED = {
    "NEG on complex": op("REAL", op("NEG", BINS), out=F32),
    "output of the model is complex": BINS,
    "expected real": op("REAL", op("REAL", BINS, out=C64), out=F32),
    "powers of two": op("REAL", spectrum((1, 8), [1, 6]), out=F32),
    "an index is 5": op("UNSORTED_SEGMENT_SUM", data([2]), given([0, 5], I32), constant(5)),
    "num_classes": op("TFLite_Detection_PostProcess", data([4]), using=mapping(max_detections=1)),
    "background": detector(columns=5)[0],
    "iou_threshold": detector(nms_iou_threshold=1.5)[0],
    "FlexBuffers": op("AudioSpectrogram", data((9, 1)), using=b"\xff" * 9),
    "4 bytes": transposed(struct(RAW_SAME)),
    "padding": transposed(struct(0, 2, 2)),
    "activation": transposed(struct(RAW_SAME, 2, 2, 1)),
    "[1, 5, 5, 1]": shaped(transposed(struct(RAW_SAME, 2, 2)), 1, 5, 5, 1),
    "every size": pooled(data((1, 6, 6, 1)), struct(RAW_SAME, 3, 3, 3, 3))[0],
    "indices": unpooled(I32, stride=2),
    "strides": unpooled(F32, stride=1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusal_names_its_cause(cause: str, tmp_path: Path) -> None:
    assert cause in refusal(Model(REFUSED[cause]), tmp_path)


def test_damaged_options_never_crash(tmp_path: Path) -> None:
    sound = mapping(window_size=4, stride=2, magnitude_squared=True)
    for position, byte in enumerate(sound):
        damaged = sound[:position] + bytes([byte ^ 0x15]) + sound[position + 1 :]
        result = run_weft(Model(op("AudioSpectrogram", data((9, 1)), using=damaged)), tmp_path)
        assert result.returncode in (0, 1), result.stderr

"""ONNX's own node tests, for the operators that docs/onnx.md lists. One process runs them all."""

import os
import re
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.case.test_case import TestCase as Case

TYPES = {
    getattr(TensorProto, name)
    for name in ("FLOAT", "FLOAT16", "BOOL", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16")
}

# The cases that weft refuses if all dimensions are free, each with part of its reason.
NEED_FIXED_SHAPES = {
    "test_constantofshape_float_ones": "expected 1 integers",
    "test_constantofshape_int_zeros": "expected 1 integers",
    "test_convtranspose_kernel_shape": "behind a free dimension",
    "test_convtranspose_output_shape": "behind a free dimension",
    "test_resize_downsample_sizes_linear_pytorch_half_pixel": "behind a free dimension",
}


def documented_operators() -> set[str]:
    page = (Path(__file__).parents[2] / "docs/onnx.md").read_text(encoding="utf-8")
    table = page.split("## Operators")[1].split("\n#")[0]
    return set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", table, re.MULTILINE))))


def operators_of(graph: onnx.GraphProto) -> Iterator[str]:
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from operators_of(attribute.g)


@pytest.fixture(scope="module")
def cases() -> list[Case]:
    operators = documented_operators()

    def is_in_scope(case: Case) -> bool:
        graph = case.model.graph
        types = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
        is_plain = (
            len(graph.input) > 0 and "expanded" not in case.name and "training_dropout" not in case.name
        )
        return is_plain and types <= TYPES and set(operators_of(graph)) <= operators

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = list(filter(is_in_scope, collect_testcases()))
    assert len(found) >= 978
    return found


def as_array(value: object) -> np.ndarray:
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def write_case(case: Case, form: str, folder: Path) -> None:
    """Inputs after the first are data or constants, and with `free` the first has only free dimensions."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    folder.mkdir()
    for position, value in enumerate(case.data_sets[0][0]):
        if position == 0 or form == "data":
            np.save(folder / f"input_{position}.npy", as_array(value))
        else:
            name = model.graph.input[position].name
            model.graph.initializer.append(numpy_helper.from_array(as_array(value), name))
    if form == "free":
        for dimension in model.graph.input[0].type.tensor_type.shape.dim:
            dimension.dim_param = "any"
    (folder / "model").write_bytes(model.SerializeToString())


def fault_of(case: Case, form: str, folder: Path) -> str:
    if (folder / "refusal.txt").exists():
        reason = (folder / "refusal.txt").read_text(encoding="utf-8")
        expected_reason = NEED_FIXED_SHAPES.get(case.name) if form == "free" else None
        return "" if expected_reason and expected_reason in reason else f"refused: {reason}"
    for position, value in enumerate(case.data_sets[0][1]):
        found, expected = np.load(folder / f"output_{position}.npy"), as_array(value)
        if (found.shape, found.dtype) != (expected.shape, expected.dtype):
            return f"output {position} is {found.dtype}{found.shape}, not {expected.dtype}{expected.shape}"
        if expected.dtype.kind == "f":
            agrees = np.isclose(
                found.astype(float), expected.astype(float), case.rtol, case.atol, equal_nan=True
            )
        else:
            agrees = found == expected
        if not agrees.all():
            return f"output {position} has {found[~agrees][:4]}, not {expected[~agrees][:4]}"
    return ""


def check(cases: Sequence[Case], form: str, backends: str, work: Path) -> None:
    for case in cases:
        write_case(case, form, work / case.name)
    names = [case.name for case in cases]
    subprocess.run([os.environ["WEFT_REPLAY"], "--each", backends, *names], cwd=work, check=True)
    faults = [f"{case.name}: {fault}" for case in cases if (fault := fault_of(case, form, work / case.name))]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("form", ["data", "constants", "free"])
def test_every_case_on_the_cpu(cases: list[Case], form: str, tmp_path: Path) -> None:
    check(cases, form, "cpu", tmp_path)


def test_a_sample_on_opencl(cases: list[Case], tmp_path: Path) -> None:
    check(cases[:: int(os.environ.get("WEFT_ONNX_STEP", "25"))], "constants", "opencl,cpu", tmp_path)

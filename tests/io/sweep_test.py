"""Wherever LiteRT runs a random draw of a builtin, weft must run it too, and agree.

WEFT_SWEEP_DRAWS sets the number of draws for each builtin and type. WEFT_SWEEP_BACKENDS may add opencl,
where the draws take minutes of building programs.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from builtin_cases import Case, in_float
from builtin_sweep import BUILTINS, TYPES
from litert_test import assert_close, refusal, run_litert, run_weft
from model_builder import Model, Tensor, reseed
from numpy.typing import NDArray

DRAWS = int(os.environ.get("WEFT_SWEEP_DRAWS", "4"))
BACKENDS = os.environ.get("WEFT_SWEEP_BACKENDS", "reference,cpu").split(",")

# LiteRT's kernels for these stray from the real result, which is then the oracle. docs/tflite.md says how.
COARSE = {
    "q8": "NEG REDUCE_PROD",
    "q16": "EXP LOG SQRT RSQRT GELU LOGISTIC TANH SOFTMAX PRELU REDUCE_PROD RESIZE_BILINEAR "
    "EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL",
}
REFUSED = {("FLOOR_MOD", "f32")}


@dataclass
class Result:
    origin: str
    output: Tensor
    expected: NDArray[Any]


def draw(name: str, label: str, seed: int) -> list[Result]:
    """Empty if LiteRT refuses the model."""
    origin = f"{name} {label} {seed}"
    reseed(origin)
    case = Case(name, BUILTINS[name][0](name, TYPES[label]))
    try:
        expected = run_litert(case)
    except (RuntimeError, ValueError):
        return []
    outputs = case.model().outputs
    reads_unsigned = name == "FULLY_CONNECTED" and label == "q8" and expected[0].dtype == np.int16
    if reads_unsigned or name in COARSE.get(label, "").split():
        expected = run_litert(Case(name, in_float(outputs[0])))
    return [Result(origin, *pair) for pair in zip(outputs, expected, strict=True)]


@cache
def sound_draws(name: str) -> list[Result]:
    labels = [label for label in BUILTINS[name][1] if (name, label) not in REFUSED]
    return [result for label in labels for seed in range(DRAWS) for result in draw(name, label, seed)]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", BUILTINS)
def test_random_draws_agree_with_litert(name: str, backend: str, tmp_path: Path) -> None:
    results = sound_draws(name)
    assert results
    model = Model(*(result.output for result in results))
    run = run_weft(model, tmp_path, "--backend", backend, "--cache-dir", str(tmp_path.parent / "cache"))
    assert run.returncode == 0, run.stderr
    for position, result in enumerate(results):
        print(result.origin)  # pytest shows the last of these with a failure
        found = np.load(tmp_path / f"output_{position}.npy")
        if found.dtype == np.float16:  # the tolerance of the conformance vectors for halves
            np.testing.assert_allclose(found, result.expected, rtol=5e-3, atol=5e-3, strict=True)
        else:
            assert_close(found, result.expected, result.output.type)


@pytest.mark.parametrize(("name", "label"), sorted(REFUSED))
def test_what_weft_lacks_is_refused(name: str, label: str, tmp_path: Path) -> None:
    assert name in refusal(Model(draw(name, label, 0)[0].output), tmp_path)

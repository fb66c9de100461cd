"""Gives weft and ONNX Runtime the same inputs in turn, each in one execution of WEFT_REPLAY."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Feed = dict[str, NDArray[Any]]
Arrays = list[NDArray[Any]]


def open_session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(model), options)


def replay(model: Path, turns: Sequence[Feed], work: Path, backends: str = "cpu") -> list[Arrays]:
    """Raises a RuntimeError with weft's message if it refuses."""
    first = len(list(work.glob("turn*")))
    folders = [work / f"turn{first + turn}" for turn in range(len(turns))]
    for folder, feed in zip(folders, turns, strict=True):
        folder.mkdir()
        for name, values in feed.items():
            np.save(folder / f"{name}.npy", values)
    command = [os.environ["WEFT_REPLAY"], str(model), backends, "", *map(str, folders)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 1:
        raise RuntimeError(result.stderr)
    assert result.returncode == 0, result.stderr
    return [
        [np.load(folder / f"output_{at}.npy") for at in range(len(list(folder.glob("output_*.npy"))))]
        for folder in folders
    ]


def assert_agrees(
    model: Path, turns: Sequence[Feed], work: Path, bound: float = 1e-5, backends: str = "cpu"
) -> None:
    """Floats agree within a fraction of the largest of their output, and integers exactly."""
    session = open_session(model)
    for turn, (feed, found) in enumerate(zip(turns, replay(model, turns, work, backends), strict=True)):
        for ours, theirs in zip(found, session.run(None, feed), strict=True):
            assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), f"in turn {turn}"
            largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0) if ours.dtype.kind == "f" else 0
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=bound * largest, err_msg=f"in turn {turn}")

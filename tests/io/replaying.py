"""Gives weft and LiteRT the same inputs in turn, each in one execution. WEFT_REPLAY names the program."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

Arrays = Sequence[NDArray[Any]]


class RefusalError(Exception):
    """weft raised one of its errors."""


def replay_litert(model: bytes, turns: Sequence[Arrays], delegates: bool = False) -> list[Arrays]:
    kernels = OpResolverType.AUTO if delegates else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    results: list[Arrays] = []
    for inputs in turns:
        ports = interpreter.get_input_details()
        resized = [
            (port, x) for port, x in zip(ports, inputs, strict=True) if tuple(port["shape"]) != x.shape
        ]
        for port, values in resized:
            interpreter.resize_tensor_input(port["index"], values.shape)
        if resized or not results:
            interpreter.allocate_tensors()
        for port, values in zip(ports, inputs, strict=True):
            interpreter.set_tensor(port["index"], values)
        interpreter.invoke()
        results.append([interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()])
    return results


def replay_weft(
    model: bytes,
    turns: Sequence[Arrays | dict[str, NDArray[Any]]],
    backends: str,
    work: Path,
    signature: str = "",
) -> list[Arrays]:
    (work / "model").write_bytes(model)
    folders = [work / f"{signature}{turn}" for turn in range(len(turns))]
    for folder, inputs in zip(folders, turns, strict=True):
        folder.mkdir(exist_ok=True)
        named = inputs if isinstance(inputs, dict) else {f"input_{at}": x for at, x in enumerate(inputs)}
        for name, values in named.items():
            np.save(folder / f"{name}.npy", values)
    command = [os.environ["WEFT_REPLAY"], str(work / "model"), backends, signature, *map(str, folders)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 1:
        raise RefusalError(result.stderr)
    assert result.returncode == 0, result.stderr
    counts = [len(list(folder.glob("output_*.npy"))) for folder in folders]
    return [
        [np.load(folder / f"output_{at}.npy") for at in range(count)]
        for folder, count in zip(folders, counts, strict=True)
    ]


def assert_agree(
    found: Sequence[Arrays], expected: Sequence[Arrays], fraction: float = 1e-4, steps: int = 0
) -> None:
    """Floats agree within a fraction of the largest, and integers within so many steps."""
    for turn, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        for got, wanted in zip(ours, theirs, strict=True):
            assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype), f"in turn {turn}"
            reach = fraction * np.abs(wanted).max(initial=0) if got.dtype.kind == "f" else steps
            np.testing.assert_allclose(
                got.astype(float), wanted, rtol=0, atol=reach, err_msg=f"in turn {turn}"
            )

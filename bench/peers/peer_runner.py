"""A peer's side of compare_models.py. It speaks as weft_runner.cpp does, in a process of its own.

Inputs are written once and outputs are never fetched, so a peer is timed for its inference alone.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Infer = Callable[[], object]
Open = Callable[[Path, int, list[NDArray[np.generic]]], Infer]


def import_litert() -> Open:
    from ai_edge_litert.interpreter import Interpreter

    def open_model(model: Path, threads: int, inputs: list[NDArray[np.generic]]) -> Infer:
        interpreter = Interpreter(str(model), num_threads=threads)  # applies XNNPACK by default
        interpreter.allocate_tensors()
        for detail, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(detail["index"], values)
        invoke: Infer = interpreter._interpreter.Invoke  # past the Python wrapper's own checks
        return invoke

    return open_model


def import_openvino() -> Open:
    import openvino

    def open_model(model: Path, threads: int, inputs: list[NDArray[np.generic]]) -> Infer:
        options = {
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",
            "PERFORMANCE_HINT": "LATENCY",
        }
        request = openvino.Core().compile_model(str(model), "CPU", options).create_infer_request()
        for index, values in enumerate(inputs):
            request.set_input_tensor(index, openvino.Tensor(values))
        return lambda: request.infer(share_outputs=True)

    return open_model


PEERS = {"litert": import_litert, "openvino": import_openvino}


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def timed(infer: Infer) -> float:
    start = time.perf_counter()
    infer()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("model", type=Path)
    parser.add_argument("threads", type=int)
    parser.add_argument("inputs", type=Path, nargs="*")
    arguments = parser.parse_args()
    open_model = PEERS[arguments.peer]()
    inputs = [np.load(path) for path in arguments.inputs]

    resident = resident_bytes()
    start = time.perf_counter()
    infer = open_model(arguments.model, arguments.threads, inputs)
    infer()
    first_result = time.perf_counter() - start
    print(json.dumps({"first_result": first_result, "memory": resident_bytes() - resident}), flush=True)
    for request in sys.stdin:
        print(statistics.median(timed(infer) for _ in range(int(request))), flush=True)


if __name__ == "__main__":
    main()

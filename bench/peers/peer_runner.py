"""A peer's side of the comparisons. It answers the requests that weft_runner.cpp describes.

Inputs are written once and outputs are fetched only on request, so a peer is timed for its inference alone.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[np.generic]]


@dataclass
class Model:
    infer: Callable[[], object]
    outputs: Callable[[], Arrays]
    unaccelerated: Callable[[], list[str]] = list
    """The operators that do not run on the runtime's fast kernels."""


@dataclass
class Peer:
    open: Callable[[str, int, Arrays], Model]
    empty_call: Callable[[], Callable[[], object]]
    """Makes a call from Python that is like `infer`, and computes nothing."""


def outside_xnnpack(interpreter: Any) -> list[str]:  # noqa: ANN401
    """Delegates come last in LiteRT's list of nodes, after those that they replace."""
    producers = {tensor: node for node in interpreter._get_ops_details() for tensor in node["outputs"]}
    pending = [detail["index"] for detail in interpreter.get_output_details()]
    names = set()
    while pending:
        if node := producers.pop(pending.pop(), None):
            names.add(node["op_name"])
            pending.extend(node["inputs"])
    return sorted(names - {"DELEGATE", "DEQUANTIZE"})


def import_litert() -> Peer:
    from ai_edge_litert.interpreter import Interpreter

    sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "io"))
    import model_builder

    def open_model(model: str, threads: int, inputs: Arrays) -> Model:
        interpreter = Interpreter(model, num_threads=threads)  # applies XNNPACK by default
        interpreter.allocate_tensors()
        for detail, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(detail["index"], values)
        return Model(
            infer=interpreter._interpreter.Invoke,  # past the Python wrapper's own checks
            outputs=lambda: [
                interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()
            ],
            unaccelerated=lambda: outside_xnnpack(interpreter),
        )

    def empty_call() -> Callable[[], object]:
        interpreter = Interpreter(model_content=model_builder.Model(model_builder.data([1])).serialize())
        interpreter.allocate_tensors()
        invoke: Callable[[], object] = interpreter._interpreter.Invoke
        return invoke

    return Peer(open_model, empty_call)


def import_litert_gpu() -> Peer:
    """A run goes from host inputs to host outputs. Python's share of that is too small to take off."""
    from ai_edge_litert.compiled_model import CompiledModel
    from ai_edge_litert.hardware_accelerator import HardwareAccelerator
    from ai_edge_litert.interpreter import Interpreter
    from ai_edge_litert.options import GpuOptions, Options

    def open_model(path: str, _threads: int, inputs: Arrays) -> Model:
        accelerators = HardwareAccelerator.GPU | HardwareAccelerator.CPU
        options = Options(accelerators, gpu_options=GpuOptions(enforce_f32=True))
        model = CompiledModel.from_file(path, options=options)
        sources, targets = model.create_input_buffers(0), model.create_output_buffers(0)
        ports = Interpreter(path).get_output_details()

        def infer() -> Arrays:
            for source, values in zip(sources, inputs, strict=True):
                source.write(values)
            model.run_by_index(0, sources, targets)
            return [
                target.read(int(np.prod(port["shape"])), port["dtype"]).reshape(port["shape"])
                for target, port in zip(targets, ports, strict=True)
            ]

        return Model(infer, infer, lambda: [] if model.is_fully_accelerated() else ["some layers"])

    return Peer(open_model, lambda: lambda: None)


def import_openvino() -> Peer:
    import openvino

    def open_model(model: object, threads: int, inputs: Arrays) -> Model:
        options = {
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",
            "PERFORMANCE_HINT": "LATENCY",
        }
        request = openvino.Core().compile_model(model, "CPU", options).create_infer_request()
        for index, values in enumerate(inputs):
            request.set_input_tensor(index, openvino.Tensor(values))
        return Model(
            infer=lambda: request.infer(share_outputs=True),
            outputs=lambda: [tensor.data for tensor in request.output_tensors],
        )

    def empty_call() -> Callable[[], object]:
        port = openvino.opset13.parameter([1], np.float32)
        return open_model(openvino.Model([port], [port]), 1, [np.zeros(1, np.float32)]).infer

    return Peer(open_model, empty_call)


def import_onnxruntime() -> Peer:
    import onnx
    import onnxruntime

    def open_model(model: str | bytes, threads: int, inputs: Arrays) -> Model:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        feed = {port.name: values for port, values in zip(session.get_inputs(), inputs, strict=True)}
        return Model(infer=lambda: session.run(None, feed), outputs=lambda: session.run(None, feed))

    def empty_call() -> Callable[[], object]:
        text = (
            '<ir_version: 7, opset_import: ["": 13]> empty (float[1] x) => (float[1] y) { y = Identity(x) }'
        )
        return open_model(
            onnx.parser.parse_model(text).SerializeToString(), 1, [np.zeros(1, np.float32)]
        ).infer

    return Peer(open_model, empty_call)


PEERS = {
    "litert": import_litert,
    "litert_gpu": import_litert_gpu,
    "onnxruntime": import_onnxruntime,
    "openvino": import_openvino,
}


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


class Server:
    def __init__(self, peer: Peer, threads: int) -> None:
        self.peer = peer
        self.threads = threads
        self.model: Model | None = None
        self.call_seconds: float | None = None

    def open(self, path: str, inputs: Arrays) -> dict[str, object]:
        self.model = None
        resident = resident_bytes()
        start = time.perf_counter()
        self.model = self.peer.open(path, self.threads, inputs)
        self.model.infer()
        report = {"first_result": time.perf_counter() - start, "memory": resident_bytes() - resident}
        if self.call_seconds is None:
            call = self.peer.empty_call()
            self.call_seconds = min(timed(call) for _ in range(200))
        return {**report, "call_seconds": self.call_seconds, "unaccelerated": self.model.unaccelerated()}

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        if "open" in request:
            return self.open(request["open"], [np.load(path) for path in request["inputs"]])
        assert self.model
        if "time" in request:
            return {"seconds": statistics.median(timed(self.model.infer) for _ in range(request["time"]))}
        files = []
        for index, values in enumerate(self.model.outputs()):
            files.append(f"{request['save']}/output_{index}.npy")
            np.save(files[-1], values)
        return {"files": files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("threads", type=int)
    arguments = parser.parse_args()
    server = Server(PEERS[arguments.peer](), arguments.threads)
    for line in sys.stdin:
        try:
            answer = server.answer(json.loads(line))
        except Exception as error:  # each peer has its own kinds
            answer = {"error": str(error).strip()[-300:]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()

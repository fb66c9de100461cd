"""Times whole calls from Python, on models that do next to nothing, in weft and in ONNX Runtime.

The time of such a call bounds what the binding adds to any model with those ports. Calls alternate between
two sets of arrays, so that each binds new memory. The runtimes take turns, and each figure is a median of CPU
times.
"""

import statistics
import time
import timeit
from typing import Any

import numpy as np
import onnx
import onnxruntime
import weft
from numpy.typing import NDArray

TURNS = 51
PAIRS_IN_A_TURN = 1000
GRAPHS = {
    "One number": "(float[1] x) => (float[1] y) { y = Neg(x) }",
    "MobileNetV2's ports": """(float[1, 224, 224, 3] x) => (float[1, 1001] y)
        <int64[2] flat = {1, -1}, int64[2] first = {0, 0}, int64[2] last = {1, 1001}>
        { row = Reshape(x, flat) y = Slice(row, first, last) }""",
    "MiniLM's three inputs": """(int64[1, 16] ids, int64[1, 16] mask, int64[1, 16] types) => (int64[1, 48] y)
        { y = Concat<axis = 1>(ids, mask, types) }""",
}


def ones_for(model: weft.Model) -> dict[str, NDArray[Any]]:
    return {port.name: np.ones([extent or 1 for extent in port.shape], port.dtype) for port in model.inputs}


def microseconds(graph: str) -> list[float]:
    file = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> g {graph}').SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model, session = weft.load(file), onnxruntime.InferenceSession(file, options)
    one, other = ones_for(model), ones_for(model)
    pairs = [
        lambda: (model(**one), model(**other)),
        lambda: (session.run(None, one), session.run(None, other)),
    ]
    timers = [timeit.Timer(pair, timer=time.thread_time) for pair in pairs]
    turns = [[timer.timeit(PAIRS_IN_A_TURN) for timer in timers] for _ in range(TURNS)]
    return [statistics.median(seconds) / (2 * PAIRS_IN_A_TURN) * 1e6 for seconds in zip(*turns, strict=True)]


if __name__ == "__main__":
    print("| A call with | weft, µs | ONNX Runtime, µs |\n|---|---:|---:|")
    for name, graph in GRAPHS.items():
        print("| {} | {:.1f} | {:.1f} |".format(name, *microseconds(graph)))

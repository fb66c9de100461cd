"""Times sequence LSTMs in weft and in LiteRT, on one thread and from the same files.

From the repository's root: PYTHONPATH=tests/io python bench/recurrent_litert.py build/weft
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import timeit
from itertools import product
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter
from lstm_models import Kind, Lstm
from model_builder import Model

KINDS: tuple[Kind, ...] = ("float", "int8")
STEPS = 100


def litert_milliseconds(model: Model, runs: int) -> float:
    interpreter = Interpreter(model_content=model.serialize(), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(model.graph.inputs[0], model.inputs[0])
    interpreter.invoke()
    return 1e3 * statistics.median(timeit.repeat(interpreter.invoke, number=1, repeat=runs))


def weft_milliseconds(command: Path, model: Model, runs: int) -> float:
    with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
        file.write(model.serialize())
        file.flush()
        report = subprocess.check_output([command, "bench", file.name, "--runs", str(runs), "--json"])
    return float(json.loads(report)["median_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Times sequence LSTMs in weft and in LiteRT.")
    parser.add_argument("weft", type=Path, help="the weft command")
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    print("| Type | Units | Batch | weft, ms | LiteRT, ms | Ratio |\n|---|---|---|---|---|---|")
    for kind, units, batch in product(KINDS, (128, 512), (1, 16)):
        # Time-major is the faster layout in LiteRT, which otherwise runs a batch one item at a time.
        model = Lstm(kind, inputs=units, units=units, batch=batch, steps=STEPS, time_major=True).model()
        ours = weft_milliseconds(arguments.weft, model, arguments.runs)
        theirs = litert_milliseconds(model, arguments.runs)
        print(f"| {kind} | {units} | {batch} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()

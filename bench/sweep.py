"""Looks for slow paths: times seeded layers and short chains beside LiteRT and their roofline, worst first.

The roofline is the longer of two times: the multiply-adds at the cores' peak, and the inputs, weights and
outputs at the speed of a copy of as many bytes.
"""

import argparse
import re
import statistics
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from model_builder import Model, reseed
from numpy.typing import NDArray
from runners import Runner, RunnerError, on_cores, peer_command, ratio_to_weft, take_turns
from sweep_cases import Flow, draw_case

TURN_SECONDS = 0.001
ROUNDS = 3
CLOSE_ROUNDS = 8
CLOSE_RATIO = 1.1
COUNTED_SECONDS = 20e-6


@dataclass
class Result:
    name: str
    seconds: float
    ratio: float
    roofline_seconds: float
    notes: list[str]

    def row(self) -> str:
        share = self.roofline_seconds / self.seconds
        figures = f"{self.seconds * 1e6:.1f} | {self.ratio:.2f} | {share:.0%}"
        return f"| {self.name} | {figures} | {'; '.join(self.notes)} |"


def with_shapes(model: Model) -> bytes:
    """XNNPACK takes only operators whose results have their shapes in the file."""
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=model.serialize(), experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for index, tensor in enumerate(model.graph.tensors):
        tensor.shape = interpreter._interpreter.TensorSize(index, 0).tolist()
    return model.serialize()


def agree(ours: NDArray[Any], theirs: NDArray[Any], flow: Flow) -> bool:
    """On average, since the two round differently, and LiteRT quantises a hybrid layer's activations."""
    if flow.type.scales:
        allowed = 1 + 1e-3 * np.abs(theirs, dtype=np.float32).mean()
    else:
        allowed = (2e-2 if flow.kind == "hybrid" else 1e-4) * np.abs(theirs).mean()
    return bool(np.abs(np.subtract(ours, theirs, dtype=np.float32)).mean() <= allowed)


@cache
def rate(weft: Runner, limit: str, operand: object) -> float:
    return float(weft.ask(**{limit: operand})["rate"])


def roofline_seconds(weft: Runner, flow: Flow, moved_bytes: int) -> float:
    peak = rate(weft, "peak", "int8" if flow.kind in ("int8", "uint8", "hybrid") else "float32")
    size_class = 8 ** max(4, round(moved_bytes.bit_length() / 3))
    return max(2 * flow.macs / peak, moved_bytes / rate(weft, "bandwidth", size_class))


def measure(runners: dict[str, Runner], name: str, flow: Flow, folder: Path) -> Result | None:
    """None for a case that LiteRT does not run."""
    model, path = Model(flow.tensor), folder / "model.tflite"
    inputs = [folder / f"input_{index}.npy" for index in range(len(model.inputs))]
    for file, values in zip(inputs, model.inputs, strict=True):
        np.save(file, values)
    try:
        path.unlink(missing_ok=True)  # the last model is still mapped
        path.write_bytes(with_shapes(model))
        unaccelerated = runners["litert"].open(path, inputs)["unaccelerated"]
    except (RuntimeError, RunnerError):
        return None
    runners["weft"].open(path, inputs, dynamic_quantization=True)

    notes = ["not on XNNPACK"] if unaccelerated else []
    [ours], [theirs] = (runner.outputs(folder) for runner in runners.values())
    if not agree(ours, theirs, flow):
        notes.append("THE OUTPUTS DIFFER")
    times = take_turns(runners, ROUNDS, TURN_SECONDS)
    if ratio_to_weft(times, "litert") < CLOSE_RATIO:
        times += take_turns(runners, CLOSE_ROUNDS, TURN_SECONDS)
    moved_bytes = path.stat().st_size + sum(values.nbytes for values in (*model.inputs, ours))
    seconds = statistics.median(turn["weft"] for turn in times)
    roofline = roofline_seconds(runners["weft"], flow, moved_bytes)
    return Result(name, seconds, ratio_to_weft(times, "litert"), roofline, notes)


def sweep(arguments: argparse.Namespace, threads: int) -> list[Result]:
    results = []
    with (
        on_cores(threads),
        Runner([arguments.runner], threads) as weft,
        Runner(peer_command("litert"), threads) as litert,
        tempfile.TemporaryDirectory() as folder,
    ):
        for index in arguments.only or range(arguments.cases):
            reseed(f"{arguments.seed} {index}")
            kind, draw = draw_case()
            if re.search(arguments.filter, kind):
                flow = draw()
                name = f"{index} {kind}: {flow.text}"
                results.append(measure({"weft": weft, "litert": litert}, name, flow, Path(folder)))
    return sorted(filter(None, results), key=lambda result: result.ratio)


def report(results: list[Result], threads: int, rows: int) -> None:
    counted = [result for result in results if result.seconds * result.ratio > COUNTED_SECONDS]
    print(
        f"\n| {threads} thread(s) | weft, µs | LiteRT / weft | Of roofline | Notes |\n|---|--:|--:|--:|---|"
    )
    furthest = sorted(counted[rows:], key=lambda result: result.roofline_seconds / result.seconds)
    shown = counted[:rows] + furthest[: rows // 4]
    shown += [result for result in results if "THE OUTPUTS DIFFER" in result.notes and result not in shown]
    print(*(result.row() for result in shown), sep="\n")
    if ratios := [result.ratio for result in counted]:
        ahead = sum(ratio >= 1 for ratio in ratios) / len(ratios)
        print(f"\nOf {len(results)} cases, {len(ratios)} take LiteRT over 20 µs.")
        print(f"Its time over weft's has the median {statistics.median(ratios):.2f}.")
        print(f"{ahead:.1%} are at 1.0 or more, and {sum(ratio < 0.9 for ratio in ratios)} under 0.9.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the weft_runner program")
    parser.add_argument("--filter", default="", help='a regular expression for "FAMILY TYPE"')
    parser.add_argument("--seed", default="1")
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of some cases")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rows", type=int, default=30, help="how many of the worst cases to show")
    arguments = parser.parse_args()
    for threads in arguments.threads:
        report(sweep(arguments, threads), threads, arguments.rows)


if __name__ == "__main__":
    main()

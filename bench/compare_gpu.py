"""Times weft's OpenCL backend beside its last release and its peers on one GPU, and prints Markdown tables.

The sides take turns, and a ratio is the median of the rounds' ratios. A peer that is missing is left out.
"""

import argparse
import importlib.util
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import compare_models
import numpy as np
from runners import BENCH, Runner, RunnerError, peer_command, ratio_to_weft, take_turns

ROUNDS, TURN_SECONDS, STARTS = 11, 0.02, 3
NETWORKS = {"mobilenet_v2": ("float32", "float16", "int8"), "resnet50": ("float32", "float16")}
TRANSFORMERS = (("minilm", 1), ("minilm", 32), ("whisper_encoder", 1))
LEVELS = ("rapid", "normal", "exhaustive")
ALLOWED_ERROR = {"float32": 1e-4, "float16": 2e-2, "int8": 0.0}
Rows = Iterator[list[str]]


class Sides:
    """Starts each runtime when it is first needed, and keeps it."""

    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        self.options = options
        self.stack = stack
        self.runners: dict[str, Runner] = {}
        self.commands = {name: [program, self.folder()] for name, program in self.programs().items()}
        self.commands["tuned"] = self.commands["weft"]
        if importlib.util.find_spec("ai_edge_litert"):
            self.commands["litert"] = peer_command("litert_gpu")
        if importlib.util.find_spec("torchvision") and not options.no_peers:
            for mode in ("graph", "compile"):
                self.commands[mode] = [sys.executable, str(BENCH / "peers" / "torch_runner.py"), mode]

    def programs(self) -> dict[str, str]:
        return {"weft": self.options.runner} | (
            {"release": self.options.released} if self.options.released else {}
        )

    def folder(self) -> str:
        return self.stack.enter_context(tempfile.TemporaryDirectory())

    def pick(self, *names: str) -> dict[str, Runner]:
        for name in self.commands.keys() & names - self.runners.keys():
            self.runners[name] = self.stack.enter_context(Runner(self.commands[name], 1))
        return {name: self.runners[name] for name in names if name in self.runners}


def cells(runners: Mapping[str, Runner], *others: str) -> list[str]:
    """weft's microseconds, then each other side's with its ratio to them."""
    rounds = take_turns(runners, ROUNDS, TURN_SECONDS)

    def cell(name: str) -> str:
        time = f"{statistics.median(times[name] for times in rounds) * 1e6:,.0f}"
        return time if name == "weft" else f"{time} ({ratio_to_weft(rounds, name):.2f})"

    return [cell(name) if name in runners else "-" for name in ("weft", *others)]


def ratio_in(cell: str) -> float:
    return float(cell.partition("(")[2].rstrip(")") or "nan")


def show_layers(sides: Sides, title: object) -> None:
    for layer in sides.runners["weft"].ask(profile=True)["layers"] if sides.options.layers else []:
        print(title, f"{layer[3]:.1f}", *layer[:3], sep="\t", file=sys.stderr)


def start_rows(sides: Sides) -> Rows:
    """From a graph and a context to MobileNetV2's first result on the host, with the driver's cache off."""
    yield ["First result", "Programs", "Cold cache, ms", "Warm cache, ms"]
    os.environ |= {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0"}
    reports: dict[str, list[dict[str, float]]] = {name: [] for name in sides.programs()}
    for _ in range(STARTS):
        for name, program in sides.programs().items():
            cache = sides.folder()
            for _cold_and_then_warm in range(2):
                with Runner([program, cache], 1) as runner:
                    reports[name].append(runner.ask(open="mobilenet_v2", type="float32", batch=1))
    del os.environ["CUDA_CACHE_DISABLE"], os.environ["POCL_KERNEL_CACHE"]
    for name, found in reports.items():
        seconds = (
            statistics.median(report["first_result"] for report in found[first::2]) for first in (0, 1)
        )
        yield [name, str(found[0]["programs"]), *(f"{time * 1e3:,.0f}" for time in seconds)]


def model_rows(sides: Sides) -> Rows:
    """The shared models at batch 1, from host inputs to host outputs."""
    yield ["Model", "Launches", "The release's", "weft, µs", "The release, µs", "LiteRT, µs"]
    rows = []
    for model in json.loads((compare_models.MODELS / "models.json").read_text()):
        if model["macs"] <= compare_models.LARGE_MACS:
            continue
        runners, notes = {}, ""
        for name, runner in sides.pick("weft", "release", "litert").items():
            with suppress(*([RunnerError] if name == "litert" else [])):
                notes += " partly on the CPU" * bool(
                    compare_models.open_model(runner, model).get("unaccelerated")
                )
                if not compare_models.gives_goldens(runner, model):
                    notes += f" ({name} misses the expected outputs)"
                runners[name] = runner
        launches = [
            str(runners[name].ask(profile=True)["launches"]) if name in runners else "0"
            for name in ("weft", "release")
        ]
        show_layers(sides, model["name"])
        rows.append([*launches, *cells(runners, "release", "litert")])
        yield [model["name"], *rows[-1][:-1], rows[-1][-1] + notes]
    columns = list(zip(*rows, strict=True))
    means = [np.exp(np.nanmean(np.log([ratio_in(cell) for cell in column]))) for column in columns[3:]]
    yield [
        "Sum, geometric mean",
        *(str(sum(map(int, one))) for one in columns[:2]),
        "",
        *(f"{mean:.2f}" for mean in means),
    ]


def network_rows(sides: Sides) -> Rows:
    """Inputs and outputs stay on the device."""
    others = {"tuned": "Tuned"} if sides.options.level else {}
    others |= {"release": "The release", "graph": "PyTorch", "compile": "torch.compile"}
    yield ["Network", "Type", "Batch", "weft, µs", *others.values()]
    cases = [(name, one, batch) for name, types in NETWORKS.items() for one in types for batch in (1, 32)]
    for network, data_type, batch in cases:
        names = ["weft", "release"] + ["tuned"] * bool(sides.options.level)
        names += ["graph"] * (data_type != "int8") + ["compile"] * (data_type == "float32" and batch == 1)
        runners = sides.pick(*names)
        for name, runner in runners.items():
            tuning = {"tune": LEVELS.index(sides.options.level)} if name == "tuned" else {}
            runner.ask(open=network, type=data_type, batch=batch, resident=True, **tuning)
            if name in ("weft", "tuned"):
                require_close(runner.ask(check=True)["share"], data_type, network)
        show_layers(sides, (network, data_type, batch))
        yield [network, data_type, str(batch), *cells(runners, *others)]


def transformer_rows(sides: Sides) -> Rows:
    """PyTorch exports each model, so both sides have the same weights and must give the same result."""
    yield ["Model", "Batch", "weft, µs", "PyTorch"]
    runners = sides.pick("weft", "graph")
    for model, batch in TRANSFORMERS if "graph" in runners else ():
        folder = Path(sides.folder())
        runners["graph"].ask(open=model, type="float32", batch=batch)
        runners["graph"].ask(export=folder)
        runners["weft"].open(folder / "model.onnx", [folder / "input.npy"], resident=True)
        found, expected = (runner.outputs(folder)[0] for runner in runners.values())
        require_close(np.abs(found - expected).max() / np.abs(expected).max(), "float32", model)
        show_layers(sides, (model, batch))
        yield [model, str(batch), *cells(runners, "graph")]


def require_close(error: float | None, data_type: str, what: str) -> None:
    if error is None or not error <= ALLOWED_ERROR[data_type]:
        sys.exit(f"{what} in {data_type}: the outputs differ by {error} of their largest value")


def print_table(rows: Rows) -> None:
    for index, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if index == 0:
            print("|---" * len(row) + "|")
    print()


TABLES: dict[str, Callable[[Sides], Rows]] = {
    "start": start_rows,
    "models": model_rows,
    "networks": network_rows,
    "transformers": transformer_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the program gpu_runner")
    parser.add_argument("--released", help="the same, built against the last release")
    parser.add_argument("--tables", choices=TABLES, nargs="+", default=list(TABLES))
    parser.add_argument("--level", choices=LEVELS, help="also time after tuning")
    parser.add_argument("--no-peers", action="store_true", help="leave PyTorch out")
    parser.add_argument("--layers", action="store_true", help="print each layer's time on standard error")
    options = parser.parse_args()
    with ExitStack() as stack:
        sides = Sides(options, stack)
        for table in options.tables:
            print_table(TABLES[table](sides))


if __name__ == "__main__":
    main()

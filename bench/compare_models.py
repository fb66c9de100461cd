"""Times every model in ../shared/models on weft and on its peers, which take turns of a few milliseconds.

A figure is the median over the rounds. Every runtime's outputs are checked against the model's goldens.
"""

import argparse
import json
import statistics
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from runners import BENCH, Runner, RunnerError, on_cores, peer_command, ratio_to_weft, take_turns

MODELS = BENCH.parent.parent / "shared" / "models"
TURN_SECONDS = 0.015
ROUNDS_PER_PEAK = 5
LARGE_MACS = 2_000_000
PEERS = ["litert", "openvino"]
Commands = dict[str, list[str]]


@dataclass
class Result:
    """One model at one thread count. The dictionaries are keyed by runtime."""

    model: str
    macs: int
    threads: int
    isa: str
    seconds: dict[str, float]
    ratios: dict[str, float]  # another runtime's time over weft's
    first_result_seconds: dict[str, float]
    memory_bytes: dict[str, int]
    share_of_peak: float
    notes: list[str]

    def lead(self) -> float:
        """Over the faster peer."""
        return min(ratio for name, ratio in self.ratios.items() if name in PEERS)


def open_model(runner: Runner, model: dict[str, Any]) -> dict[str, Any]:
    folder = MODELS / model["name"]
    return runner.open(folder / "model.tflite", sorted(folder.glob("input_*.npy")))


def gives_goldens(runner: Runner, model: dict[str, Any]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        outputs = runner.outputs(Path(folder))
    for index, (found, port) in enumerate(zip(outputs, model["outputs"], strict=True)):
        errors = np.abs(found.astype(float) - np.load(MODELS / model["name"] / f"expected_{index}.npy"))
        if not (
            errors.max() <= port["tolerance"]["max_abs"] and errors.mean() <= port["tolerance"]["mean_abs"]
        ):
            return False
    return True


def starts(commands: Commands, model: dict[str, Any], threads: int, count: int) -> dict[str, list[Any]]:
    """The first results of several new processes, in turns, since the cost of fresh memory varies widely."""
    found: dict[str, list[Any]] = {name: [] for name in ("weft", "litert") if name in commands and count}
    for _ in range(count):
        for name, reports in found.items():
            with Runner(commands[name], threads) as runner:
                reports.append(open_model(runner, model))
    return found


def measure(
    all_runners: dict[str, Runner],
    model: dict[str, Any],
    threads: int,
    rounds: int,
    started: dict[str, list[Any]],
) -> Result:
    runners, reports, notes = {}, {}, []
    for name, runner in all_runners.items():
        try:
            reports[name] = open_model(runner, model)
        except RunnerError:
            if name == "weft":
                raise
            notes.append(f"{name} cannot run it")
            continue
        runners[name] = runner
        if operators := reports[name].get("unaccelerated"):
            notes.append(f"{name} leaves XNNPACK for {', '.join(operators)}")
        if not gives_goldens(runner, model):
            if name == "weft":
                sys.exit(f"weft's outputs of {model['name']} are wrong")
            notes.append(f"{name} misses the goldens")

    times, shares = [], []
    for first in range(0, rounds, ROUNDS_PER_PEAK):
        times += take_turns(runners, min(ROUNDS_PER_PEAK, rounds - first), TURN_SECONDS)
        peak = runners["weft"].ask(peak="int8" if "int8" in model["kind"] else "float32")["rate"]
        shares.append(2 * model["macs"] / times[-1]["weft"] / peak)
    return Result(
        model=model["name"],
        macs=model["macs"],
        threads=threads,
        isa=reports["weft"]["isa"],
        seconds={name: statistics.median(turn[name] for turn in times) for name in runners},
        ratios={name: ratio_to_weft(times, name) for name in runners if name != "weft"},
        first_result_seconds={
            name: statistics.median(one["first_result"] for one in many) for name, many in started.items()
        },
        memory_bytes={
            name: statistics.median_low(one["memory"] for one in many) for name, many in started.items()
        },
        share_of_peak=statistics.median(shares),
        notes=notes,
    )


def table_row(result: Result, others: list[str]) -> str:
    cells = [result.model, f"{result.seconds['weft'] * 1e3:.4g}", f"{result.share_of_peak:.0%}"]
    cells += [f"{result.ratios[name]:.2f}" if name in result.ratios else "-" for name in others]
    cells.append(" / ".join(f"{seconds * 1e3:.1f}" for seconds in result.first_result_seconds.values()))
    cells.append(" / ".join(f"{size / 2**20:.1f}" for size in result.memory_bytes.values()))
    return f"| {' | '.join(cells)} | {'; '.join(result.notes)} |"


def print_summary(results: list[Result], others: list[str]) -> None:
    large = [result for result in results if result.macs > LARGE_MACS]
    series = {name: [one.ratios[name] for one in large if name in one.ratios] for name in others}
    series["the faster peer"] = [one.lead() for one in large if set(one.ratios) & set(PEERS)]
    for name, ratios in series.items():
        if ratios:
            print(
                f"\n{name} over weft ({results[0].isa}), {len(ratios)} models above 2 M MACs: median "
                f"{statistics.median(ratios):.2f}, geometric mean {statistics.geometric_mean(ratios):.2f}, "
                f"lowest {min(ratios):.2f}"
            )


def compare(
    commands: Commands, models: list[dict[str, Any]], threads: int, arguments: argparse.Namespace
) -> list[Result]:
    """Prints a Markdown table as it goes."""
    others = list(commands)[1:]
    columns = [f"{threads} thread(s)", "weft, ms", "Of peak", *(f"{name} / weft" for name in others)]
    columns += ["First result, weft / litert, ms", "Memory, MiB", "Notes"]
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 2)}---|")
    results = []
    with on_cores(threads), ExitStack() as stack:
        runners = {name: stack.enter_context(Runner(command, threads)) for name, command in commands.items()}
        for model in models:
            started = starts(commands, model, threads, arguments.starts)
            results.append(measure(runners, model, threads, arguments.rounds, started))
            print(table_row(results[-1], others), flush=True)
    print_summary(results, others)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the weft_runner program")
    parser.add_argument("--baseline", help="that of another build, to time as well")
    parser.add_argument("--filter", default="", help="only models whose name holds this text")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--starts", type=int, default=7, help="new processes that time the first result")
    parser.add_argument("--json", type=Path, help="write the results here too")
    arguments = parser.parse_args()
    if not MODELS.is_dir():
        sys.exit(f"the models are missing: expected the folder {MODELS}")
    models = [
        model
        for model in json.loads((MODELS / "models.json").read_text())
        if arguments.filter in model["name"]
    ]
    commands = {"weft": [arguments.runner]} | {peer: peer_command(peer) for peer in arguments.peers}
    if arguments.baseline:
        commands["baseline"] = [arguments.baseline]
    results = [
        result for threads in arguments.threads for result in compare(commands, models, threads, arguments)
    ]
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(result) for result in results], indent=1))


if __name__ == "__main__":
    main()

"""Times ONNX models on weft, ONNX Runtime and OpenVINO, which take turns.

A figure is the median over the rounds. Outputs are checked against those of ONNX Runtime.
"""

import argparse
import re
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from onnx_cases import Arrays, Case, all_cases
from runners import Runner, RunnerError, on_cores, peer_command, ratio_to_weft, take_turns

ORACLE = "onnxruntime"
PEERS = [ORACLE, "openvino"]
TURN_SECONDS = 0.05


def worst_error(found: Arrays, wanted: Arrays) -> float:
    """As a share of each output's largest magnitude."""
    if [values.shape for values in found] != [values.shape for values in wanted]:
        return np.inf
    errors = [
        np.abs(ours.astype(float) - theirs).max() / max(np.abs(theirs).max(), 1e-30)
        for ours, theirs in zip(found, wanted, strict=True)
        if theirs.size
    ]
    return float(np.max(errors))


def compare(runners: dict[str, Runner], case: Case, model: Path, rounds: int, scratch: Path) -> list[str]:
    """The cells of a case's row."""
    files = [scratch / f"input_{index}.npy" for index in range(len(case.inputs))]
    for file, values in zip(files, case.inputs, strict=True):
        np.save(file, values)
    reports: dict[str, dict[str, Any]] = {}
    notes = []
    for name, runner in runners.items():
        try:
            reports[name] = runner.open(model, files)
        except RunnerError:
            if name in ("weft", ORACLE):
                raise
            notes.append(f"{name} cannot run it")

    wanted = runners[ORACLE].outputs(scratch)
    errors = {name: worst_error(runners[name].outputs(scratch), wanted) for name in reports}
    if not errors["weft"] <= case.tolerance:
        sys.exit(f"weft's outputs of {case.name} are off by {errors['weft']:.2g} of the largest")
    notes += [
        f"{name} is off by {error:.2g}" for name, error in errors.items() if not error <= case.tolerance
    ]

    times = take_turns({name: runners[name] for name in reports}, rounds, TURN_SECONDS)
    return [
        case.name,
        f"{statistics.median(turn['weft'] for turn in times) * 1e3:.4g}",
        *(f"{ratio_to_weft(times, peer):.2f}" if peer in reports else "-" for peer in PEERS),
        f"{errors['weft']:.0e}",
        "; ".join(notes),
    ]


def starts(commands: list[list[str]], threads: int, model: Path, scratch: Path, count: int) -> list[str]:
    """First results and memory of new processes, in turns, since the cost of fresh memory varies widely."""
    files = sorted(scratch.glob("input_*.npy"), key=lambda file: int(file.stem.split("_")[1]))

    def start(command: list[str]) -> dict[str, Any]:
        with Runner(command, threads) as runner:
            return runner.open(model, files)

    sides = list(zip(*([start(command) for command in commands] for _ in range(count)), strict=True))
    return [
        " / ".join(f"{statistics.median(report[key] for report in side) * unit:.0f}" for side in sides)
        for key, unit in (("first_result", 1e3), ("memory", 2**-20))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the weft_runner program")
    parser.add_argument("--models", required=True, type=Path, help="a folder for the models' files")
    parser.add_argument("--filter", default="", help="a regular expression for the cases' names")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS[1:], default=PEERS[1:], help="beside ONNX Runtime"
    )
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--starts", type=int, default=5, help="new processes that time the first result")
    arguments = parser.parse_args()
    arguments.models.mkdir(parents=True, exist_ok=True)
    cases = [case for case in all_cases() if re.search(arguments.filter, case.name)]
    commands = {"weft": [arguments.runner]} | {
        peer: peer_command(peer) for peer in [ORACLE, *arguments.peers]
    }
    for threads in arguments.threads:
        columns = [f"{threads} thread(s)", "weft, ms", *(f"{peer} / weft" for peer in PEERS)]
        columns += ["Error", "Notes", f"First result, weft / {ORACLE}, ms", "Memory, MiB"]
        print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
        for case in cases:
            model = case.source(arguments.models)
            with on_cores(threads), tempfile.TemporaryDirectory() as folder:
                with ExitStack() as stack:
                    runners = {
                        name: stack.enter_context(Runner(line, threads)) for name, line in commands.items()
                    }
                    cells = compare(runners, case, model, arguments.rounds, Path(folder))
                cells += starts(
                    [commands["weft"], commands[ORACLE]], threads, model, Path(folder), arguments.starts
                )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""Times every model in ../shared/models on weft and on its peers, interleaved.

Each runtime lives in its own process, on the same cores. They take turns of a few milliseconds, and those
that wait are stopped, so that no idle thread pool spins against the one being timed. A figure is the median
over the rounds; a ratio is the median of each round's ratio, which cancels the machine's slow spells.
"""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
MODELS = BENCH.parent.parent / "shared" / "models"
TURN_SECONDS = 0.015
ROUNDS_PER_PEAK = 5
STARTS = 7
LARGE_MACS = 2_000_000


class Runner:
    """A process that times one model on request. See peers/weft_runner.cpp."""

    def __init__(self, command: list[str], model: str, threads: int) -> None:
        folder = MODELS / model
        arguments = [folder / "model.tflite", threads, *sorted(folder.glob("input_*.npy"))]
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.start: dict[str, Any] = json.loads(self.answer())
        self.runs = max(3, round(TURN_SECONDS / self.ask(3)))

    def answer(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            raise ChildProcessError(self.process.communicate()[1].strip()[-300:])
        self.process.send_signal(signal.SIGSTOP)
        return line

    def ask(self, request: int | str) -> float:
        self.process.send_signal(signal.SIGCONT)
        print(request, file=self.process.stdin, flush=True)
        return float(self.answer())

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


@dataclass
class Result:
    """One model at one thread count. The dictionaries are keyed by runtime."""

    model: str
    macs: int
    threads: int
    isa: str
    seconds: dict[str, float]
    ratios: dict[str, float]  # a peer's time over weft's
    first_result_seconds: dict[str, float]
    memory_bytes: dict[str, int]
    share_of_peak: float


def starts(commands: dict[str, list[str]], model: str, threads: int) -> dict[str, list[dict[str, Any]]]:
    """The first results of several new processes, in turns, since the cost of fresh memory varies widely."""
    found: dict[str, list[dict[str, Any]]] = {name: [] for name in commands if name != "openvino"}
    for _ in range(STARTS):
        for name, reports in found.items():
            runner = Runner(commands[name], model, threads)
            runner.close()
            reports.append(runner.start)
    return found


def measure(commands: dict[str, list[str]], model: dict[str, Any], threads: int, rounds: int) -> Result:
    with ExitStack() as stack:
        runners: dict[str, Runner] = {}
        for name, command in commands.items():
            try:
                runners[name] = Runner(command, model["name"], threads)
            except ChildProcessError as error:
                if name == "weft":
                    raise
                print(f"{name} cannot run {model['name']}: {error}", file=sys.stderr)
            else:
                stack.callback(runners[name].close)
        times, shares = [], []
        for index in range(rounds):
            times.append({name: runner.ask(runner.runs) for name, runner in runners.items()})
            if index % ROUNDS_PER_PEAK == 0:
                peak = runners["weft"].ask("int8" if "int8" in model["kind"] else "float32")
                shares.append(2 * model["macs"] / times[-1]["weft"] / peak)
    seconds = {name: statistics.median(turn[name] for turn in times) for name in runners}
    started = starts(commands, model["name"], threads)
    return Result(
        model=model["name"],
        macs=model["macs"],
        threads=threads,
        isa=runners["weft"].start["isa"],
        seconds=seconds,
        ratios={
            name: statistics.median(turn[name] / turn["weft"] for turn in times)
            for name in runners
            if name != "weft"
        },
        first_result_seconds={
            name: statistics.median(one["first_result"] for one in many) for name, many in started.items()
        },
        memory_bytes={
            name: statistics.median_low(one["memory"] for one in many) for name, many in started.items()
        },
        share_of_peak=statistics.median(shares),
    )


def table_row(result: Result, peers: list[str]) -> str:
    cells = [result.model, f"{result.seconds['weft'] * 1e3:.4g}", f"{result.share_of_peak:.0%}"]
    for peer in peers:
        ran = peer in result.ratios
        cells += [f"{result.seconds[peer] * 1e3:.4g}", f"{result.ratios[peer]:.2f}"] if ran else ["-", "-"]
    cells.append(" / ".join(f"{seconds * 1e3:.1f}" for seconds in result.first_result_seconds.values()))
    cells.append(" / ".join(f"{size / 2**20:.1f}" for size in result.memory_bytes.values()))
    return f"| {' | '.join(cells)} |"


def compare(
    commands: dict[str, list[str]], models: list[dict[str, Any]], threads: int, rounds: int
) -> list[Result]:
    """Prints a Markdown table as it goes."""
    peers = list(commands)[1:]
    columns = [
        f"{threads} thread(s)",
        "weft, ms",
        "Of peak",
        *(text for peer in peers for text in (f"{peer}, ms", "Ratio")),
    ]
    columns += ["First result, weft / litert, ms", "Memory, MiB"]
    print(f"| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    results = []
    for model in models:
        results.append(measure(commands, model, threads, rounds))
        print(table_row(results[-1], peers), flush=True)
    print()
    for peer in peers:
        ratios = [
            result.ratios[peer] for result in results if result.macs > LARGE_MACS and peer in result.ratios
        ]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            scope = f"{len(ratios)} models above 2 M MACs"
            print(f"{peer} over weft ({results[0].isa}), {scope}: geometric mean {mean:.2f}\n")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the weft_runner program")
    parser.add_argument("--filter", default="", help="only models whose name holds this text")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--peers", nargs="+", choices=["litert", "openvino"], default=["litert", "openvino"])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--json", type=Path, help="write the results here too")
    arguments = parser.parse_args()
    if not MODELS.is_dir():
        sys.exit(f"the models are missing: expected the folder {MODELS}")
    models = [
        model
        for model in json.loads((MODELS / "models.json").read_text())
        if arguments.filter in model["name"]
    ]
    commands = {"weft": [arguments.runner]}
    commands |= {
        peer: [sys.executable, str(BENCH / "peers" / "peer_runner.py"), peer] for peer in arguments.peers
    }
    cores = sorted(os.sched_getaffinity(0))
    results = []
    for threads in arguments.threads:
        os.sched_setaffinity(0, cores[-threads:])
        results += compare(commands, models, threads, arguments.rounds)
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(result) for result in results], indent=1))


if __name__ == "__main__":
    main()

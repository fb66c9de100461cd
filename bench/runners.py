"""Runtimes that take turns on the same cores, each in a process of its own.

One that waits is stopped, so that no idle thread pool spins against the one being timed. The processes are
peers/weft_runner.cpp, which describes the requests, and peers/peer_runner.py.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BENCH = Path(__file__).resolve().parent


def peer_command(peer: str) -> list[str]:
    return [sys.executable, str(BENCH / "peers" / "peer_runner.py"), peer]


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Holds the processes that are started meanwhile to the same few cores."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


class RunnerError(Exception):
    """A runtime could not do what it was asked, and said why."""


class Runner:
    """A process that holds one model at a time."""

    def __init__(self, command: Sequence[str], threads: int) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*command, str(threads)], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        self.call_seconds = 0.0

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.communicate()

    def ask(self, **request: object) -> dict[str, Any]:
        assert self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise ChildProcessError(f"{self.process.args!r} ended with the status {self.process.wait()}")
        self.process.send_signal(signal.SIGSTOP)
        answer: dict[str, Any] = json.loads(line)
        if "error" in answer:
            raise RunnerError(answer["error"])
        return answer

    def open(self, model: Path, inputs: Sequence[Path], **options: object) -> dict[str, Any]:
        """Loads a model and runs it once."""
        report = self.ask(open=model, inputs=list(inputs), **options)
        self.call_seconds = report["call_seconds"]
        return report

    def seconds(self, runs: int) -> float:
        """The median time of a run, less what it costs to call the runtime from Python."""
        return float(self.ask(time=runs)["seconds"]) - self.call_seconds

    def outputs(self, folder: Path) -> list[NDArray[Any]]:
        """Those of the last run, in the model's order."""
        return [np.load(file) for file in self.ask(save=folder)["files"]]


def take_turns(runners: Mapping[str, Runner], rounds: int, turn_seconds: float) -> list[dict[str, float]]:
    """Each round's time for each runner."""
    runs = {name: max(1, round(turn_seconds / max(one.seconds(1), 1e-6))) for name, one in runners.items()}
    return [{name: runner.seconds(runs[name]) for name, runner in runners.items()} for _ in range(rounds)]


def ratio_to_weft(rounds: Sequence[Mapping[str, float]], peer: str) -> float:
    """The median of each round's ratio, which cancels the machine's slow spells."""
    return statistics.median(times[peer] / times["weft"] for times in rounds)

"""Fits the costs of the OpenCL estimate to the GPU at hand, and rewrites them in weft's header.

`record` tunes some networks exhaustively, and keeps each variant's time and how often it incurs each cost.
`fit` finds the costs, none below zero, that predict those times best, and says how much slower than the
fastest variants the estimate's choices are, before and after.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from runners import BENCH, Runner

HEADER = BENCH.parent / "include" / "weft" / "detail" / "opencl" / "runtime" / "costs.hpp"
ENTRY = re.compile(r"(\.(\w+) = )([\d.e+-]+)")
UNSEEN = ("launch", "another_program")
"""The device's clock does not see these costs, so they keep their values."""
EXHAUSTIVE = 2
CLEAR_GAIN = 3e-4
Vector = NDArray[np.float64]


def record(runner: str, trials: Path, models: list[Path], batches: list[int], jobs: int) -> None:
    """Most of the time goes into building programs, so several processes may share the GPU."""
    requests: list[dict[str, Any]] = [
        {"open": network, "type": data_type, "batch": batch}
        for batch in batches
        for network in ("resnet50", "mobilenet_v2")
        for data_type in ("float32", "float16", "int8")
    ]
    requests += [{"open": model, "inputs": sorted(model.parent.glob("input*.npy"))} for model in models]

    def tune(request: dict[str, Any]) -> str:
        with tempfile.NamedTemporaryFile("r") as lines, Runner([runner, ""], 1) as process:
            process.ask(**request, resident=True, tune=EXHAUSTIVE, record=lines.name)
            return lines.read()

    with ThreadPoolExecutor(jobs) as pool, trials.open("a") as file:
        file.writelines(pool.map(tune, requests))


@dataclass
class Problem:
    """The variants of one layer. The rows of `counts` are theirs, and its columns are the costs."""

    nanoseconds: Vector
    counts: Vector


def read_problems(trials: Path) -> Iterator[Problem]:
    """A depthwise layer's estimate uses no costs."""
    problems: dict[str, dict[str, tuple[float, list[float]]]] = defaultdict(dict)
    for line in trials.read_text().splitlines():
        problem, variant, microseconds, counts = json.loads(line)
        if any(counts):
            problems[problem][variant] = microseconds * 1e3, counts
    for variants in problems.values():
        yield Problem(*(np.array(column, float) for column in zip(*variants.values(), strict=True)))


def least_squares(matrix: Vector, wanted: Vector, start: Vector) -> Vector:
    """With no entry below zero, by descent along one at a time. An entry that nothing depends on stays."""
    gram, target, found = matrix.T @ matrix, matrix.T @ wanted, start.copy()
    for _ in range(5000):
        for index in np.flatnonzero(gram.diagonal()):
            found[index] = max(found[index] + (target[index] - gram[index] @ found) / gram[index, index], 0)
    return found


def fit(problems: list[Problem], costs: Vector, is_seen: NDArray[np.bool_]) -> Vector:
    """An error counts as a share of the time, and the less the further a variant is behind the best."""
    weights = np.concatenate([one.nanoseconds.min() / one.nanoseconds**2 for one in problems])
    counts = np.concatenate([one.counts for one in problems]) * is_seen
    times = np.concatenate([one.nanoseconds for one in problems])
    return least_squares(counts * weights[:, None], times * weights, costs)


def loss(problems: list[Problem], costs: Vector, unseen: Vector) -> float:
    """The geometric mean of the chosen variant's time over the best one's, with their `unseen` costs."""
    ratios = []
    for one in problems:
        times = one.nanoseconds + one.counts @ unseen
        ratios.append(times[np.argmin(one.counts @ costs)] / times.min())
    return float(np.exp(np.mean(np.log(ratios))))


def refined(problems: list[Problem], costs: Vector, unseen: Vector) -> Vector:
    """Only the choice matters in the end, so each cost moves a little while that clearly improves it."""
    least = loss(problems, costs, unseen)
    for factor in (2, 1.4, 1.2) * 3:
        for index in np.flatnonzero(costs != unseen):
            for step in (factor, 1 / factor):
                trial = costs.copy()
                trial[index] *= step
                if (found := loss(problems, trial, unseen)) < least - CLEAR_GAIN:
                    costs, least = trial, found
    return costs


def rewrite_header(trials: Path) -> None:
    text = HEADER.read_text()
    names = np.array([match[2] for match in ENTRY.finditer(text)])
    old = np.array([float(match[3]) for match in ENTRY.finditer(text)])
    problems = list(read_problems(trials))
    is_seen = ~np.isin(names, UNSEEN)
    unseen = old * ~is_seen
    new = refined(problems, fit(problems, old, is_seen), unseen)
    before, after = (loss(problems, costs, unseen) for costs in (old, new))
    print(f"Over {len(problems)} layers, the choice took {before:.3f} times the best, and now {after:.3f}.")
    values = iter(new)
    HEADER.write_text(ENTRY.sub(lambda match: f"{match[1]}{float(f'{next(values):.3g}'):g}", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", choices=("record", "fit"), nargs="+")
    parser.add_argument("--runner", help="the program gpu_runner, for recording")
    parser.add_argument("--trials", type=Path, required=True, help="the file of recorded times")
    parser.add_argument(
        "--models", type=Path, nargs="*", default=[], help="more models, each beside its input*.npy"
    )
    parser.add_argument(
        "--batches", type=int, nargs="*", default=[1, 32], help="of MobileNetV2 and ResNet-50"
    )
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if "record" in options.steps:
        record(options.runner, options.trials, options.models, options.batches, options.jobs)
    if "fit" in options.steps:
        rewrite_header(options.trials)


if __name__ == "__main__":
    main()

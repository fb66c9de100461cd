"""Draws the results of compare_models.py, or a roofline from those of the operators' benchmarks."""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def lead(result: dict[str, Any]) -> float:
    """Over the faster peer."""
    return float(min(ratio for name, ratio in result["ratios"].items() if name != "baseline"))


def draw_models(results: list[dict[str, Any]]) -> Figure:
    models = list(dict.fromkeys(result["model"] for result in results))
    counts = sorted({result["threads"] for result in results})
    figure = Figure(figsize=(8, 1.2 + 0.32 * len(models)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(counts)
    for index, threads in enumerate(counts):
        own = [result for result in results if result["threads"] == threads]
        rows = [models.index(result["model"]) + (index + 0.5) * height - 0.4 for result in own]
        ratios = [lead(result) for result in own]
        bars = axes.barh(rows, [ratio - 1 for ratio in ratios], height, left=1, label=f"{threads} thread(s)")
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=2, fontsize=7)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.use_sticky_edges = False
    axes.margins(x=0.08, y=0.01)
    axes.set_yticks(range(len(models)), models)
    axes.invert_yaxis()
    axes.set_xlabel(f"The faster peer's time over weft's ({results[0]['isa']}); above 1, weft is faster")
    axes.legend()
    return figure


def draw_roofline(reports: list[dict[str, Any]]) -> Figure:
    """Float operators on the CPU that count arithmetic, under the roof that the same run measured."""
    runs = [run for report in reports for run in report["benchmarks"] if "/float32/cpu" in run["name"]]
    points = [run for run in runs if "FLOP/s" in run]
    if not points:
        print("No float operator that counts arithmetic ran on the CPU, so there is no roofline.")
        raise SystemExit
    peak = max(run["FLOP/s"] * 100 / run["%peak"] for run in points)
    bandwidths = [run["bytes/s"] * 100 / run["%copy"] for run in runs if "%copy" in run]
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    intensities = [run["FLOP/s"] / run["bytes/s"] for run in points]
    span = [min(intensities) / 2 * 1.1**step for step in range(200)]
    span = [intensity for intensity in span if intensity < 2 * max(intensities)]
    roof = [min([peak, *(intensity * rate for rate in sorted(bandwidths)[-1:])]) / 1e9 for intensity in span]
    axes.loglog(span, roof, color="black", label="copy bandwidth and FMA peak")
    for intensity, run in zip(intensities, points, strict=True):
        axes.plot(intensity, run["FLOP/s"] / 1e9, "o", label=run["name"].split("/float32")[0])
    axes.set(xlabel="FLOP per byte", ylabel="GFLOP/s")
    axes.legend(fontsize=7)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["models", "roofline"])
    parser.add_argument("picture", type=Path)
    parser.add_argument("results", type=Path, nargs="+")
    arguments = parser.parse_args()
    results = [json.loads(text) for path in arguments.results if (text := path.read_text())]
    figure = draw_models(results[0]) if arguments.kind == "models" else draw_roofline(results)
    figure.savefig(arguments.picture, dpi=100)
    print(f"Wrote {arguments.picture}")


if __name__ == "__main__":
    main()

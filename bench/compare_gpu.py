"""Times weft's OpenCL backend beside cuDNN and CLBlast on one GPU, and prints Markdown tables.

Inputs and outputs stay on the device for both sides. cuDNN runs through PyTorch, with batch normalisation
folded, TF32 off and a CUDA graph; it is left out where PyTorch has no GPU.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass

CALLS, ROUNDS = 20, 9
NETWORKS = {"mobilenet_v2": ("float32", "float16", "int8"), "resnet50": ("float32", "float16")}
GEMM_SHAPES = ((4096, 4096, 4096), (1024, 1024, 1024), (3136, 64, 576), (196, 256, 2304), (49, 1280, 320))
ALLOWED_ERROR = {"float32": 1e-4, "float16": 2e-2, "int8": 0.0}


@dataclass(frozen=True)
class Runner:
    program: str
    cache_dir: str

    def __call__(self, command: str, *words: object, **environment: str) -> dict[str, float]:
        line = [self.program, command, self.cache_dir, *map(str, words)]
        output = subprocess.run(line, check=True, stdout=subprocess.PIPE, env=os.environ | environment).stdout
        result: dict[str, float] = json.loads(output)
        return result


def cudnn_microseconds(network: str, data_type: str, batch: int) -> float | None:
    """The faster of PyTorch's two memory formats."""
    if data_type == "int8" or importlib.util.find_spec("torchvision") is None:
        return None
    import torch
    import torchvision
    from torch.fx.experimental.optimization import fuse

    if not torch.cuda.is_available():
        return None
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    model = fuse(torchvision.models.get_model(network).eval()).to("cuda", getattr(torch, data_type))
    times = []
    for layout in (torch.contiguous_format, torch.channels_last):
        model = model.to(memory_format=layout)
        image = torch.randn(batch, 3, 224, 224).to("cuda", getattr(torch, data_type), memory_format=layout)
        graph = torch.cuda.CUDAGraph()
        with torch.no_grad():
            model(image)
            with torch.cuda.graph(graph):
                model(image)
        rounds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(CALLS):
                graph.replay()
            torch.cuda.synchronize()
            rounds.append((time.perf_counter() - start) / CALLS * 1e6)
        times.append(statistics.median(rounds))
    return min(times)


def checked(error: float | None, data_type: str, what: object) -> str:
    if error is None or error > ALLOWED_ERROR[data_type]:
        sys.exit(f"{what}: the outputs differ by {error} of their largest value")
    return f"{error:.0e}" if error else "0"


def start_rows(run: Runner) -> Iterator[list[str]]:
    yield ["MobileNetV2's first result", "ms", "Programs built"]
    for cache in ("Cold cache", "Warm cache"):
        result = run("start", CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0")
        yield [cache, f"{result['ms']:,.0f}", str(result["built"])]


def network_rows(run: Runner, batches: list[int], level: str) -> Iterator[list[str]]:
    yield ["Network", "Type", "Batch", "weft, µs", "Tuned, µs", "Tuning, s", "cuDNN, µs", "Error against Cpu"]
    for network, types in NETWORKS.items():
        for data_type, batch in ((data_type, batch) for data_type in types for batch in batches):
            result = run("network", network, data_type, batch, level)
            error = checked(result["error"], data_type, network)
            if "tuned_error" in result:
                checked(result["tuned_error"], data_type, f"{network}, tuned")
            figures = [result.get(key) for key in ("us", "tuned_us", "tuning_s")]
            figures.append(cudnn_microseconds(network, data_type, batch))
            cells = ["-" if figure is None else f"{figure:,.0f}" for figure in figures]
            yield [network, data_type, str(batch), *cells, error]


def gemm_rows(run: Runner) -> Iterator[list[str]]:
    yield ["M x N x K, TFLOP/s", "BatchMatMul", "FullyConnected", "CLBlast", "Device"]
    for m, n, k in GEMM_SHAPES:
        result = run("gemm", m, n, k)
        checked(result["error"], "float32", (m, n, k))
        rates = (2e-6 * m * n * k / result[key] for key in ("us", "packed_us", "clblast_us"))
        yield [f"{m} x {n} x {k}", *(f"{rate:.2f}" for rate in rates), str(result["device"])]


def print_table(rows: Iterator[list[str]]) -> None:
    for index, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if index == 0:
            print("|---" * len(row) + "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="the program gpu_runner")
    parser.add_argument("--level", choices=("none", "rapid", "normal", "exhaustive"), default="rapid")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 32])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache_dir:
        run = Runner(options.runner, cache_dir)
        print_table(start_rows(run))
        print_table(network_rows(run, options.batches, options.level))
        print_table(gemm_rows(run))


if __name__ == "__main__":
    main()

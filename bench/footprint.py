"""What using weft costs a program: the time to compile it, and the growth of its stripped binary."""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"

ONE_CONVOLUTION = """
#include <weft/cpu/conv2d.hpp>
int main() {
  weft::Tensor<float> x({1, 8, 8, 3}), w({4, 3, 3, 3});
  weft::Conv2d<float> conv(weft::Cpu(), {}, w);
  weft::Tensor<float> y(conv.output_shape(x.shape()));
  conv(x, y);
}
"""

OWN_REGISTRY = """
#include <weft/cpu/add.hpp>
#include <weft/cpu/conv2d.hpp>
#include <weft/cpu/depthwise_conv2d.hpp>
#include <weft/cpu/fully_connected.hpp>
#include <weft/cpu/mean.hpp>
#include <weft/graph.hpp>
#include <weft/graph/backends/cpu_context.hpp>
#include "networks/mobilenet_v2.hpp"
int main() {
  using namespace weft;
  Registry<Cpu> registry;
  registry.add<AddParams, float>().add<Conv2dParams, float>().add<DepthwiseConv2dParams, float>();
  registry.add<FullyConnectedParams, float>().add<MeanParams, float>();
  Execution(compile(networks::mobilenet_v2(networks::seeded_weights()), {backend(Cpu(), registry)})).run();
}
"""

EVERYTHING = """
#include <weft/graph.hpp>
#include <weft/graph/backends/cpu.hpp>
#include <weft/tflite.hpp>
int main(int, char** arguments) {
  weft::Execution(weft::compile(weft::load_tflite(arguments[1]), {weft::backend(weft::Cpu())})).run();
}
"""

PROGRAMS = {
    "One `Conv2d<float>`": ONE_CONVOLUTION,
    "A graph with a registry of MobileNetV2's five float operators": OWN_REGISTRY,
    "The importer, with every operator and type": EVERYTHING,
}


def build(source: str, program: Path, *options: str) -> tuple[float, int]:
    """The compiler's CPU seconds, and the program's bytes."""
    flags = ["-std=c++20", "-O2", "-s", f"-I{INCLUDE}", f"-I{INCLUDE.parent / 'examples'}"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [os.environ.get("CXX", "g++"), *flags, "-xc++", "-", "-xnone", *options, "-o", str(program)]
    subprocess.run(command, input=source, text=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, program.stat().st_size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the archive of weft::compiled")
    compiled = ["-DWEFT_COMPILED", parser.parse_args().library, "-Wl,--gc-sections"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        _, empty_size = build("int main() {}", program)
        print("| Program | Header-only, s | Adds, KB | With `weft::compiled`, s | Adds, KB |")
        print("|---|--:|--:|--:|--:|")
        for name, source in PROGRAMS.items():
            costs = [build(source, program), build(source, program, *compiled)]
            cells = [f"{seconds:.1f} | {(size - empty_size) / 1000:,.0f}" for seconds, size in costs]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

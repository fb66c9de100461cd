"""Which kernels end up in a program."""

import os
import platform
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PROGRAM = """
#include <weft/cpu/exp.hpp>
int main() {
  weft::Tensor<float> x({1});
  weft::Exp<float>{weft::Cpu()}(x, x);
  return x(0) == 1 ? 0 : 1;
}
"""


def symbols(output, *options):
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-I", INCLUDE, "-xc++", "-", "-xnone", *options]
    subprocess.run([*command, "-o", output], input=PROGRAM, text=True, check=True)
    listing = subprocess.check_output(["nm", "--demangle", "--defined-only", output], text=True)
    return {line.split(maxsplit=2)[2] for line in listing.splitlines()}


def test_files_with_different_flags_share_no_kernel(tmp_path):
    bold_flag = "-march=armv8.4-a" if platform.machine() == "aarch64" else "-march=skylake-avx512"
    cautious = symbols(tmp_path / "cautious.o", "-c")
    bold = symbols(tmp_path / "bold.o", "-c", bold_flag)
    for part in ["exp_row", "load_row", "KernelHolder", "create_kernel", "kernel_factory"]:
        own = {symbol for symbol in cautious if part in symbol}
        assert own, part
        assert not own & bold


@pytest.mark.skipif(platform.system() != "Linux", reason="the linker's flag is GNU's")
def test_the_compiled_library_gives_only_the_kernels_that_are_named(tmp_path):
    program = tmp_path / "program"
    linked = "\n".join(symbols(program, "-DWEFT_COMPILED", os.environ["WEFT_LIBRARY"], "-Wl,--gc-sections"))
    subprocess.run([program], check=True)
    assert "exp_row" in linked
    for part in ["log_row", "MicroKernels", "softmax_lines", "clCreateContext", "tflite"]:
        assert part not in linked

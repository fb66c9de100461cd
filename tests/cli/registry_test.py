"""The code that `weft inspect --registry` prints. WEFT_LIBRARY names weft::compiled."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
from running import model, private_folders, weft  # noqa: F401

INCLUDE = Path(__file__).resolve().parents[2] / "include"
INCLUDES = re.compile(r"^#include .*\n", re.MULTILINE)

# Fusions, state, a loop's subgraph, attention at another length than the file's, and each option.
CASES = [
    ("mobilenet_v2_int8/model", [], []),
    ("blazeface_fp16/model", ["--fp16"], []),
    ("mlperf_kws_hybrid/model", ["--dynamic-quantization"], []),
    ("mnist_lstm_int8/model", [], []),
    ("../applications/gru_while", [], []),
    ("../applications/ssd_mobilenet", [], []),
    ("../applications/encoder_free_length", [], [2, 7]),
]

RUN = """
#include <weft/graph.hpp>
#include <weft/io/npy.hpp>
#include <weft/tflite.hpp>

void run(const weft::Network& network, const std::string& folder) {
  const weft::AnyTensor input = weft::load_npy(folder + "/input.npy");
  weft::Execution execution(network);
  execution.bind_input(0, input);
  execution.run();
  weft::save_npy(folder + "/found.npy", execution.output(0));
}
"""


def save_input(path: Path, file: Path, shape: list[int]) -> None:
    found = re.search(r"(\w+)\[([\d, ]+)\]", weft("inspect", file).stdout)
    assert found
    values = np.random.default_rng(0).integers(0, 100, shape or [int(size) for size in found[2].split(",")])
    np.save(path, (values / 100 if found[1] == "float32" else values).astype(found[1]))


def test_the_printed_code_compiles_and_runs_each_model() -> None:
    """In one program, since the headers take far longer than the code."""
    includes, registries, calls = "", "", ""
    for index, (name, flags, shape) in enumerate(CASES):
        file, folder = model(".", f"{name}.tflite"), Path(str(index))
        folder.mkdir()
        save_input(folder / "input.npy", file, shape)
        weft("run", file, *flags, "--input", folder / "input.npy", "--output-dir", folder)
        code = weft("inspect", file, "--registry", *flags).stdout
        includes += "".join(INCLUDES.findall(code))
        registries += f"namespace case_{index} {{\n{INCLUDES.sub('', code)}}}\n"
        usage = code.splitlines()[1].strip("/ ;").replace("model_registry", f"case_{index}::model_registry")
        calls += f'graph = weft::load_tflite("{file}");\nrun({usage}, "{folder}");\n'
    source = f"{includes}{registries}{RUN}int main() {{\nweft::Cpu cpu;\nweft::Graph graph;\n{calls}}}\n"
    Path("program.cpp").write_text(source)
    flags = ["-std=c++20", "-DWEFT_COMPILED", "-I", str(INCLUDE), "-pthread", "-Wl,--gc-sections"]
    subprocess.run(
        [os.environ.get("CXX", "g++"), *flags, "program.cpp", os.environ["WEFT_LIBRARY"]], check=True
    )
    subprocess.run(["./a.out"], check=True)
    for index in range(len(CASES)):
        np.testing.assert_allclose(
            np.load(f"{index}/found.npy"), np.load(f"{index}/output_0.npy"), rtol=1e-5, atol=1e-5
        )


def test_only_the_models_operators_and_types_are_named() -> None:
    code = weft("inspect", model("mlperf_anomaly_int8"), "--registry").stdout
    assert re.findall(r"registry\.(.*)", code) == ["add<weft::FullyConnectedParams, std::int8_t>();"]
    assert re.findall(r"#include <weft/(.*)>", code) == [
        "cpu/fully_connected.hpp",
        "graph/backends/cpu_context.hpp",
    ]

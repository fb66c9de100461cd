"""Times the models in ../shared/applications in weft and in LiteRT, on one thread, taking turns."""

import argparse
import json
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

MODELS = Path(__file__).resolve().parents[2] / "shared" / "applications"
TURN_SECONDS = 0.05


@dataclass
class Application:
    name: str
    signature: str = ""
    shape: tuple[int, ...] = ()
    """Of the first input, where it is free."""


APPLICATIONS = [
    Application("branch_if"),
    Application("encoder_free_length", shape=(1, 64)),
    Application("gru_while"),
    Application("lyra_quantizer", "decode"),
    Application("lyra_quantizer", "encode"),
    Application("mel_spectrogram", shape=(1, 1760)),
    Application("selfie_segmentation"),
    Application("ssd_mobilenet"),
    Application("wake_word"),
    Application("yamnet"),
]


def start_litert(application: Application, folder: Path) -> tuple[Callable[[], object], list[Path]]:
    """Returns a function that runs the model, and the files of the inputs that it was given."""
    interpreter = Interpreter(str(MODELS / f"{application.name}.tflite"), num_threads=1)
    if application.signature:
        details = interpreter.get_signature_runner(application.signature).get_input_details().values()
        ports = sorted(details, key=lambda port: port["index"])
    else:
        ports = interpreter.get_input_details()
    if application.shape:
        interpreter.resize_tensor_input(ports[0]["index"], application.shape)
        ports[0]["shape"] = application.shape
    # The signature runner's Python would take longer than a small model, so its subgraph is called directly.
    core = interpreter._interpreter
    subgraph = core.GetSubgraphIndexFromSignature(application.signature) if application.signature else 0
    core.AllocateTensors(subgraph)
    files = []
    for position, port in enumerate(ports):
        reach = 1 if port["dtype"] == np.float32 else 15
        values = np.asarray(np.random.default_rng(0).uniform(0, reach, port["shape"]), port["dtype"])
        core.SetTensor(port["index"], values, subgraph)
        files.append(folder / f"{position}.npy")
        np.save(files[-1], values)
    return lambda: (interpreter, core.Invoke(subgraph)), files


def compare(weft: Path, application: Application, rounds: int, folder: Path) -> str:
    invoke, files = start_litert(application, folder)
    runs = max(3, round(TURN_SECONDS / min(timeit.repeat(invoke, number=1, repeat=3))))
    command = [str(weft), "bench", str(MODELS / f"{application.name}.tflite"), "--json", "--runs", str(runs)]
    command += ["--dynamic-quantization"]  # as LiteRT does with a hybrid model
    command += ["--signature", application.signature, *(f"--input={file}" for file in files)]
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(json.loads(subprocess.check_output(command))["median_ms"])
        theirs.append(1e3 * statistics.median(timeit.repeat(invoke, number=1, repeat=runs)))
    ratio = statistics.median(peer / own for own, peer in zip(ours, theirs, strict=True))
    name = " ".join(
        filter(None, [application.name, application.signature, "x".join(map(str, application.shape))])
    )
    return f"| {name} | {statistics.median(ours):.3g} | {statistics.median(theirs):.3g} | {ratio:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the weft command")
    parser.add_argument("--filter", default="", help="part of a model's name")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    print("| Model | weft, ms | LiteRT, ms | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for application in APPLICATIONS:
            if arguments.filter in application.name:
                print(compare(arguments.weft, application, arguments.rounds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()

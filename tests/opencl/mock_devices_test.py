"""The command on drivers with a phone's limits and faults. mock_driver.cpp describes each device."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

MODELS = Path(__file__).resolve().parents[3] / "shared" / "models"
DEVICES = ["mali", "adreno", "tiny", "discrete"]
IS_SLOW = os.environ.get("WEFT_SLOW_TESTS") == "1"
INTEGERS = "mlperf_kws_int8"
FLOATS = "mlperf_resnet8_f32"


@pytest.fixture(autouse=True)
def private_folder(tmp_path, monkeypatch):
    if not MODELS.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {MODELS}")
    monkeypatch.chdir(tmp_path)


def records():
    listing = MODELS / "models.json"
    return {model["name"]: model for model in json.loads(listing.read_text())} if listing.exists() else {}


def weft(device, *arguments, status=0):
    mock = {"WEFT_OPENCL_LIBRARY": os.environ["WEFT_MOCK_DRIVER"], "WEFT_MOCK_DEVICE": device}
    command = [os.environ["WEFT_COMMAND"], *arguments, "--cache-dir", "cache"]
    result = subprocess.run(command, env=os.environ | mock, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def error_without_fallback(device):
    return weft(device, "run", MODELS / INTEGERS / "model.tflite", "--backend", "opencl", status=1).stderr


def count(result, what):
    return int(re.search(rf"mock: .*?(\d+) {what}", result.stderr)[1])


def run_model(device, name, backends="opencl"):
    """Runs a shared model, and compares its outputs with the goldens."""
    record, folder = records()[name], MODELS / name
    inputs = [f"--input={folder}/input_{index}.npy" for index in range(len(record["inputs"]))]
    result = weft(
        device, "run", folder / "model.tflite", *inputs, "--backend", backends, "--output-dir", "out"
    )
    for index, output in enumerate(record["outputs"]):
        found = np.load(f"out/output_{index}.npy").astype(float)
        distance = np.abs(found - np.load(folder / f"expected_{index}.npy"))
        assert distance.max() <= output["tolerance"]["max_abs"]
        assert distance.mean() <= output["tolerance"]["mean_abs"]
    return result


@pytest.mark.parametrize("name", list(records()) if IS_SLOW else [INTEGERS])
@pytest.mark.parametrize("device", DEVICES)
def test_models_are_right_within_a_devices_limits(device, name):
    run_model(device, name)


def test_a_transposed_convolution_can_be_rehearsed():
    run_model("mali", "portrait_unet_int8")


def test_a_phone_gets_flushes_and_mappings_and_smaller_groups():
    phone = run_model("adreno", "mlperf_vww_int8")
    assert min(count(phone, what) for what in ("flushes", "maps", "refusals")) > 0
    assert count(run_model("discrete", INTEGERS), "maps") == 1  # of the pinned memory


def test_an_arena_may_be_larger_than_a_buffer():
    """The first layer gives 4.7 MiB, two such tensors are alive at once, and a buffer holds 6."""
    model = MODELS / INTEGERS / "model.tflite"
    np.save("batch.npy", np.random.default_rng(0).integers(-128, 128, (620, 49, 10, 1), np.int8))
    batch = ["--shape", "input_1=620x49x10x1", "--input", "batch.npy"]
    for backend in ("cpu", "opencl"):
        weft("mali", "run", model, *batch, "--backend", backend, "--output-dir", backend)
    assert np.array_equal(np.load("cpu/output_0.npy"), np.load("opencl/output_0.npy"))


def test_a_layer_that_does_not_build_goes_to_the_next_backend():
    model = MODELS / INTEGERS / "model.tflite"
    assert "cannot build the program gemm" in error_without_fallback("no-products")
    run_model("no-products", INTEGERS, "opencl,cpu")
    layers = weft("no-products", "inspect", model, "--backend", "opencl,cpu").stdout
    assert re.search(r"Conv2d .* cpu", layers)
    assert re.search(r"Softmax .* opencl", layers)


def test_a_device_that_lacks_what_kernels_need_is_refused_by_name():
    assert "Embedded GPU lacks 64-bit integers" in error_without_fallback("embedded")
    run_model("embedded", INTEGERS, "opencl,cpu")


def test_check_names_a_wrong_kernel():
    report = weft("wrong", "check", MODELS / FLOATS / "model.tflite", "--backend", "opencl", status=1)
    assert re.search(r"Wrong GPU: .*\(Conv2d float32.*, direct 4x4 by .*\): element \d+ is", report.stdout)
    assert re.search(r"Softmax .* ok", report.stdout)
    assert "differed from the reference" in report.stderr


if IS_SLOW:

    def test_check_runs_every_variant():
        assert "agree with the reference" in weft("mali", "check", "--backend", "opencl").stdout
        report = weft("wrong", "check", "--backend", "opencl", status=1).stdout
        assert re.search(r"Wrong GPU: 3x3 convolution float32 \(.*winograd", report)
        assert re.search(r"3x3 convolution int8 .* ok", report)

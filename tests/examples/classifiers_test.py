"""The examples that classify a photo. They are built beside the command that WEFT_COMMAND names."""

import os
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

MODELS = Path(__file__).resolve().parents[3] / "shared" / "models"


def classify(example: str, weights: Path | str) -> subprocess.CompletedProcess[str]:
    program = Path(os.environ["WEFT_COMMAND"]).parent / "examples" / example
    command = [program, weights, MODELS / "photos" / "chelsea.jpg", MODELS / "imagenet_labels.txt"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def assert_names_a_cat(result: subprocess.CompletedProcess[str]) -> None:
    assert result.returncode == 0, result.stderr
    best = next(line for line in result.stdout.splitlines() if line.strip()[:1].isdigit())
    assert " cat" in best


@pytest.fixture
def models() -> Path:
    if not MODELS.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {MODELS}")
    return MODELS


def test_a_tflite_model_names_the_cat(models: Path) -> None:
    assert_names_a_cat(classify("classify_photo", models / "mobilenet_v2_int8" / "model.tflite"))


@pytest.mark.usefixtures("models")
def test_resnet50_names_the_cat() -> None:
    weights = snapshot_download("timm/resnet50.a1_in1k", allow_patterns="model.safetensors")
    assert_names_a_cat(classify("resnet50", weights))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "too short"),
        (b"version 1 of a pointer", "not a .safetensors"),
        (b"\2\0\0\0\0\0\0\0{}", "no tensor"),
    ],
)
def test_resnet50_names_what_is_wrong_with_its_weights(tmp_path: Path, content: bytes, cause: str) -> None:
    (tmp_path / "model.safetensors").write_bytes(content)
    result = classify("resnet50", tmp_path)
    assert result.returncode == 1
    assert cause in result.stderr

"""The example that goes from an NV12 frame to a face's landmarks."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

MODELS = Path(__file__).resolve().parents[3] / "shared" / "models"
WIDTH, HEIGHT = 640, 400
# The outer corners of the eyes and the tip of the nose: their numbers, and where they are in the photograph.
FEATURES = {33: (195, 100), 263: (256, 103), 1: (224, 130)}


def find_landmarks(
    picture: Image.Image, folder: Path, width: int = WIDTH
) -> subprocess.CompletedProcess[str]:
    full_range = np.asarray(picture.convert("YCbCr"), float)
    luma = 16 + full_range[..., 0] * 219 / 255
    chroma = 128 + (full_range[::2, ::2, 1:] - 128) * 224 / 255
    np.concatenate([luma.ravel(), chroma.ravel()]).round().astype(np.uint8).tofile(folder / "frame.nv12")
    program = Path(os.environ["WEFT_COMMAND"]).parent / "examples" / "face_landmarks"
    models = [MODELS / name / "model.tflite" for name in ("blazeface_fp16", "face_landmark_fp16")]
    command = [program, *models, folder / "frame.nv12", str(width), str(HEIGHT)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def astronaut() -> Image.Image:
    if not MODELS.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {MODELS}")
    return Image.open(MODELS / "photos" / "astronaut.jpg")


@pytest.mark.parametrize("degrees", [0, 30])
def test_the_landmarks_lie_on_the_face(astronaut: Image.Image, tmp_path: Path, degrees: int) -> None:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cosine, sine], [-sine, cosine]]) / 1.5
    shift = [225, 120] - turn @ [400, 180]
    to_photo = np.column_stack([turn, shift]).ravel().tolist()
    frame = astronaut.transform((WIDTH, HEIGHT), Image.Transform.AFFINE, to_photo, Image.Resampling.BILINEAR)
    result = find_landmarks(frame, tmp_path)
    assert result.returncode == 0, result.stderr
    points = np.loadtxt(result.stdout.splitlines()) @ turn.T + shift
    assert points.shape == (468, 2)
    np.testing.assert_allclose(points[list(FEATURES)], list(FEATURES.values()), atol=4)


@pytest.mark.usefixtures("astronaut")
def test_an_empty_frame_and_a_wrong_size_are_errors(tmp_path: Path) -> None:
    blank = Image.new("RGB", (WIDTH, HEIGHT), "grey")
    assert "no face" in find_landmarks(blank, tmp_path).stderr
    assert "not one NV12 frame" in find_landmarks(blank, tmp_path, WIDTH + 2).stderr

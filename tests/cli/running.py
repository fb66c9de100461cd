"""Runs the `weft` command that WEFT_COMMAND names."""

import contextlib
import os
import pty
import subprocess
from pathlib import Path

import pytest

MODELS = Path(__file__).resolve().parents[3] / "shared" / "models"
CAT = MODELS / "photos" / "chelsea.jpg"
LABELS = MODELS / "imagenet_labels.txt"


@pytest.fixture(autouse=True)
def private_folders(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Runs each test in its own folder, with an empty cache of weft's and the driver's cache left warm."""
    drivers = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pocl" / "kcache"
    monkeypatch.setenv("POCL_CACHE_DIR", os.environ.get("POCL_CACHE_DIR", str(drivers)))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def model(name: str, file: str = "model.tflite") -> Path:
    if not MODELS.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {MODELS}")
    return MODELS / name / file


def weft(*arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [os.environ["WEFT_COMMAND"], *arguments], capture_output=True, text=True, check=False
    )
    assert result.returncode == status, result.stderr
    return result


def error(*arguments: str | Path, status: int = 1) -> str:
    result = weft(*arguments, status=status)
    assert result.stdout == ""
    return result.stderr


def shown_on_a_terminal(*arguments: str | Path, with_output: bool = False) -> str:
    """All that the command writes to standard error, and perhaps to its output, when that is a terminal."""
    screen, terminal = pty.openpty()
    command = [os.environ["WEFT_COMMAND"], *arguments]
    shown = b""
    output = terminal if with_output else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=output, stderr=terminal) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):  # which is how Linux says that the other end has closed
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert process.returncode == 0, shown
    return shown.decode()

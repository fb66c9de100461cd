"""`weft summary` reads each release's traces as that release did. WEFT_COMMAND names the program."""

import os
import subprocess
from pathlib import Path

import pytest

RELEASED = Path(__file__).resolve().parents[3] / "shared" / "released"


@pytest.mark.parametrize("kind", ["json", "txt"])
def test_a_released_trace_gives_the_same_cells(kind):
    if not RELEASED.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {RELEASED}")
    traces = sorted(RELEASED.glob(f"*/trace.{kind}"))
    assert traces
    for trace in traces:
        printed = subprocess.check_output([os.environ["WEFT_COMMAND"], "summary", trace], text=True)
        assert printed.split() == trace.with_name(f"summary_of_{kind}.txt").read_text().split()

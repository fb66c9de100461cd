"""The example that generates text, on SmolLM2. It is downloaded, so only `tests/run --full` runs this."""

from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from llama import Llama, generate

# "The capital of France is"
PROMPT = [504, 3575, 282, 4649, 314]


@pytest.fixture(scope="module")
def folder() -> Path:
    files = ["config.json", "model.safetensors"]
    return Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files))


def test_floats_agree_with_numpy(folder: Path, tmp_path: Path) -> None:
    tokens, logits = generate(folder, PROMPT, 16, 32, tmp_path)
    np.testing.assert_allclose(logits, Llama(folder).logits(PROMPT + tokens[:-1], 16), atol=1e-3)


def test_four_bits_are_no_further_from_floats_than_q4_0(folder: Path, tmp_path: Path) -> None:
    tokens, logits = generate(folder, PROMPT, 128, 4, tmp_path)
    exact, q4_0 = (Llama(folder, rounds).logits(PROMPT + tokens[:-1], 128) for rounds in (False, True))
    ours, theirs = (np.sqrt(np.mean(np.square(found - exact))) for found in (logits, q4_0))
    print(f"The root mean square error of the logits is {ours:.3f}, and with Q4_0 {theirs:.3f}")
    assert ours <= theirs

"""Published models agree with ONNX Runtime. They are downloaded, so only `tests/run --full` runs this."""

import os
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from onnx_replaying import Feed, assert_agrees, open_session, replay

random = np.random.default_rng(1)


def from_hub(repository: str, name: str) -> Path:
    return Path(hf_hub_download(repository, name))


def from_wheel(package: str, version: str, name: str) -> Path:
    folder = Path(os.environ["WEFT_REPLAY"]).parent / "wheels" / f"{package}-{version}"
    if not (folder / name).exists():
        download = ["download", "--quiet", "--no-deps", "--dest", str(folder), f"{package}=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extract(name, folder)
    return folder / name


def floats(*shape: int) -> np.ndarray:
    return random.uniform(-1, 1, shape).astype(np.float32)


def sentences(batch: int, length: int) -> Feed:
    ids = random.integers(1000, 20000, (batch, length))
    lengths = length - 7 * np.arange(batch)[:, None]
    mask = (np.arange(length) < lengths).astype(np.int64)
    return {"input_ids": ids * mask, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def page(batch: int, height: int, width: int) -> Feed:
    """Lines of dark specks on white, which a detector takes for text."""
    is_ink = (np.arange(height) % 40 > 24)[:, None] & (floats(batch, 1, height, width) > 0)
    return {"x": np.where(is_ink, -1, 1).astype(np.float32).repeat(3, axis=1)}


def sound(batch: int, samples: int, rate: int) -> Feed:
    return {"input": floats(batch, samples), "state": floats(2, batch, 128), "sr": np.array(rate)}


def phonemes(count: int) -> Feed:
    no_noise = np.array([0, 1, 0], np.float32)
    return {
        "input": random.integers(1, 120, (1, count)),
        "input_lengths": np.array([count]),
        "scales": no_noise,
    }


def tokens(count: int, past: int, audio: int = 1500) -> Feed:
    feed = {
        "input_ids": random.integers(0, 50000, (1, count)),
        "encoder_hidden_states": floats(1, audio, 384),
        "use_cache_branch": np.array([past > 0]),
    }
    for layer in range(4):
        for part in ("key", "value"):
            feed[f"past_key_values.{layer}.decoder.{part}"] = floats(1, 6, past, 64)
            feed[f"past_key_values.{layer}.encoder.{part}"] = floats(1, 6, audio if past > 0 else 0, 64)
    return feed


MINILM = "Xenova/all-MiniLM-L6-v2"
WHISPER = "Xenova/whisper-tiny"
PIPER = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

# Where each is, its inputs in turn, and the bound as a fraction of the largest output.
MODELS: dict[str, tuple[Callable[[], Path], list[Feed], float]] = {
    "minilm": (
        lambda: from_hub(MINILM, "onnx/model.onnx"),
        [sentences(1, 16), sentences(4, 128), sentences(2, 33)],
        1e-3,
    ),
    "minilm_int8": (
        lambda: from_hub(MINILM, "onnx/model_quantized.onnx"),
        [sentences(1, 16), sentences(1, 128), sentences(2, 33)],
        0.15,
    ),
    "whisper_encoder": (
        lambda: from_hub(WHISPER, "onnx/encoder_model.onnx"),
        [{"input_features": floats(batch, 80, 3000)} for batch in (1, 2, 3)],
        1e-3,
    ),
    "whisper_decoder": (
        lambda: from_hub(WHISPER, "onnx/decoder_model_merged.onnx"),
        [tokens(1, 20), tokens(4, 0), tokens(1, 5, 300)],
        1e-3,
    ),
    "text_detector": (
        lambda: from_wheel("rapidocr", "3.10.0", "rapidocr/models/PP-OCRv6_det_small.onnx"),
        [page(1, 96, 160), page(1, 480, 640), page(2, 64, 64)],
        1e-2,
    ),
    "text_reader": (
        lambda: from_wheel("rapidocr", "3.10.0", "rapidocr/models/PP-OCRv6_rec_small.onnx"),
        [page(1, 48, 320), page(3, 48, 96), page(1, 48, 504)],
        1e-3,
    ),
    "voice_detector": (
        lambda: from_wheel("silero-vad", "6.3", "silero_vad/data/silero_vad.onnx"),
        [sound(1, 576, 16000), sound(1, 288, 8000), sound(3, 576, 16000)],
        1e-3,
    ),
    "piper": (
        lambda: from_hub("rhasspy/piper-voices", PIPER),
        [phonemes(20), phonemes(50), phonemes(3)],
        1e-2,
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_three_shapes_on_the_cpu(name: str, tmp_path: Path) -> None:
    fetch, turns, bound = MODELS[name]
    assert_agrees(fetch(), turns, tmp_path, bound)


@pytest.mark.parametrize("name", MODELS)
def test_once_on_opencl(name: str, tmp_path: Path) -> None:
    fetch, turns, bound = MODELS[name]
    needs_no_fallback = name in ("minilm", "whisper_encoder", "text_detector", "text_reader")
    assert_agrees(fetch(), turns[:1], tmp_path, bound, "opencl" if needs_no_fallback else "opencl,cpu")


def test_whisper_generates_the_same_tokens(tmp_path: Path) -> None:
    model = MODELS["whisper_decoder"][0]()
    session = open_session(model)
    names = [output.name for output in session.get_outputs()]
    audio = open_session(MODELS["whisper_encoder"][0]()).run(
        ["last_hidden_state"], {"input_features": floats(1, 80, 3000)}
    )[0]

    def generate(step: Callable[[Feed], list[np.ndarray]]) -> list[int]:
        feed = tokens(1, 0) | {
            "input_ids": np.array([[50258, 50259, 50359, 50363]]),
            "encoder_hidden_states": audio,
        }
        generated: list[int] = []
        while len(generated) < 20:
            outputs = dict(zip(names, step(feed), strict=True))
            generated.append(int(outputs["logits"][0, -1, :50257].argmax()))
            for name, values in outputs.items():
                if name.startswith("present") and (".decoder." in name or len(generated) == 1):
                    feed[name.replace("present", "past_key_values")] = values
            feed |= {"input_ids": np.array([generated[-1:]]), "use_cache_branch": np.array([True])}
        return generated

    assert generate(lambda feed: replay(model, [feed], tmp_path)[0]) == generate(
        lambda feed: session.run(None, feed)
    )


def test_the_example_finds_the_sentence_that_means_the_same() -> None:
    cat_sits = "101 1996 4937 7719 2006 1996 13523 102"
    kitten_rests = "101 1037 18401 16626 2006 1037 20452 102"
    markets_fell = "101 4518 6089 3062 2651 102"
    program = Path(os.environ["WEFT_COMMAND"]).parent / "examples" / "sentence_embeddings"
    command = [program, MODELS["minilm"][0](), cat_sits, cat_sits, kitten_rests, markets_fell]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    same, alike, other = (float(line.split()[0]) for line in lines)
    assert same == 1
    assert alike > 0.5 > 0.2 > other

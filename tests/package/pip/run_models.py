"""Runs MobileNetV2 and MiniLM on an installed weft. The argument is the folder of the shared models."""

import sys
from importlib import metadata, resources
from pathlib import Path

import numpy as np
import onnxruntime
import weft
from huggingface_hub import hf_hub_download


def check_package() -> None:
    assert metadata.version("weft") == weft.__version__
    assert all((resources.files(weft) / name).is_file() for name in ("py.typed", "__init__.pyi"))


def check_mobilenet(folder: Path) -> None:
    (scores,) = weft.load(folder / "model.tflite")(np.load(folder / "input_0.npy")).values()
    golden = np.load(folder / "expected_0.npy")
    np.testing.assert_allclose(scores, golden, rtol=0, atol=1e-4 * golden.max())
    print(f"MobileNetV2 gives class {scores.argmax()}, within {np.abs(scores - golden).max():.1e} of LiteRT")


def check_minilm() -> None:
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    model, oracle = weft.load(path, threads=2), onnxruntime.InferenceSession(path)
    for shape in (1, 12), (3, 40):
        ids = np.random.default_rng(0).integers(1000, 20000, shape)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        hidden, (expected,) = model(**feed)["last_hidden_state"], oracle.run(None, feed)
        np.testing.assert_allclose(hidden, expected, rtol=0, atol=1e-5 * np.abs(expected).max(), strict=True)
        print(f"MiniLM gives {hidden.shape}, within {np.abs(hidden - expected).max():.1e} of ONNX Runtime")


if __name__ == "__main__":
    check_package()
    check_mobilenet(Path(sys.argv[1]) / "mobilenet_v2_f32")
    check_minilm()

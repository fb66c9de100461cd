"""A Llama in NumPy, to judge the example that generates text."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (which teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[Any]


def generate(
    folder: Path, prompt: Sequence[int], count: int, bits: int, work: Path
) -> tuple[list[int], Floats]:
    """The example's new tokens, and the logits from which it took each."""
    program = Path(os.environ["WEFT_COMMAND"]).parent / "examples" / "generate_text"
    options = [f"--tokens={count}", f"--bits={bits}", f"--logits={work / 'logits.npy'}"]
    words = subprocess.check_output([str(program), str(folder), " ".join(map(str, prompt)), *options]).split()
    return list(map(int, words)), np.load(work / "logits.npy")


def rounded_as_q4_0(matrix: Floats) -> Floats:
    """In each block of 32, the weight farthest from 0 is -8 steps. The step is kept as a half."""
    blocks = matrix.reshape(-1, 32)
    step = np.take_along_axis(blocks, np.abs(blocks).argmax(1, keepdims=True), 1) / -8
    levels = np.minimum(np.floor(blocks / np.where(step == 0, 1, step) + 8.5), 15) - 8
    rounded: Floats = levels * step.astype(np.float16)
    return rounded.reshape(matrix.shape)


class Llama:
    def __init__(self, folder: Path, rounds: bool = False) -> None:
        """If it `rounds`, all matrices are as in Q4_0, but for the rows that are looked up."""
        self.config = json.loads((folder / "config.json").read_text())
        stored = load_file(folder / "model.safetensors")
        self.weights = {
            name.removesuffix(".weight"): value.astype(np.float32) for name, value in stored.items()
        }
        self.embeddings = self.weights["model.embed_tokens"]
        for name, value in self.weights.items():
            self.weights[name] = rounded_as_q4_0(value) if rounds and value.ndim == 2 else value

    def normalize(self, name: str, x: Floats) -> Floats:
        root = np.sqrt((x * x).mean(-1, keepdims=True) + self.config["rms_norm_eps"])
        return np.asarray(x / root * self.weights[name])

    def project(self, name: str, x: Floats) -> Floats:
        return np.asarray(x @ self.weights[name].T)

    def rotate(self, heads: Floats) -> Floats:
        _, steps, size = heads.shape
        angles = np.arange(steps)[:, None] * self.config["rope_theta"] ** (-np.arange(0, size, 2) / size)
        turned = (heads[..., : size // 2] + 1j * heads[..., size // 2 :]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], -1).astype(np.float32)

    def attend(self, name: str, x: Floats) -> Floats:
        steps, width = x.shape
        size = width // self.config["num_attention_heads"]
        query, key, value = (
            self.project(f"{name}.{part}_proj", x).reshape(steps, -1, size).swapaxes(0, 1) for part in "qkv"
        )
        key, value = (part.repeat(len(query) // len(part), 0) for part in (self.rotate(key), value))
        scores = np.where(np.tri(steps), self.rotate(query) @ key.swapaxes(1, 2) / size**0.5, -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ value
        return self.project(f"{name}.o_proj", mixed.swapaxes(0, 1).reshape(steps, width))

    def logits(self, tokens: Sequence[int], last: int) -> Floats:
        """Those that follow each of the `last` tokens."""
        x = self.embeddings[list(tokens)]
        for layer in (f"model.layers.{index}" for index in range(self.config["num_hidden_layers"])):
            x = x + self.attend(f"{layer}.self_attn", self.normalize(f"{layer}.input_layernorm", x))
            normal = self.normalize(f"{layer}.post_attention_layernorm", x)
            gate, up = (self.project(f"{layer}.mlp.{part}_proj", normal) for part in ("gate", "up"))
            x = x + self.project(f"{layer}.mlp.down_proj", gate * (1 + np.tanh(gate / 2)) / 2 * up)
        return self.project("model.embed_tokens", self.normalize("model.norm", x[-last:]))

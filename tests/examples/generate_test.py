"""The example that generates text, on a tiny model with seeded weights."""

import json
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from llama import Llama, generate
from safetensors.numpy import save_file

CONFIG = {
    "model_type": "llama",
    "hidden_act": "silu",
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 50,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100.0,
    "max_position_embeddings": 24,
}
LAYER = {
    "input_layernorm": (64,),
    "post_attention_layernorm": (64,),
    "self_attn.q_proj": (64, 64),
    "self_attn.k_proj": (32, 64),
    "self_attn.v_proj": (32, 64),
    "self_attn.o_proj": (64, 64),
    "mlp.gate_proj": (96, 64),
    "mlp.up_proj": (96, 64),
    "mlp.down_proj": (64, 96),
}
PROMPT = [3, 14, 15, 9, 26, 5, 35, 8, 9, 7, 9, 32, 38]


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    shapes = {f"layers.{layer}.{name}": shape for layer in range(2) for name, shape in LAYER.items()}
    shapes |= {"embed_tokens": (50, 64), "norm": (64,)}
    random = np.random.default_rng(1)
    tensors = {
        f"model.{name}.weight": random.normal(2 - len(shape), 0.15, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }
    save_file(tensors, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    return tmp_path


@pytest.mark.parametrize(("bits", "bound"), [(32, 1e-5), (8, 5e-2)])
def test_logits_agree_with_numpy(bits: int, bound: float, folder: Path) -> None:
    tokens, logits = generate(folder, PROMPT, 8, bits, folder)
    wanted = Llama(folder).logits(PROMPT + tokens[:-1], 8)
    np.testing.assert_allclose(logits, wanted, atol=bound * np.abs(wanted).max())
    assert tokens == logits.argmax(1).tolist()


@pytest.mark.parametrize(
    ("prompt", "count", "cause"), [([50], 1, "a token is 50"), (PROMPT, 13, "25 tokens")]
)
def test_bad_prompts(prompt: list[int], count: int, cause: str, folder: Path, capfd) -> None:
    with pytest.raises(subprocess.CalledProcessError):
        generate(folder, prompt, count, 4, folder)
    assert cause in capfd.readouterr().err

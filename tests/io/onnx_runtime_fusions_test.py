"""The fused operators of ONNX Runtime's own domain, against its CPU kernels."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from numpy.typing import NDArray
from onnx_replaying import assert_agrees, replay
from onnx_samples import Case, Values, ints


def int32(values: Any) -> NDArray[Any]:
    return np.array(values, np.int32)


def rows(nodes: str, outputs: str = "float[] y") -> Case:
    constants: dict[str, Values] = {"g": (8,), "b": (8,), "c": (8,)}
    return Case(
        f"(float[?,?,8] x, float[?,?,8] s) => ({outputs}) {{ {nodes} }}",
        [[(2, 3, 8)] * 2, [(1, 20, 8)] * 2],
        constants,
    )


def rotary(attributes: str, x: str, turns: list[list[Values]], pairs: int = 4) -> Case:
    steps = "1" if len(turns[0][1]) == 1 else "?,?"
    node = f"y = com.microsoft.RotaryEmbedding<{attributes}>(x, p, cosines, sines)"
    return Case(
        f"(float[{x}] x, int64[{steps}] p) => (float[] y) {{ {node} }}",
        turns,
        {"cosines": (9, pairs), "sines": (9, pairs)},
    )


def multi_head(
    ports: str, inputs: str, turns: list[list[Values]], attributes: str = "", outputs: str = "y"
) -> Case:
    results = ", ".join(f"float[] {name}" for name in outputs.split(", "))
    node = f"{outputs} = com.microsoft.MultiHeadAttention<num_heads=2{attributes}>({inputs})"
    return Case(f"(float[?,?,8] q, {ports}) => ({results}) {{ {node} }}", turns, {"bias": (24,)})


def grouped(
    attributes: str, more: str = "", packed: bool = False, port: str = "", values: Any = None
) -> Case:
    """Two prompts, a step of a ragged batch, a further chunk, and a step in a cache with room to spare."""
    turns: list[list[Values]] = []
    for steps, past, lengths in [(5, 0, [5, 5]), (1, 5, [6, 3]), (3, 6, [9]), (1, 12, [7, 4])]:
        batch = len(lengths)
        fresh: list[Values] = (
            [(batch, steps, 128)] if packed else [(batch, steps, 64), (batch, steps, 32), (batch, steps, 32)]
        )
        extra = [values(batch, steps, max(lengths))] if values else []
        turns.append(
            [
                *fresh,
                (batch, 2, past, 16),
                (batch, 2, past, 16),
                int32(lengths) - 1,
                int32(max(lengths)),
                *extra,
            ]
        )
    fresh_ports = "float[?,?,128] q" if packed else "float[?,?,64] q, float[?,?,32] k, float[?,?,32] v"
    operands = 'q, "", ""' if packed else "q, k, v"
    return Case(
        f"""({fresh_ports}, float[?,2,?,16] pk, float[?,2,?,16] pv, int32[?] last, int32 total{port})
        => (float[] y, float[] nk, float[] nv) {{
        y, nk, nv = com.microsoft.GroupQueryAttention<num_heads=4, kv_num_heads=2{attributes}>(
          {operands}, pk, pv, last, total{more}) }}""",
        turns,
        {"cosines": (20, 8), "sines": (20, 8)},
    )


KEYS = "float[?,?,8] k, float[?,?,8] v"
PAST = "float[?,2,?,4] pk, float[?,2,?,4] pv"
CROSS: list[Values] = [(2, 3, 8), (2, 5, 8), (2, 5, 8)]
POSITIONS = np.array([[0, 3, 8], [2, 2, 1]], np.int64)

CASES = {
    "gelus": rows(
        "a = com.microsoft.BiasGelu(x, b) d = com.microsoft.FastGelu(a, c) e = com.microsoft.FastGelu(d) "
        "f = com.microsoft.Gelu(e) y = com.microsoft.QuickGelu<alpha=1.5>(f)"
    ),
    "skip": rows(
        'y, "", "", z = com.microsoft.SkipLayerNormalization<epsilon=0.01>(x, s, g, b, c)',
        "float[] y, float[] z",
    ),
    "skip_plain": rows("y = com.microsoft.SkipLayerNormalization(x, s, g)"),
    "skip_simplified": rows(
        'y, "", "", z = com.microsoft.SkipSimplifiedLayerNormalization(x, s, g, c)', "float[] y, float[] z"
    ),
    "simplified": rows("y = SimplifiedLayerNormalization<epsilon=0.01>(x, g)"),
    "rotary": rotary("interleaved=0", "?,?,16", [[(2, 3, 16), POSITIONS]]),
    "rotary_from_offset": rotary(
        "interleaved=1", "?,2,?,8", [[(2, 2, 3, 8), ints(4)], [(1, 2, 1, 8), ints(8)]]
    ),
    "rotary_partly": rotary(
        "num_heads=2, rotary_embedding_dim=4", "?,?,16", [[(2, 3, 16), POSITIONS]], pairs=2
    ),
    "multi_head": multi_head(KEYS, "q, k, v, bias", [CROSS, [(1, 20, 8)] * 3], ", scale=0.3"),
    "multi_head_by_heads": multi_head(PAST, "q, pk, pv", [[(2, 1, 8), (2, 2, 7, 4), (2, 2, 7, 4)]]),
    "multi_head_lengths": multi_head(f"{KEYS}, int32[?] m", 'q, k, v, "", m', [[*CROSS, int32([5, 2])]]),
    "multi_head_masks": multi_head(
        f"{KEYS}, int32[?,?] m, float[?,?,?,?] a",
        'q, k, v, "", m, a',
        [[*CROSS, int32([[1, 1, 0, 1, 0], [0, 1, 1, 1, 1]]), (1, 2, 3, 5)]],
        ", mask_filter_value=-3.0",
    ),
    "multi_head_past": multi_head(
        f"{KEYS}, {PAST}",
        'q, k, v, bias, "", "", pk, pv',
        [[*[(2, steps, 8)] * 3, *[(2, 2, past, 4)] * 2] for steps, past in [(4, 0), (1, 4), (3, 5)]],
        ", unidirectional=1",
        "y, nk, nv",
    ),
    "grouped": grouped(""),
    "grouped_packed_rotary": grouped(", do_rotary=1, rotary_interleaved=1", ", cosines, sines", packed=True),
    "grouped_window": grouped(", local_window_size=3, softcap=0.5, scale=0.4"),
    "grouped_positions": grouped(
        ", do_rotary=1",
        ", cosines, sines, p",
        port=", int64[?,?] p",
        values=lambda batch, steps, total: np.tile(np.arange(steps, dtype=np.int64) + total, (batch, 1)),
    ),
    "grouped_bias": grouped(
        "",
        ', "", "", "", a',
        port=", float[?,?,?,?] a",
        values=lambda batch, steps, total: (batch, 1, steps, total),
    ),
}


def saved(case: Case, folder: Path) -> Path:
    model = case.model()
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_onnx_runtime(name: str, tmp_path: Path) -> None:
    assert_agrees(saved(CASES[name], tmp_path), CASES[name].feeds(), tmp_path)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (grouped(", smooth_softmax=1"), "smooth_softmax"),
        (grouped(", sliding_window_cache=1"), "the attribute 'sliding_window_cache'"),
        (grouped("", ', "", "", "", "", cosines'), "input 11 is given"),
        (rows("y, mean = com.microsoft.SkipLayerNormalization(x, s, g)"), "output 1 is wanted"),
        (rotary("interleaved=0", "?,?,16", [[(1, 2, 16), ints(8)]]), "a position is 9"),
    ],
)
def test_refuses_what_it_does_not_honour(case: Case, message: str, tmp_path: Path) -> None:
    with pytest.raises(RuntimeError, match=message):
        replay(saved(case, tmp_path), case.feeds(), tmp_path)

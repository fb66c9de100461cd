"""LiteRT's tensors of 4 bits, with a scale for each channel or for each block."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import OpResolverType
from litert_test import interpret, refusal, run_weft
from model_builder import F32, Model, Tensor, Type, constant, data, op, options, random, weights
from numpy.typing import NDArray

OUTPUTS, INPUTS, BLOCK = 6, 64, 32
CHANNELS = Type(np.int8, tuple(np.linspace(0.05, 0.2, OUTPUTS)))


def narrowed(result: Tensor, stored: Tensor, in_blocks: bool) -> tuple[Model, NDArray[Any]]:
    """The model with `stored` in 4 bits, and that tensor's real values."""
    assert stored.values is not None
    model = Model(result)
    tensor = model.graph.tensors[model._indices[stored]]
    tensor.type = schema.TensorType.INT4
    nibbles = stored.values.ravel().view(np.uint8) & 15
    model.table.buffers[tensor.buffer].data = nibbles[0::2] | nibbles[1::2] << 4
    if not in_blocks:
        return model, stored.values * np.array(CHANNELS.scales)[:, None]
    scales = random.uniform(0.05, 0.2, (OUTPUTS, INPUTS // BLOCK)).astype(np.float16)
    details = schema.BlockwiseQuantizationT(model._add_tensor(constant(scales, Type(np.float16))), -1, BLOCK)
    tensor.quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization, details=details
    )
    return model, stored.values * scales.astype(float).repeat(BLOCK, 1)


def matrix() -> Tensor:
    return weights([OUTPUTS, INPUTS], CHANNELS, (-8, 7))


def output_of(model: Model, folder: Path, *arguments: str) -> NDArray[Any]:
    result = run_weft(model, folder, *arguments)
    assert result.returncode == 0, result.stderr
    return np.load(folder / "output_0.npy")


@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_product(in_blocks: bool, tmp_path: Path) -> None:
    x, stored = data([3, INPUTS]), matrix()
    product = op("FULLY_CONNECTED", x, stored, None, using=options("FullyConnected"))
    product.shape = (3, OUTPUTS)
    model, reals = narrowed(product, stored, in_blocks)
    wanted = x.values @ reals.T
    largest = np.abs(wanted).max()
    np.testing.assert_allclose(output_of(model, tmp_path), wanted, atol=1e-5 * largest)
    np.testing.assert_allclose(interpret(model, OpResolverType.AUTO)[0], wanted, atol=2e-2 * largest)
    error = np.abs(output_of(model, tmp_path, "--dynamic-quantization") - wanted).max()
    assert 1e-5 * largest < error < 2e-2 * largest
    assert " blocks " in run_weft(model, tmp_path, "--profile").stdout


@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_table(in_blocks: bool, tmp_path: Path) -> None:
    rows, stored = data([5], Type(np.int32), (0, OUTPUTS - 1)), matrix()
    model, reals = narrowed(op("EMBEDDING_LOOKUP", rows, stored, out=F32), stored, in_blocks)
    np.testing.assert_allclose(output_of(model, tmp_path), reals[rows.values], rtol=1e-6)


def test_blocks_are_refused_where_their_scales_would_be_lost(tmp_path: Path) -> None:
    stored = matrix()
    model, _ = narrowed(op("CAST", stored, out=F32), stored, True)
    assert "4 bits in blocks of 32" in refusal(model, tmp_path)

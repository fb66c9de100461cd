"""ResNet-50 as the onnx package ships it, with seeded weights, and the same after static quantisation."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization.shape_inference import quant_pre_process

LIGHT_MODEL = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light" / "light_resnet50.onnx"
IMAGE = (1, 3, 224, 224)
PER_CHANNEL_OPSET = 13


def seeded(
    shape: list[int], reader: onnx.NodeProto, slot: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Weights that keep the activations' size about the same from layer to layer."""
    if len(shape) > 1:
        return random.normal(0, math.sqrt(1 / math.prod(shape[1:])), shape).astype(np.float32)
    is_gamma_or_variance = reader.op_type == "BatchNormalization" and slot in (1, 4)
    low, high = (0.8, 1.2) if is_gamma_or_variance else (-0.1, 0.1)
    return random.uniform(low, high, shape).astype(np.float32)


def write_float(path: Path) -> None:
    """The package's file fills each weight with one number."""
    model = onnx.load(LIGHT_MODEL)
    graph = model.graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    shapes = {name: list(values.shape) for name, values in stored.items()}
    for node in graph.node:
        if node.op_type == "ConstantOfShape":
            shapes[node.output[0]] = stored[node.input[0]].tolist()
    nodes = [node for node in graph.node if node.op_type != "ConstantOfShape"]
    random = np.random.default_rng(0)
    weights = [
        numpy_helper.from_array(
            stored[name] if node.op_type == "Reshape" else seeded(shapes[name], node, slot, random), name
        )
        for node in nodes
        for slot, name in enumerate(node.input)
        if name in shapes
    ]
    graph = onnx.helper.make_graph(nodes, graph.name, graph.input[:1], graph.output, weights)
    onnx.save(onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=7), path)


class Images(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        random = np.random.default_rng(1)
        self.feeds: Iterator[dict[str, NDArray[np.float32]]] = (
            {name: random.uniform(-1, 1, IMAGE).astype(np.float32)} for _ in range(2)
        )

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self.feeds, None)


def write_quantized(source: Path, path: Path, activations: str) -> None:
    """With a scale for each channel. `activations` is "QInt8" or "QUInt8"."""
    model = onnx.version_converter.convert_version(onnx.load(source), PER_CHANNEL_OPSET)
    for node in model.graph.node:
        if node.op_type == "Sum":  # which the quantiser would leave in float
            node.op_type = "Add"
    onnx.save(model, path)
    quant_pre_process(path, path, skip_symbolic_shape=True)
    quantization.quantize_static(
        path,
        path,
        Images(model.graph.input[0].name),
        per_channel=True,
        activation_type=quantization.QuantType[activations],
    )

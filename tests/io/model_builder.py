"""Describes small TensorFlow Lite models as expressions, and writes them with LiteRT's own schema."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike, DTypeLike, NDArray

random = np.random.default_rng(seed=1)


def reseed(text: str) -> None:
    """Makes the draws that follow depend on this text alone."""
    random.bit_generator.state = np.random.default_rng(list(text.encode())).bit_generator.state


USUAL_SPANS = {
    "float32": (-3, 3),
    "float16": (-3, 3),
    "bool": (0, 1),
    "uint8": (0, 255),
    "int8": (-127, 127),
    "int16": (-32767, 32767),
    "uint16": (0, 65535),
    "int32": (-99, 99),
    "int64": (-99, 99),
}


@dataclass(frozen=True)
class Type:
    """An element type, quantised if it has scales.

    `axis` is that of per-channel scales, and `channel_offsets` are added to each channel's zero point.
    """

    dtype: DTypeLike
    scales: tuple[float, ...] = ()
    zero_point: int = 0
    axis: int = 0
    channel_offsets: tuple[int, ...] = ()

    def scaled(self, *scales: float, axis: int = 0) -> Type:
        return replace(self, scales=scales, axis=axis)


F32, F16, I32, I64, BOOL = (Type(dtype) for dtype in (np.float32, np.float16, np.int32, np.int64, np.bool_))


@dataclass(eq=False)
class Tensor:
    """A model's input (with the `values` to feed it), a constant, or the result of an operator."""

    type: Type
    values: NDArray[Any] | None = None
    is_constant: bool = False
    producer: Operator | None = None
    shape: tuple[int, ...] = ()
    sparsity: Any = None


@dataclass(eq=False)
class Operator:
    name: str
    inputs: Sequence[Tensor | None]
    options: Any
    outputs: list[Tensor] = field(default_factory=list)


def given(values: ArrayLike, element: Type = F32) -> Tensor:
    array = np.asarray(values, element.dtype)
    return Tensor(element, array, shape=array.shape)


def data(shape: Sequence[int], element: Type = F32, span: tuple[float, float] | None = None) -> Tensor:
    """A random input. The span is of stored values."""
    name = np.dtype(element.dtype).name
    low, high = span or USUAL_SPANS[name]
    if name.startswith("float"):
        return given(random.uniform(low, high, shape), element)
    return given(random.integers(int(low), int(high), shape, endpoint=True), element)


def weights(shape: Sequence[int], element: Type = F32, span: tuple[float, float] | None = None) -> Tensor:
    return replace(data(shape, element, span), is_constant=True)


def constant(values: ArrayLike, element: Type = I32) -> Tensor:
    return replace(given(values, element), is_constant=True)


def options(table: str, **fields: object) -> object:
    """`options("Conv2D", strideW=2)` fills the schema's `Conv2DOptions`."""
    return getattr(schema, f"{table}OptionsT")(**fields)


def several(name: str, inputs: Sequence[Tensor | None], out: Sequence[Type], using: object) -> list[Tensor]:
    """`using` is a builtin's `options`, or the bytes of a custom operator's."""
    operator = Operator(name, inputs, using)
    operator.outputs = [Tensor(element, producer=operator) for element in out]
    return operator.outputs


def op(name: str, *inputs: Tensor | None, out: Type | None = None, using: object = None) -> Tensor:
    """An operator with one output, which by default has the type of the first input."""
    return several(name, inputs, [out or next(tensor.type for tensor in inputs if tensor)], using)[0]


def sparse(shape: tuple[int, int], block: int, element: Type = F32) -> Tensor:
    """A matrix of which about half the 1 x `block` blocks are stored, row by compressed row."""
    rows, columns = shape
    kept = random.random((rows, columns // block)) < 0.5

    def dense(size: int) -> object:
        return schema.DimensionMetadataT(format=schema.DimensionType.DENSE, denseSize=size)

    compressed = schema.DimensionMetadataT(
        format=schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=schema.SparseIndexVector.Int32Vector,
        arraySegments=schema.Int32VectorT([0, *np.cumsum(kept.sum(axis=1)).tolist()]),
        arrayIndicesType=schema.SparseIndexVector.Uint8Vector,
        arrayIndices=schema.Uint8VectorT(np.nonzero(kept)[1].tolist()),
    )
    sparsity = schema.SparsityParametersT(traversalOrder=[0, 1], dimMetadata=[dense(rows), compressed])
    if block > 1:
        sparsity.traversalOrder.append(2)
        sparsity.blockMap = [1]
        sparsity.dimMetadata.append(dense(block))
    return replace(weights([int(kept.sum()) * block], element), shape=shape, sparsity=sparsity)


class Model:
    """Everything that the outputs depend on. `table` is the schema's `ModelT`, which a test may damage."""

    def __init__(self, *outputs: Tensor) -> None:
        self.outputs = outputs
        self.inputs: list[NDArray[Any]] = []
        self.graph = schema.SubGraphT(tensors=[], inputs=[], operators=[])
        self.table = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )
        self._indices: dict[Tensor | None, int] = {None: -1}
        self.graph.outputs = [self._index(tensor) for tensor in outputs]

    def serialize(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.table.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _index(self, tensor: Tensor | None) -> int:
        if tensor is not None and tensor not in self._indices:
            if tensor.producer:
                self._add_operator(tensor.producer)
            else:
                self._add_tensor(tensor)
        return self._indices[tensor]

    def _add_tensor(self, tensor: Tensor) -> int:
        index = self._indices[tensor] = len(self.graph.tensors)
        element = tensor.type
        table = schema.TensorT(name=f"t{index}", shape=list(tensor.shape), sparsity=tensor.sparsity)
        table.type = getattr(schema.TensorType, np.dtype(element.dtype).name.upper())
        if element.scales:
            offsets = element.channel_offsets or [0] * len(element.scales)
            table.quantization = schema.QuantizationParametersT(
                scale=list(element.scales),
                zeroPoint=[element.zero_point + offset for offset in offsets],
                quantizedDimension=element.axis,
            )
        if tensor.values is not None and tensor.is_constant:
            table.buffer = len(self.table.buffers)
            self.table.buffers.append(schema.BufferT(np.frombuffer(tensor.values.tobytes(), np.uint8)))
        elif tensor.values is not None:
            self.graph.inputs.append(index)
            self.inputs.append(tensor.values)
        self.graph.tensors.append(table)
        return index

    def _add_operator(self, operator: Operator) -> None:
        table = schema.OperatorT(inputs=[self._index(tensor) for tensor in operator.inputs])
        table.outputs = [self._add_tensor(tensor) for tensor in operator.outputs]
        if isinstance(operator.options, bytes):
            table.customOptions = list(operator.options)
        elif operator.options:
            table.builtinOptions = operator.options
            table.builtinOptionsType = getattr(schema.BuiltinOptions, type(operator.options).__name__[:-1])
        table.opcodeIndex = len(self.table.operatorCodes)
        code = getattr(schema.BuiltinOperator, operator.name, schema.BuiltinOperator.CUSTOM)
        self.table.operatorCodes.append(
            schema.OperatorCodeT(
                deprecatedBuiltinCode=min(code, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES),
                builtinCode=code,
                version=2 if operator.name == "BROADCAST_TO" else 1,
                customCode=operator.name if code == schema.BuiltinOperator.CUSTOM else None,
            )
        )
        self.graph.operators.append(table)

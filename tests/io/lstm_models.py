"""Seeded TensorFlow Lite models of one LSTM, in every variant and kind of arithmetic."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from model_builder import F32, I32, Model, Tensor, Type, constant, data, op, options, several, weights

Kind = Literal["float", "hybrid", "int8", "int16"]
TANH = 4
GATES = 4
STATE_SLOTS = (18, 19)


@dataclass(frozen=True)
class Lstm:
    """Without `steps` it is the operator LSTM, and with them UNIDIRECTIONAL_SEQUENCE_LSTM."""

    kind: Kind = "float"
    inputs: int = 9
    units: int = 20
    batch: int = 2
    steps: int | None = 5
    time_major: bool = False
    coupled: bool = False
    peephole: bool = False
    normalized: bool = False
    projection: int = 0
    projection_bias: bool = False
    cell_clip: float = 0
    projection_clip: float = 0
    activation: int = TANH
    intermediates: bool = True

    @property
    def integer(self) -> bool:
        return self.kind in ("int8", "int16")

    def activations(self, reach: float, zero_point: int) -> Type:
        if self.kind == "int16":
            return Type(np.int16, (reach / 32768,))
        return Type(np.int8, (reach / 128,), zero_point) if self.integer else F32

    def matrix(self, rows: int, columns: int) -> Tensor:
        reach = 1.5 / columns**0.5
        if self.kind == "float":
            return weights((rows, columns), span=(-reach, reach))
        return weights((rows, columns), Type(np.int8, (reach / 127,)))

    def vector(self) -> Tensor:
        if self.integer:
            return weights([self.units], Type(np.int16, (1 / 32767,)))
        return weights([self.units], span=(-1, 1))

    def peephole_vector(self) -> Tensor:
        return weights([self.units], Type(np.int8, (1 / 127,))) if self.kind == "hybrid" else self.vector()

    def bias(self, size: int, normalized: bool) -> Tensor:
        if not self.integer:
            return weights([size], span=(-1, 1))
        if self.kind == "int16" and not normalized:
            return weights([size], Type(np.int64), span=(-1e6, 1e6))
        return weights([size], I32, span=(-1e7, 1e7) if normalized else (-4e3, 4e3))

    def operands(self) -> list[Tensor | None]:
        outputs = self.projection or self.units
        gates = [not self.coupled, True, True, True]
        leading = [self.batch] if self.steps is None else [self.batch, self.steps]
        output_type = self.activations(1.01, 0 if self.projection_clip else -3)
        return [
            data([*leading[:: -1 if self.time_major else 1], self.inputs], self.activations(3, 11)),
            *(self.matrix(self.units, self.inputs) if gate else None for gate in gates),
            *(self.matrix(self.units, outputs) if gate else None for gate in gates),
            *(self.peephole_vector() if gate and self.peephole else None for gate in gates[:3]),
            *(self.bias(self.units, self.normalized) if gate else None for gate in gates),
            self.matrix(outputs, self.units) if self.projection else None,
            self.bias(outputs, normalized=False) if self.projection_bias else None,
            Tensor(output_type, shape=(self.batch, outputs)),
            Tensor(Type(np.int16, (2**-12,)) if self.integer else F32, shape=(self.batch, self.units)),
            *(self.vector() if gate and self.normalized else None for gate in gates),
        ]

    def model(self, operands: list[Tensor | None] | None = None) -> Model:
        operands = operands or self.operands()
        first, state = operands[0], operands[STATE_SLOTS[0]]
        assert first
        assert state
        fields: dict[str, Any] = {
            "fusedActivationFunction": self.activation,
            "cellClip": self.cell_clip,
            "projClip": self.projection_clip,
        }
        if self.steps is None:
            name, using = "LSTM", options("LSTM", **fields)
        else:
            name = "UNIDIRECTIONAL_SEQUENCE_LSTM"
            using = options("UnidirectionalSequenceLSTM", timeMajor=self.time_major, **fields)
        output = op(name, *operands, out=state.type, using=using)
        output.shape = (*first.shape[:-1], state.shape[-1])
        model = Model(output)
        operator = model.graph.operators[0]
        for slot in STATE_SLOTS:
            model.graph.tensors[operator.inputs[slot]].isVariable = True
        if self.integer and self.intermediates:
            hidden = self.activations(1, 0) if self.projection else state.type
            sums = [Type(np.int16, ((3 + gate) * 1e-4,)) for gate in range(GATES)]
            operator.intermediates = [add_intermediate(model, element) for element in (*sums, hidden)]
        return model


def add_intermediate(model: Model, element: Type) -> int:
    quantization = schema.QuantizationParametersT(scale=list(element.scales), zeroPoint=[element.zero_point])
    kind = getattr(schema.TensorType, np.dtype(element.dtype).name.upper())
    model.graph.tensors.append(schema.TensorT(shape=[0], type=kind, quantization=quantization))
    return len(model.graph.tensors) - 1


def dequantized(tensor: Tensor | None) -> Tensor | None:
    """The float constant that a quantised one stands for."""
    if not tensor or tensor.values is None or not tensor.is_constant or not tensor.type.scales:
        return tensor
    return constant(tensor.values * np.float32(tensor.type.scales[0]), F32)


def basic_model(quantized: bool, inputs: int = 6, units: int = 10, batch: int = 2) -> Model:
    """The LSTM's basic kernel, whose state passes through the model's inputs and outputs."""
    output = Type(np.uint8, (1 / 128,), 128) if quantized else F32
    cell = Type(np.int16, (2**-11,)) if quantized else F32
    matrix = Type(np.uint8, (0.004,), 120) if quantized else F32
    bias = Type(np.int32, (0.004 / 128,)) if quantized else F32
    operands = [
        data((batch, inputs), output),
        data((batch, units), output),
        weights((GATES * units, inputs + units), matrix, None if quantized else (-0.5, 0.5)),
        weights([GATES * units], bias, (-2e4, 2e4) if quantized else (-1, 1)),
        data((batch, units), cell, (-4000, 4000) if quantized else None),
    ]
    using = options("LSTM", fusedActivationFunction=TANH, kernelType=schema.LSTMKernelType.BASIC)
    sums = replace(cell, scales=(2**-12,)) if quantized else F32
    model = Model(*several("LSTM", operands, [output, cell, output, sums], using)[:2])
    model.table.operatorCodes[0].version = 2
    return model

"""Models whose sizes are free or depend on data, and models with subgraphs and variables.

Run as a script, this writes them into the folder that it is given.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from model_builder import (
    BOOL,
    F16,
    F32,
    I32,
    I64,
    Model,
    Operator,
    Tensor,
    Type,
    constant,
    data,
    given,
    op,
    options,
    several,
    weights,
)
from numpy.typing import ArrayLike, NDArray

HANDLE = Type(np.uint32)  # stands in for RESOURCE, which NumPy lacks


class Function(Model):
    """A subgraph with its inputs in a given order. `effects` are operators that no output depends on."""

    def __init__(
        self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], effects: Sequence[Operator] = ()
    ) -> None:
        super().__init__()
        for tensor in inputs:
            self._index(tensor)
        for effect in effects:
            self._add_operator(effect)
        self.graph.outputs = [self._index(tensor) for tensor in outputs]
        for table in self.graph.tensors:
            if table.type == schema.TensorType.UINT32:
                table.type = schema.TensorType.RESOURCE

    def free(self, *axes: int, at: int = 0) -> "Function":
        table = self.graph.tensors[self.graph.inputs[at]]
        table.shapeSignature = [-1 if axis in axes else extent for axis, extent in enumerate(table.shape)]
        return self

    def calling(self, *callees: "Function") -> "Function":
        """Appends subgraphs 1, 2 and so on."""
        for callee in callees:
            for table in callee.graph.tensors:
                table.buffer += len(self.table.buffers) if table.buffer else 0
            for operator in callee.graph.operators:
                operator.opcodeIndex += len(self.table.operatorCodes)
            self.table.buffers += callee.table.buffers
            self.table.operatorCodes += callee.table.operatorCodes
            self.table.subgraphs.append(callee.graph)
        return self


@dataclass
class Case:
    model: Function
    turns: list[list[NDArray[Any]]] = field(default_factory=list)


def at_shapes(model: Function, *shapes: tuple[int, ...]) -> Case:
    """The first input takes each shape in turn, and the others keep their values."""
    return Case(model, [[np.asarray(data(shape).values), *model.inputs[1:]] for shape in shapes])


def with_sizes(model: Function, *lists: ArrayLike) -> Case:
    """The last input takes each value in turn."""
    return Case(model, [[*model.inputs[:-1], np.asarray(values, model.inputs[-1].dtype)] for values in lists])


def shape(x: Tensor) -> Tensor:
    return op("SHAPE", x, out=I32, using=options("Shape", outType=schema.TensorType.INT32))


def extent(x: Tensor, axis: int) -> Tensor:
    return op("GATHER", shape(x), constant(axis))


def add(left: Tensor, right: Tensor) -> Tensor:
    return op("ADD", left, right, using=options("Add"))


def pack(*parts: Tensor) -> Tensor:
    return op("PACK", *parts, using=options("Pack", valuesCount=len(parts)))


def concat(*parts: Tensor) -> Tensor:
    return op("CONCATENATION", *parts, using=options("Concatenation"))


def convolve(x: Tensor, inputs: int, outputs: int) -> Tensor:
    using = options("Conv2D", strideW=1, strideH=1, padding=schema.Padding.VALID)
    return op(
        "CONV_2D", x, weights((outputs, 3, 3, inputs), span=(-0.3, 0.3)), weights((outputs,)), using=using
    )


def of_free_matrix(make: Callable[[Tensor], Tensor], *shapes: tuple[int, ...]) -> Case:
    x = data((1, 1))
    return at_shapes(Function([x], [make(x)]).free(0, 1), *(shapes or [(2, 3), (5, 1), (1, 4), (2, 3)]))


def of_sizes(
    first: ArrayLike, make: Callable[[Tensor, Tensor], Tensor], *others: ArrayLike, element: Type = I32
) -> Case:
    x, sizes = data((4, 6)), given(first, element)
    return with_sizes(Function([x, sizes], [make(x, sizes)]), first, *others, first)


def valid_convolutions() -> Case:
    x = data((1, 1, 1, 3))
    rows = op("RESHAPE", convolve(op("RELU", convolve(x, 3, 8)), 8, 4), constant([1, -1, 4]))
    return at_shapes(Function([x], [rows]).free(1, 2), (1, 5, 5, 3), (1, 9, 6, 3))


def unpacked() -> Case:
    x = data((1, 1, 3))
    parts = several("UNPACK", [x], [F32], options("Unpack", num=1, axis=0))
    return at_shapes(Function([x], parts).free(1), (1, 4, 3), (1, 1, 3))


def split() -> Case:
    x, sizes = data((6,)), given([1, 5], I32)
    parts = several("SPLIT_V", [x, sizes, constant(0)], [F32, F32], options("SplitV", numSplits=2))
    return with_sizes(Function([x, sizes], parts), [1, 5], [4, -1], [3, 3])


def top_k() -> Case:
    x, k = data((3, 7)), given(2, I32)
    return with_sizes(Function([x, k], several("TOPK_V2", [x, k], [F32, I32], None)), 2, 7, 1)


def where() -> Case:
    x = data((3, 4))
    found = op("WHERE", op("GREATER", x, constant(0, F32), out=BOOL), out=I64)
    model = Function([x], [found, op("EXP", op("GATHER_ND", x, found))])
    return Case(
        model, [[np.asarray(data((3, 4), span=span).values)] for span in [(-1, 1), (1, 2), (-2, 0.5)]]
    )


def computed_filter() -> Case:
    x, kernel = data((1, 5, 5, 4)), data((1, 3, 3, 4))
    using = options("DepthwiseConv2D", strideW=1, strideH=1, depthMultiplier=1)
    model = Function([x, kernel], [op("DEPTHWISE_CONV_2D", x, op("NEG", kernel), weights((4,)), using=using)])
    return Case(model, [[model.inputs[0], np.asarray(data((1, 3, 3, 4)).values)] for _ in range(2)])


def loop(values: Sequence[Tensor], condition: int = 1, body: int = 2) -> list[Tensor]:
    using = options("While", condSubgraphIndex=condition, bodySubgraphIndex=body)
    return several("WHILE", values, [value.type for value in values], using)


def branch(values: Sequence[Tensor], then: int, otherwise: int) -> Tensor:
    return op(
        "IF", *values, out=F32, using=options("If", thenSubgraphIndex=then, elseSubgraphIndex=otherwise)
    )


def counted(
    step: Callable[[Tensor, Tensor], Tensor], effects: Callable[[Tensor], list[Operator]] = lambda _: []
) -> list[Function]:
    """The condition and the body of a loop over a count, a list and a bound."""
    count, state, bound = given(0, I32), data((2,)), given(0, I32)
    condition = Function([count, state, bound], [op("LESS", count, bound, out=BOOL)])
    return [
        condition,
        Function([count, state, bound], [add(count, constant(1)), step(count, state), bound], effects(state)),
    ]


def looping(*callees: Function) -> Case:
    x, bound = data((2,)), given(0, I32)
    return with_sizes(Function([x, bound], loop([constant(0), x, bound])[:2]).calling(*callees), 3, 0, 5, 1)


def branch_in_loop() -> Case:
    x = data((2,))
    callees = counted(lambda count, state: branch([op("LESS", count, constant(2), out=BOOL), state], 3, 4))
    return looping(*callees, Function([x], [add(x, x)]), Function([x], [op("TANH", x)]))


def handle() -> Tensor:
    return op("VAR_HANDLE", out=HANDLE, using=options("VarHandle", container="", sharedName="total"))


def read() -> Tensor:
    return op("READ_VARIABLE", handle(), out=F32)


def assign(value: Tensor) -> Operator:
    return Operator("ASSIGN_VARIABLE", [handle(), value], None)


def variable_in_loop() -> Case:
    x, bound = data((2,)), given(0, I32)
    start = Operator("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=3))
    looped = loop([constant(0), x, bound])[1]
    assert looped.producer
    model = Function([x, bound], [looped, read()], [start, assign(add(read(), x)), looped.producer])
    callees = counted(
        lambda _, state: op("NEG", add(state, read())), lambda state: [assign(op("TANH", add(read(), state)))]
    )
    return with_sizes(model.calling(*callees, Function([], [], [assign(weights((2,)))])), 2, 0, 3, 1)


def composite() -> Case:
    x, inner = data((2, 3)), data((2, 3))
    model = Function([x], [op("NEG", op("STABLEHLO_COMPOSITE", x))])
    model.graph.tensors[1].shape = [2, 3]
    model.graph.operators[0].builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
    model.graph.operators[0].builtinOptions2 = options(
        "StableHLOComposite",
        name="test.silu",
        decompositionSubgraphIndex=1,
        compositeAttributes=[0, 0, 1, 0, 0, 36, 1],
    )
    decomposition = Function([inner], [op("MUL", inner, op("LOGISTIC", inner), using=options("Mul"))])
    return at_shapes(model.calling(decomposition), (2, 3))


def total(x: Tensor) -> Tensor:
    return op("SUM", x, constant([0]), using=options("Reducer"))


def squeezed(x: Tensor) -> Tensor:
    return op("SQUEEZE", x, using=options("Squeeze"))


def product(x: Tensor, rows: Tensor) -> Tensor:
    return op("FULLY_CONNECTED", x, rows, None, using=options("FullyConnected"))


def fixed_batch() -> Case:
    """The rows in between, four for each item, are as many as the items of one batch."""
    x = data((1, 4, 6))
    rows = product(op("RESHAPE", x, constant([-1, 6])), weights((5, 6)))
    return at_shapes(
        Function([x], [op("RESHAPE", rows, pack(extent(x, 0), constant(-1)))]), (3, 4, 6), (4, 4, 6)
    )


def free_channels() -> Case:
    x = data((1, 4, 4, 1))
    using = options("DepthwiseConv2D", strideW=1, strideH=1, depthMultiplier=1)
    filtered = op("DEPTHWISE_CONV_2D", x, weights((1, 3, 3, 6)), weights((6,)), using=using)
    return at_shapes(Function([x], [filtered]).free(3), (1, 4, 4, 6))


def variable_in_half() -> Case:
    x = data((2,))
    start = Operator("CALL_ONCE", [], options("CallOnce", initSubgraphIndex=1))
    model = Function([x], [read()], [start, assign(add(read(), x))])
    first = op("DEQUANTIZE", weights((2,), F16), out=F32)
    return at_shapes(model.calling(Function([], [], [assign(first)])), (2,), (2,))


def range_of(limit: Tensor) -> Tensor:
    return op("CAST", op("RANGE", constant(0), limit, constant(1)), out=F32)


CASES: dict[str, Case] = {
    "positions": of_free_matrix(lambda x: add(x, range_of(extent(x, 1)))),
    "fill": of_free_matrix(lambda x: op("FILL", shape(x), constant(2.5, F32), out=F32)),
    "zeros like": of_free_matrix(lambda x: op("ZEROS_LIKE", x)),
    "tile": of_free_matrix(lambda x: op("TILE", x, shape(x))),
    "pad": of_free_matrix(lambda x: op("PAD", x, pack(shape(x), constant([1, 0])))),
    "swapped reshape": of_free_matrix(lambda x: op("RESHAPE", x, pack(extent(x, 1), constant(-1)))),
    "expand dims": of_free_matrix(lambda x: op("EXPAND_DIMS", x, constant(0))),
    "squeeze all": of_free_matrix(squeezed),
    "sum of any rank": of_free_matrix(lambda x: total(squeezed(x)), (2, 3), (1, 1), (4, 1)),
    "reverse of any rank": of_free_matrix(
        lambda x: op("REVERSE_V2", squeezed(x), constant([0])), (2, 3), (1, 4)
    ),
    "attention": of_free_matrix(lambda x: product(product(x, x), op("TRANSPOSE", x, constant([1, 0])))),
    "fixed batch": fixed_batch(),
    "free channels": free_channels(),
    "variable in half": variable_in_half(),
    "one hot": of_free_matrix(
        lambda x: op(
            "ONE_HOT",
            constant([0, 2]),
            extent(x, 1),
            constant(1, F32),
            constant(0, F32),
            out=F32,
            using=options("OneHot", axis=-1),
        )
    ),
    "broadcast": of_free_matrix(
        lambda x: op("BROADCAST_TO", x, op("BROADCAST_ARGS", shape(x), constant([2, 1, 1])))
    ),
    "valid convolutions": valid_convolutions(),
    "unpack": unpacked(),
    "reshape by data": of_sizes(
        [3, 8], lambda x, sizes: op("TANH", op("RESHAPE", x, sizes)), [-1, 2], [24, 1]
    ),
    "slice by data": of_sizes(
        [1, 2], lambda x, at: op("SLICE", x, at, constant([-1, -1], I64)), [0, 0], [3, 5], element=I64
    ),
    "mirror by data": of_sizes(
        [[1, 0], [2, 3]],
        lambda x, pads: op("MIRROR_PAD", x, pads, using=options("MirrorPad")),
        [[0, 3], [0, 0]],
    ),
    "range by data": of_sizes(3, lambda _, limit: range_of(limit), 70, 1),
    "split by data": split(),
    "top k by data": top_k(),
    "where": where(),
    "computed filter": computed_filter(),
    "loop": looping(*counted(lambda _, state: op("TANH", add(state, state)))),
    "loop that grows": looping(
        *counted(lambda count, state: concat(state, op("CAST", pack(count), out=F32)))
    ),
    "branch in a loop": branch_in_loop(),
    "variable in a loop": variable_in_loop(),
    "composite": composite(),
}

if __name__ == "__main__":
    for case_name, case in CASES.items():
        (Path(sys.argv[1]) / f"{case_name}.tflite").write_bytes(case.model.serialize())

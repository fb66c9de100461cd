"""Small models of the searches, scatters, spectra and custom operators that applications use.

Run as a script, this writes them into the folder that it is given.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from builtin_cases import I8, I8_OTHER, IMAGE, U8, Case
from flatbuffers import flexbuffers
from model_builder import (
    BOOL,
    F32,
    I32,
    I64,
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

C64 = Type(np.complex64)
RAW_SAME, RAW_VALID = 1, 2


def mapping(**fields: float) -> bytes:
    return bytes(flexbuffers.Dumps(fields))


def struct(*fields: int) -> bytes:
    return np.array(fields, np.int32).tobytes()


def shaped(tensor: Tensor, *shape: int) -> Tensor:
    """XNNPACK, the only part of LiteRT that has MediaPipe's operators, needs each tensor's shape."""
    tensor.shape = shape
    return tensor


def composed_cases() -> Iterator[Case]:
    yield Case("COS", op("COS", data(IMAGE, span=(-99, 99))))
    yield Case("ROUND", op("ROUND", given([*np.arange(-4, 4, 0.25), 3e9, np.inf, np.nan])))
    yield Case("SIGN", op("SIGN", given([-2, 0, 1e-20, np.inf, np.nan])))
    yield Case("SIGN i32", op("SIGN", data(IMAGE, I32, span=(-2, 2))))
    for axis, index, element in ((-1, I32, F32), (0, I64, I32), (1, I32, BOOL), (2, I32, U8)):
        inputs = data((2, 3), index, span=(-1, 5)), constant(5), given([1], element), constant(0, element)
        using = options("OneHot", axis=axis)
        yield Case(f"ONE_HOT {axis=}", op("ONE_HOT", *inputs, out=element, using=using))
    inputs = given(2, I32), constant(4), constant(1, F32), constant(0, F32)
    yield Case("ONE_HOT scalar", op("ONE_HOT", *inputs, out=F32, using=options("OneHot", axis=-1)))


def index_cases() -> Iterator[Case]:
    for element, index, k in ((F32, I32, 5), (U8, I32, 40), (I8, Type(np.int16), 1), (I64, I32, 7)):
        top = several("TOPK_V2", [data((2, 3, 40), element), constant(k)], [element, index], None)
        yield Case(f"TOPK_V2 {np.dtype(element.dtype)}", top)
    for element, (exclusive, reverse) in zip(
        (F32, I32, I64, F32), product((False, True), repeat=2), strict=True
    ):
        using = options("Cumsum", exclusive=exclusive, reverse=reverse)
        axis = constant(-1 if reverse else 1)
        yield Case(f"CUMSUM {exclusive=} {reverse=}", op("CUMSUM", data(IMAGE, element), axis, using=using))
    for element in (F32, I32, I64, I8, BOOL):
        name = np.dtype(element.dtype)
        updates = data((2, 5, 3), element, span=(0, 1 if element is BOOL else 9))
        places = data((2, 5, 2), I32, span=(0, 2))
        yield Case(f"SCATTER_ND {name}", op("SCATTER_ND", places, updates, constant([3, 4, 3]), out=element))
        inputs = data(IMAGE, element), data((1, 3, 9, 2), element), given([1, 6, -2, 1], I32)
        yield Case(f"DYNAMIC_UPDATE_SLICE {name}", op("DYNAMIC_UPDATE_SLICE", *inputs))
    inputs = data([6], I8), data([2], I8_OTHER), given([3], I64)
    yield Case("DYNAMIC_UPDATE_SLICE of another scale", op("DYNAMIC_UPDATE_SLICE", *inputs))
    for fold, (element, rank) in product(("SUM", "PROD", "MAX", "MIN"), ((F32, 1), (I32, 2))):
        shape = (4, 2, 3)
        inputs = data(shape, element, span=(-3, 3)), data(shape[:rank], I32, span=(-1, 3)), constant(5)
        yield Case(f"UNSORTED_SEGMENT_{fold} {rank=}", op(f"UNSORTED_SEGMENT_{fold}", *inputs))


def shape_cases() -> Iterator[Case]:
    x = data(IMAGE)
    shape = op("SHAPE", x, out=I32, using=options("Shape", outType=2))
    merged = op("UNSORTED_SEGMENT_PROD", shape, constant([0, 1, 2, 2]), constant(3))
    yield Case("reshape by a product of segments", op("RESHAPE", x, merged))


def spectrum(shape: tuple[int, ...], lengths: list[int]) -> Tensor:
    return op("RFFT2D", data(shape), constant(lengths), out=C64)


def spectrum_cases() -> Iterator[Case]:
    for shape, lengths in (((5, 1, 400), [1, 512]), ((2, 7, 20), [8, 16]), ((5, 3), [4, 4])):
        bins = spectrum(shape, lengths)
        yield Case(f"RFFT2D {lengths}", [op(name, bins, out=F32) for name in ("REAL", "IMAG", "COMPLEX_ABS")])
    bins = spectrum((3, 1, 1, 8), [1, 8])
    for name, moved in {
        "RESHAPE": op("RESHAPE", bins, constant([5, -1])),
        "SQUEEZE": op("SQUEEZE", bins, using=options("Squeeze", squeezeDims=[-2])),
        "SQUEEZE all": op("SQUEEZE", bins, using=options("Squeeze")),
        "EXPAND_DIMS": op("EXPAND_DIMS", bins, constant(-1)),
    }.items():
        yield Case(f"complex {name}", op("IMAG", moved, out=F32))
    yield Case("complex constant", op("REAL", constant([1 + 2j, 3 - 4j], C64), out=F32))
    for window, stride, squared in ((480, 160, True), (64, 70, False)):
        using = mapping(window_size=window, stride=stride, magnitude_squared=squared)
        yield Case(f"AudioSpectrogram {window}", op("AudioSpectrogram", data((1000, 2)), using=using))
    for rate, upper, filters in ((constant([16000]), 7600.5, 40), (given([8000], I32), 4000, 90)):
        using = mapping(
            lower_frequency_limit=20,
            upper_frequency_limit=upper,
            filterbank_channel_count=filters,
            dct_coefficient_count=13,
        )
        yield Case(f"Mfcc {filters}", op("Mfcc", data((2, 3, 129), span=(0, 9)), rate, using=using))


def detector(element: Type = F32, columns: int = 4, **changes: float) -> list[Tensor]:
    """Finds three classes among 60 boxes, which overlap a lot. A fourth column is the background's."""
    fields = {
        "max_detections": 8,
        "max_classes_per_detection": 1,
        "num_classes": 3,
        "nms_score_threshold": 0.3,
        "nms_iou_threshold": 0.4,
        "y_scale": 10.0,
        "x_scale": 9.0,
        "h_scale": 5.0,
        "w_scale": 4.0,
    }
    anchors = weights((60, 4), element, span=(130, 150) if element.scales else (0.3, 0.9))
    inputs = [data((1, 60, 4 if element.scales else 6), element), data((1, 60, columns), element), anchors]
    return several("TFLite_Detection_PostProcess", inputs, [F32] * 4, mapping(**(fields | changes)))


def detection_cases() -> Iterator[Case]:
    for (label, element), regular in product({"f32": F32, "u8": U8}.items(), (False, True)):
        yield Case(f"detection {label} {regular=}", detector(element, use_regular_nms=regular))
        few = detector(element, use_regular_nms=regular, nms_iou_threshold=0.1, max_detections=40)
        yield Case(f"detection of few {label} {regular=}", few)
    yield Case("detection of nothing", detector(nms_score_threshold=9))
    yield Case("detection without background", detector(columns=3))
    yield Case("detection of two classes a box", detector(max_classes_per_detection=2))
    yield Case("detection of two boxes a class", detector(use_regular_nms=True, detections_per_class=2))


def pooled(x: Tensor, using: bytes, *shape: int) -> list[Tensor]:
    return [shaped(out, *shape) for out in several("MaxPoolingWithArgmax2D", [x], [F32, F32], using)]


def mediapipe_cases() -> Iterator[Case]:
    for padding, kernel, strides, size in (
        (RAW_SAME, (2, 2), (2, 2), (8, 12)),
        (RAW_SAME, (4, 3), (2, 3), (8, 18)),
        (RAW_VALID, (3, 3), (2, 1), (9, 8)),
    ):
        inputs = data((1, 4, 6, 3), span=(-1, 1)), weights((2, *kernel, 3), span=(-1, 1)), weights([2])
        result = op("Convolution2DTransposeBias", *inputs, using=struct(padding, *strides[::-1]))
        yield Case(f"Convolution2DTransposeBias {kernel}", shaped(result, 1, *size, 2))
    for padding, (height, width), size in (
        (RAW_SAME, (2, 2), (6, 8)),
        (RAW_SAME, (2, 2), (5, 7)),
        (RAW_VALID, (3, 2), (9, 8)),
    ):
        # The runtimes number a window's positions differently, so indices are compared by their effect.
        using = struct(padding, width, height, width, height, *[0] * 5)
        values, indices = pooled(data((2, *size, 5)), using, 2, 3, 4, 5)
        unpooling = struct(RAW_VALID, width, height, width, height, *[0] * 5)
        restored = op("MaxUnpooling2D", shaped(op("ABS", values), 2, 3, 4, 5), indices, using=unpooling)
        yield Case(f"pool and unpool {size}", shaped(restored, 2, 3 * height, 4 * width, 5))


MEDIAPIPE_CASES = [*mediapipe_cases()]
DEVICE_CASES = [*composed_cases(), *shape_cases(), *MEDIAPIPE_CASES]
CASES = [*DEVICE_CASES, *index_cases(), *spectrum_cases(), *detection_cases()]

if __name__ == "__main__":
    for case in CASES:
        (Path(sys.argv[1]) / f"{case.name}.tflite").write_bytes(case.model().serialize())

"""Compares ImageToTensor with OpenCV's conversion, warp and scaling: first the values, then the times."""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2  # type: ignore[import-not-found,unused-ignore]
import numpy as np
from numpy.typing import NDArray

PHOTO = Path(__file__).resolve().parents[2] / "shared" / "models" / "photos" / "astronaut.jpg"
HEIGHT, WIDTH, SIDE = 1080, 1920, 224
HALF_RANGE = 127.5
# In the order of weft::PixelFormat, with OpenCV's conversion of each to RGB.
TO_RGB = {
    "rgb": None,
    "bgr": cv2.COLOR_BGR2RGB,
    "rgba": cv2.COLOR_RGBA2RGB,
    "bgra": cv2.COLOR_BGRA2RGB,
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "i420": cv2.COLOR_YUV2RGB_I420,
}
# OpenCV rounds its blend to a byte, and its matrix has three decimals, which can move a colour by one.
BLEND_ROUNDING, MATRIX_ROUNDING = 0.5, 1
# It may round a place to 1/32 of a pixel along each axis, and weft does to 1/1024 for each of three terms.
PLACE_ROUNDING = 2 * (1 / 64 + 1 / 1024 + 3 / 2048)

Array = NDArray[Any]


def encode(rgb: Array, name: str) -> Array:
    if not name.startswith(("nv", "i4")):
        channels = ["rgba".index(letter) for letter in name]
        return np.ascontiguousarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)[..., channels])
    frame = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420))
    if name != "i420":
        chroma = frame[HEIGHT:].reshape(2, -1)[:: 1 if name == "nv12" else -1]
        frame[HEIGHT:] = chroma.T.reshape(-1, WIDTH)
    return frame


def centred(side: float, degrees: float = 0) -> Array:
    """The map that takes a square in the middle of the frame to the tensor, in weft's coordinates."""
    turn = cv2.getRotationMatrix2D((0, 0), degrees, SIDE / side)[:, :2]
    return np.column_stack([turn, SIDE / 2 - turn @ [WIDTH / 2, HEIGHT / 2]]).astype(np.float32)


MAPS = {
    "crop": centred(HEIGHT),
    "letterbox": centred(WIDTH),
    "turned": centred(500, 25),
    "enlarged": centred(90),
}


def warp(image: Array, to_tensor: Array) -> Array:
    """OpenCV puts the centre of a pixel at a whole number, and weft half a pixel further."""
    matrix = to_tensor.astype(np.float64)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
    return np.asarray(cv2.warpAffine(image, matrix, (SIDE, SIDE), flags=cv2.INTER_LINEAR))


def open_frame(library: ctypes.CDLL, name: str, frame: Array) -> Callable[[Array], Callable[[], Array]]:
    """Gives a function that binds a map, so that a timed call does little besides the operator's work."""
    library.open_frame(list(TO_RGB).index(name), ctypes.c_void_p(frame.ctypes.data), HEIGHT, WIDTH, SIDE)
    output = np.empty((SIDE, SIDE, 3), np.float32)

    def bind(to_tensor: Array) -> Callable[[], Array]:
        addresses = [ctypes.c_void_p(array.ctypes.data) for array in (to_tensor, output)]

        def run() -> Array:
            library.make_tensor(*addresses)
            return output

        return run

    return bind


def compare_values(library: ctypes.CDLL, rgb: Array) -> bool:
    """Leaves out the frame's rim, where OpenCV blends the border in and weft does not."""
    print("| Format | Largest difference, in levels of 255 | Mean | Within rounding |\n|---|---|---|---|")
    all_agree = True
    for name, code in TO_RGB.items():
        frame = encode(rgb, name)
        converted = frame if code is None else cv2.cvtColor(frame, code)
        contrast = cv2.morphologyEx(converted, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        bind = open_frame(library, name, frame)
        differences, agree = [], True
        for to_tensor in MAPS.values():
            difference = np.abs((bind(to_tensor)() + 1) * HALF_RANGE - warp(converted, to_tensor))
            allowed = BLEND_ROUNDING + PLACE_ROUNDING * (warp(contrast, to_tensor) + 1.0)
            allowed += MATRIX_ROUNDING if frame.ndim == 2 else 0
            is_clear = np.isin(warp(np.full_like(converted, 255), to_tensor), (0, 255))
            differences.append(difference[is_clear])
            agree &= bool((difference <= allowed)[is_clear].all())
        joined = np.concatenate(differences)
        print(f"| {name} | {joined.max():.2f} | {joined.mean():.2f} | {'yes' if agree else 'NO'} |")
        all_agree &= agree
    return all_agree


def interleave(contenders: list[Callable[[], object]], rounds: int = 300) -> list[float]:
    """The median microseconds of the processor for each, as they take turns."""
    times: list[list[int]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, series in zip(contenders, times, strict=True):
            start = time.thread_time_ns()
            contender()
            series.append(time.thread_time_ns() - start)
    return [statistics.median(series) / 1000 for series in times]


def compare_times(library: ctypes.CDLL, frame: Array) -> None:
    """OpenCV writes into arrays that it is given, so it allocates nothing either."""
    bind = open_frame(library, "nv12", frame)
    whole, square = np.empty((HEIGHT, WIDTH, 3), np.uint8), np.empty((HEIGHT, HEIGHT, 3), np.uint8)
    small, tensor = np.empty((SIDE, SIDE, 3), np.uint8), np.empty((SIDE, SIDE, 3), np.float32)
    left = (WIDTH - HEIGHT) // 2
    luma, chroma = (rows[:, left : left + HEIGHT] for rows in (frame[:HEIGHT], frame[HEIGHT:]))

    def scale() -> None:
        cv2.addWeighted(small, 1 / HALF_RANGE, small, 0, -1, tensor, cv2.CV_32F)

    def convert_and_warp(to_tensor: Array) -> Callable[[], None]:
        def run() -> None:
            cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, whole)
            cv2.warpAffine(whole, to_tensor, (SIDE, SIDE), small)
            scale()

        return run

    def convert_a_crop_and_resize() -> None:
        cv2.cvtColorTwoPlane(luma, chroma.reshape(HEIGHT // 2, -1, 2), cv2.COLOR_YUV2RGB_NV12, square)
        cv2.resize(square, (SIDE, SIDE), small)
        scale()

    rows = [(name, "convert, warp, scale", convert_and_warp(MAPS[name])) for name in MAPS]
    rows.append(("crop", "convert the crop alone, resize, scale", convert_a_crop_and_resize))
    print(
        "\n| 1080p NV12 to 224x224 | OpenCV's steps | OpenCV, us | weft, us | Ratio |\n|---|---|---|---|---|"
    )
    for name, steps, theirs in rows:
        peer, own = interleave([theirs, bind(MAPS[name])])
        print(f"| {name} | {steps} | {peer:.0f} | {own:.0f} | {peer / own:.1f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the module built from bench/peers/image_library.cpp")
    library = ctypes.CDLL(parser.parse_args().library)
    cv2.setNumThreads(1)
    print(f"OpenCV {cv2.__version__}, on one thread.\n")
    photo = cv2.imread(str(PHOTO), cv2.IMREAD_COLOR_RGB)
    if photo is None:
        sys.exit(f"cannot read {PHOTO}")
    rgb = np.tile(photo, (3, 4, 1))[:HEIGHT, :WIDTH]
    agree = compare_values(library, rgb)
    compare_times(library, encode(rgb, "nv12"))
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())

"""What `weft run` prints and draws of a model's outputs."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image
from running import CAT, MODELS, error, model, private_folders, weft  # noqa: F401

ASTRONAUT = MODELS / "photos" / "astronaut.jpg"
GREEN, MAGENTA = (0, 230, 80), (255, 60, 255)
GREY = 100


def application(name: str) -> Path:
    return model("../applications", f"{name}.tflite")


def save_constant_model(*outputs: np.ndarray, input_shape: tuple[int, ...] = (1, 3, 16, 32)) -> str:
    """A model that gives these outputs whatever its input, and a grey picture of 400 by 100 to give it."""
    names = [f"y{index}" for index in range(len(outputs))]
    constants = [
        numpy_helper.from_array(array, f"c{name}") for array, name in zip(outputs, names, strict=True)
    ]
    graph = helper.make_graph(
        [helper.make_node("Identity", [f"c{name}"], [name]) for name in names],
        "constants",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, input_shape)],
        [helper.make_tensor_value_info(c.name[1:], c.data_type, c.dims) for c in constants],
        constants,
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), "model.onnx")
    Image.new("RGB", (400, 100), (GREY,) * 3).save("grey.png")
    return "model.onnx"


def draw(*arguments: str | Path) -> tuple[str, np.ndarray]:
    page = weft("run", *arguments, "--draw", "drawn.png").stdout
    return page, np.asarray(Image.open("drawn.png"), dtype=int)


def test_outputs_show_their_range_and_integers_stay_integers() -> None:
    outputs = np.array([2**53 + 1, -3]), np.float32([[0, 0, 0, 0], [0, 0, 1e-7, 8]]), np.float32([1, np.nan])
    rows = weft("run", save_constant_model(*outputs, np.zeros(0, np.float32))).stdout.splitlines()
    least, greatest, _, *values = rows[1].split()[3:]
    assert (least, greatest, values) == ("-3", "9007199254740993", ["9007199254740993", "-3"])
    assert rows[2].split()[-3:] == ["0", "8", "1"]
    assert rows[3].split()[3:] == ["nan", "nan", "nan", "1", "nan"]
    assert rows[4].split()[2:] == ["float32[0]"]


def test_without_labels_scores_show_their_top_indices_and_noise_is_named() -> None:
    scores = np.float32([[0, 3, 1, 7, 2, 5, -1]])
    page = weft("run", save_constant_model(scores), "--input", "grey.png").stdout
    assert page.split("Index")[1].split()[1::2] == ["3", "5", "1", "4", "2"]
    assert "noise" not in page
    assert "The input was seeded noise" in weft("run", model("mlperf_kws_int8")).stdout


def test_embedded_labels_need_no_flag_and_a_file_replaces_them() -> None:
    np.save("silence.npy", np.zeros(15600, np.float32))
    arguments = ("run", application("yamnet"), "--input", "silence.npy")
    assert weft(*arguments).stdout.splitlines()[1].split()[1:] == ["494", "Silence"]
    Path("own.txt").write_text("".join(f"sound {index}\n" for index in range(521)))
    assert weft(*arguments, "--labels", "own.txt").stdout.splitlines()[1].endswith("sound 494")


def test_damaged_embedded_labels_are_a_warning() -> None:
    whole = application("selfie_segmentation").read_bytes()
    Path("cut.tflite").write_bytes(whole[: whole.rindex(b"PK\x01\x02")])
    result = weft("run", "cut.tflite")
    assert "running without the model's labels" in result.stderr
    assert "float32[1, 256, 256, 1]" in result.stdout


LEFT_OF_THE_LOWER_HALF = np.pad(np.ones((4, 4), np.float32), ((4, 0), (0, 12)))


@pytest.mark.parametrize(
    "mask",
    [
        LEFT_OF_THE_LOWER_HALF[None].astype(np.int64),
        LEFT_OF_THE_LOWER_HALF[None, None] * 0.2 + 0.4,
        LEFT_OF_THE_LOWER_HALF[None, ..., None] * 3 - 2.8,
        np.stack([np.full((8, 16), 0.5, np.float32), LEFT_OF_THE_LOWER_HALF])[None],
    ],
    ids=["classes", "probabilities", "logits", "scores of two classes"],
)
def test_a_mask_lands_on_the_part_that_the_model_saw(mask: np.ndarray) -> None:
    Path("labels.txt").write_text("nothing\ncorner\n")
    page, picture = draw(save_constant_model(mask), "--input", "grey.png", "--labels", "labels.txt")
    assert re.search(r"87.5% +0 +nothing\n +12.5% +1 +corner\n", page)
    expected = np.full((100, 400, 3), 0.4 * GREY)
    expected[:, 100:300] = GREY
    expected[50:, 100:150] = (np.array(GREEN) + GREY) / 2
    np.testing.assert_allclose(picture[30:], expected[30:], atol=0.5)
    assert {GREEN, (0, 0, 0)} <= {tuple(pixel) for pixel in picture[:24, :60].reshape(-1, 3)}


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 0, 3, 1)])
def test_boxes_land_on_the_part_that_the_model_saw(order: tuple[int, ...]) -> None:
    boxes = np.float32([[[0.5, 0.25, 1, 0.75], [0, 0, 0.4, 0.5], [0, 0, 1, 1]]])
    outputs = boxes, np.float32([[2, 0, 1]]), np.float32([[0.9, 0.3, 0.8]]), np.float32([2])
    arguments = (save_constant_model(*(outputs[index] for index in order)), "--input", "grey.png")
    Path("labels.txt").write_text("cup\n\ngröße\n", encoding="utf-8")
    page, picture = draw(*arguments, "--labels", "labels.txt")
    assert page.splitlines()[-1].split() == ["0.9000", "2", "0.250", "0.500", "0.750", "1.000", "größe"]
    rows, columns = np.nonzero((picture == GREEN).all(axis=2))
    assert (rows.min(), rows.max(), columns.min(), columns[rows > 80].max()) == (50, 99, 150, 249)
    assert not (picture == MAGENTA).all(axis=2).any()
    assert (draw(*arguments, "--min-score", "0.2")[1] == MAGENTA).all(axis=2).any()
    assert "No box scores 0.95" in weft("run", *arguments, "--min-score", "0.95").stdout
    Path("labels.txt").write_text("cup\n")
    assert "the labels end at class 0" in error("run", *arguments, "--labels", "labels.txt")


def test_real_models_find_the_astronaut_and_the_cat() -> None:
    page, picture = draw(application("ssd_mobilenet"), "--input", CAT)
    assert re.search(r"Bottom\n *0\.\d+ +16 ", page)
    assert picture.shape == (300, 451, 3)
    page, picture = draw(application("selfie_segmentation"), "--input", ASTRONAUT, "--input-range", "0,1")
    assert re.search(r"[345]\d\.\d% +1 +selfie", page)
    change = np.abs(picture - np.asarray(Image.open(ASTRONAUT))).max(axis=2)
    assert change[120, 220] > 30 > 5 > change[60, 400]
    assert re.search(r"\d\d\.\d% +15\n", draw(model("deeplabv3_uint8"), "--input", ASTRONAUT)[0])


def test_draw_names_what_it_lacks() -> None:
    segmenter = application("selfie_segmentation")
    assert "needs a mask" in error("run", model("mlperf_vww_int8"), "--input", CAT, "--draw", "a.png")
    assert "needs a JPEG or PNG" in error("run", segmenter, "--draw", "a.png")
    assert "absent/a.png" in error("run", segmenter, "--input", CAT, "--draw", "absent/a.png")
    in_pixels = np.float32([[[10, 10, 90, 90]]]), np.float32([[1]]), np.float32([[0.9]]), np.float32([1])
    arguments = ("run", save_constant_model(*in_pixels), "--input", "grey.png", "--draw", "a.png")
    assert "expected a fraction" in error(*arguments)
    assert not Path("a.png").exists()

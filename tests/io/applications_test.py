"""The models in shared/applications and shared/faults/shapes agree with LiteRT."""

import os
import subprocess
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from PIL import Image
from replaying import assert_agree, replay_litert, replay_weft

SHARED = Path(__file__).resolve().parents[3] / "shared"
SHAPE_FAULTS = sorted(path.name for path in SHARED.glob("faults/shapes/*")) or ["missing"]
on_each_placement = pytest.mark.parametrize("backends", ["cpu", "opencl,cpu"])


@pytest.fixture(autouse=True)
def needs_shared():
    if not SHARED.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {SHARED}")


def application(name):
    return (SHARED / "applications" / f"{name}.tflite").read_bytes()


def noise(*shape, seed=0, reach=1):
    return np.random.default_rng(seed).uniform(-reach, reach, shape).astype(np.float32)


def photo(name, side):
    return np.asarray(Image.open(SHARED / "models" / "photos" / name).convert("RGB").resize((side, side)))[
        None
    ]


def tokens(*shape):
    return np.random.default_rng(0).integers(0, 200, shape, np.int32)


def with_float_weights(model):
    table = schema.ModelT.InitFromPackedBuf(model, 0)
    graph = table.subgraphs[0]
    for operator in graph.operators:
        if table.operatorCodes[operator.opcodeIndex].builtinCode != schema.BuiltinOperator.FULLY_CONNECTED:
            continue
        weights = graph.tensors[operator.inputs[1]]
        stored = table.buffers[weights.buffer].data.view(np.int8).reshape(weights.shape)
        table.buffers[weights.buffer].data = (
            (stored * weights.quantization.scale[:, None]).ravel().view(np.uint8)
        )
        weights.type, weights.quantization = schema.TensorType.FLOAT32, None
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def check(name, turns, backends, work, delegates=False, **tolerances):
    expected = replay_litert(application(name), turns, delegates)
    assert_agree(replay_weft(application(name), turns, backends, work), expected, **tolerances)


@on_each_placement
def test_a_branch_follows_the_sign_of_the_mean(backends, tmp_path):
    check("branch_if", [[noise(1, 8) + shift] for shift in (1, -1, 1)], backends, tmp_path)


@on_each_placement
def test_grus_in_loops(backends, tmp_path):
    check("gru_while", [[noise(1, 29, 13, seed=seed)] for seed in range(3)], backends, tmp_path)


@on_each_placement
def test_an_encoder_takes_any_batch_and_length(backends, tmp_path):
    turns = [[tokens(*shape)] for shape in [(1, 7), (3, 20), (2, 1), (1, 7)]]
    model = application("encoder_free_length")
    found = replay_weft(model, turns, backends, tmp_path)
    # LiteRT also quantises the activations that meet int8 weights, so the exact oracle has float ones.
    assert_agree(found, replay_litert(with_float_weights(model), turns))
    assert_agree(found, replay_litert(model, turns), fraction=0.02)


@on_each_placement
def test_a_spectrogram_takes_any_length(backends, tmp_path):
    turns = [[noise(*shape, reach=1000)] for shape in [(1, 1760), (2, 512), (1, 4000)]]
    check("mel_spectrogram", turns, backends, tmp_path)


@on_each_placement
def test_a_wake_word_carries_its_state(backends, tmp_path):
    random = np.random.default_rng(3)
    turns = [[random.integers(-128, 128, (1, 3, 40), np.int8)] for _ in range(50)]
    check("wake_word", turns, backends, tmp_path, steps=2)


@on_each_placement
def test_a_sound_classifier(backends, tmp_path):
    """LiteRT's default delegate rounds int8 as weft does. Its built-in kernels drift by many steps."""
    tone = np.sin(np.arange(15600) * 0.17, dtype=np.float32) / 2
    check("yamnet", [[tone], [noise(15600, reach=0.1)]], backends, tmp_path, delegates=True, fraction=0.02)


@on_each_placement
def test_lyra_encodes_and_decodes(backends, tmp_path):
    model = application("lyra_quantizer")
    litert = Interpreter(model_content=model)
    frames = {"input_frames": noise(1, 1, 64, reach=5), "num_quantizers": np.array(30, np.int32)}
    codes = list(litert.get_signature_runner("encode")(**frames).values())
    assert_agree(
        [sorted(replay_weft(model, [frames], backends, tmp_path, "encode")[0], key=np.size)],
        [sorted(codes, key=np.size)],
    )
    indices = {"encoding_indices": max(codes, key=np.size)}
    decoded = list(litert.get_signature_runner("decode")(**indices).values())
    assert_agree(replay_weft(model, [indices], backends, tmp_path, "decode"), [decoded])


@on_each_placement
def test_a_detector_finds_the_same_confident_boxes(backends, tmp_path):
    """Its uint8 layers round differently from LiteRT's, which may swap boxes of like scores."""
    turns = [[photo("chelsea.jpg", 300)]]
    ((boxes, classes, scores, count),) = replay_weft(application("ssd_mobilenet"), turns, backends, tmp_path)
    ((their_boxes, their_classes, their_scores, their_count),) = replay_litert(
        application("ssd_mobilenet"), turns
    )
    assert count == their_count
    assert their_scores[0, 0] > 0.5
    assert classes[0, 0] == their_classes[0, 0]
    np.testing.assert_allclose(boxes[0, 0], their_boxes[0, 0], atol=0.02)
    np.testing.assert_allclose(scores, their_scores, atol=0.05)


@on_each_placement
def test_a_portrait_is_segmented(backends, tmp_path):
    """Only LiteRT's default delegate has MediaPipe's transposed convolution."""
    image = (photo("chelsea.jpg", 256) / 255).astype(np.float32)
    check("selfie_segmentation", [[image]], backends, tmp_path, delegates=True, fraction=1e-3)


@pytest.mark.parametrize("name", SHAPE_FAULTS)
def test_a_fault_of_shapes(name, tmp_path):
    folder = SHARED / "faults" / "shapes" / name
    files = sorted(folder.glob("input_*.npy"))
    expected = [[np.load(path) for path in sorted(folder.glob("expected_*.npy"))]]
    for backends in ["reference", "cpu", "opencl"]:
        turns = [[np.load(path) for path in files]]
        assert_agree(replay_weft((folder / "model.tflite").read_bytes(), turns, backends, tmp_path), expected)
    inputs = [part for path in files for part in ("--input", path)]
    subprocess.run(
        [os.environ["WEFT_COMMAND"], "run", folder / "model.tflite", *inputs, "--output-dir", tmp_path],
        check=True,
    )
    assert_agree([[np.load(path) for path in sorted(tmp_path.glob("output_*.npy"))]], expected)

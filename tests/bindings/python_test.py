"""The Python module, and through it the core that it shares with C. PYTHONPATH names the built module."""

import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
import weft
from numpy.testing import assert_array_equal

ROOT = Path(__file__).resolve().parents[2]
DIFFERENCE = """(float[N, 3] a, float[N, 3] b) => (float[N, 3] less, float[N, 3] both) {
    less = Sub(a, b) both = Add(a, b) }"""
A = np.arange(6, dtype=np.float32).reshape(2, 3)
B = np.ones((2, 3), np.float32)


def load(graph, **options):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> graph {graph}')
    return weft.load(model.SerializeToString(), **options)


def only(outputs):
    (array,) = outputs.values()
    return array


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"this test needs the folder {folder}")
    return folder


def test_every_shared_model_gives_its_goldens(shared):
    for entry in json.loads((shared / "models" / "models.json").read_text()):
        folder = shared / "models" / entry["name"]
        model = weft.load(folder / "model.tflite", threads=2)
        outputs = model(*(np.load(path) for path in sorted(folder.glob("input_*.npy"))))
        assert list(outputs) == [port.name for port in model.outputs]
        for position, (found, declared) in enumerate(zip(outputs.values(), entry["outputs"], strict=True)):
            golden = np.load(folder / f"expected_{position}.npy")
            assert (found.shape, found.dtype) == (golden.shape, golden.dtype)
            error = np.abs(found.astype(np.float64) - golden)
            assert error.max() <= declared["tolerance"]["max_abs"], entry["name"]
            assert error.mean() <= declared["tolerance"]["mean_abs"], entry["name"]


@pytest.mark.parametrize("backend", ["cpu", "reference", "opencl", "opencl,cpu"])
def test_inputs_go_by_position_or_by_name(backend, tmp_path):
    model = load(DIFFERENCE, backend=backend, cache_dir=tmp_path)
    for outputs in model(A, B), model(b=B, a=A), model(A, b=B):
        assert list(outputs) == ["less", "both"]
        assert_array_equal(outputs["less"], A - B, strict=True)
        assert_array_equal(outputs["both"], A + B, strict=True)
    assert backend.split(",")[0] in model.profile()
    assert any(tmp_path.iterdir()) == ("opencl" in backend)


def test_a_list_of_backends_goes_on_where_opencl_is_missing(shared):
    program = """if True:
        import sys, pytest, weft
        assert "cpu" in weft.load(sys.argv[1], "opencl,cpu").profile()
        pytest.raises(weft.Error, weft.load, sys.argv[1], "opencl").match("OpenCL")"""
    model = shared / "models" / "mnist_lstm_f32" / "model.tflite"
    environment = {**os.environ, "WEFT_OPENCL_LIBRARY": "no-such-library"}
    subprocess.run([sys.executable, "-c", program, model], env=environment, check=True)


@pytest.mark.parametrize(
    "name", ["float", "float16", "int8", "uint8", "int16", "uint16", "int32", "int64", "bool"]
)
def test_every_type_passes_both_ways(name):
    model = load(f"({name}[2, 3] x) => ({name}[3, 2] y) {{ y = Transpose(x) }}")
    x = A.astype("float32" if name == "float" else name)
    assert model.inputs[0].dtype == x.dtype
    assert_array_equal(only(model(x)), x.T, strict=True)


def test_scalars_and_empty_arrays():
    model = load("""(float[N] x, float factor) => (float[N] y, float twice) {
        y = Mul(x, factor) twice = Add(factor, factor) }""")
    for factor in np.float32(3), np.array(3, np.float32):
        for x in A[0], A[0, :0]:
            outputs = model(x, factor)
            assert_array_equal(outputs["y"], x * 3, strict=True)
            assert_array_equal(outputs["twice"], np.array(6, np.float32), strict=True)


def test_arrays_of_any_layout_are_read_rightly():
    model = load(DIFFERENCE)
    frozen = np.frombuffer(A.tobytes(), np.float32).reshape(2, 3)
    padded = np.arange(12, dtype=np.float32).reshape(2, 6)
    for a in (
        frozen,
        np.asfortranarray(A),
        A[::-1, ::-1],
        padded[:, ::2],
        padded[:, :3],
        np.broadcast_to(A[0], (2, 3)),
    ):
        assert_array_equal(model(a, B)["less"], a - B)


def test_outputs_are_the_callers_own():
    model = load("(float[N, 3] x) => (float[N, 3] y, float[N, 3] same) { y = Neg(x) same = Identity(x) }")
    first = model(A)
    again = model(first["y"])
    model(np.ones((50, 3), np.float32))
    del model
    again["same"] += 1
    assert_array_equal([first["y"], first["same"], again["y"], again["same"]], [-A, A, A, 1 - A])
    assert not np.shares_memory(first["same"], A)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_a_call_copies_neither_its_input_nor_its_output(tmp_path):
    """In a new process, whose peak memory then grows by the output alone."""
    graph = '<ir_version: 8, opset_import: ["" : 17]> graph (float[N] x) => (float[N] y) { y = Neg(x) }'
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "model.onnx")
    program = """if True:
        import pathlib, re, sys, numpy, weft
        status = pathlib.Path("/proc/self/status")
        peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) * 1024
        model, x = weft.load(sys.argv[1]), numpy.ones(16 << 20, numpy.float32)
        before = peak()
        assert model(x)["y"][-1] == -1
        print((peak() - before) / x.nbytes)"""
    growth = float(subprocess.check_output([sys.executable, "-c", program, tmp_path / "model.onnx"]))
    assert 0.9 < growth < 1.5


def test_sizes_that_depend_on_data():
    model = load("(float[N] x) => (int64[1, M] found) { found = NonZero(x) }")
    assert model.outputs[0].shape == (1, None)
    inputs = [np.array(values, np.float32) for values in ([0, 1, 1], [1, 0, 0], [0, 0, 0], [1] * 9)]
    for x, found in zip(inputs, [only(model(x)) for x in inputs], strict=True):
        assert_array_equal(found, np.array(x.nonzero()), strict=True)


def test_ports_describe_the_model(shared):
    assert repr(load(DIFFERENCE).outputs[0]) == "Port('less', float32, (None, 3))"
    (image,) = weft.load(str(shared / "models" / "mobilenet_v2_uint8" / "model.tflite")).inputs
    assert (image.dtype, image.shape, image.scale, image.zero_point) == (
        np.uint8,
        (1, 224, 224, 3),
        1 / 128,
        128,
    )
    encoder = weft.load(shared / "applications" / "lyra_quantizer.tflite", signature="encode")
    assert {port.name for port in encoder.inputs} == {"input_frames", "num_quantizers"}


def test_a_fixed_size_changes_only_on_request(shared):
    folder = shared / "models" / "mlperf_vww_int8"
    model, image = weft.load(folder / "model.tflite"), np.load(folder / "input_0.npy")
    with pytest.raises(weft.Error, match=re.escape("[1, 90, 96, 3], expected [")):
        model(image[:, :90])
    pair = only(weft.load(folder / "model.tflite", resizable=True)(image.repeat(2, axis=0)))
    assert_array_equal(pair, only(model(image)).repeat(2, axis=0))


def test_options_change_the_arithmetic(shared):
    third = A / 3
    assert_array_equal(load(DIFFERENCE, fp16=True)(third, 0 * B)["both"], third.astype(np.float16))
    hybrid = shared / "models" / "dtln_hybrid" / "model.tflite"
    assert "DynamicFullyConnected" in weft.load(hybrid, dynamic_quantization=True).profile()
    assert "DynamicFullyConnected" not in weft.load(hybrid).profile()


def test_a_profile_takes_the_latest_shapes_or_its_own_inputs():
    model = load(DIFFERENCE)
    model(*np.ones((2, 7, 3), np.float32))
    assert "[7, 3]" in model.profile()
    assert "[2, 3]" in model.profile(A, b=B)


@pytest.mark.parametrize(
    ("by_position", "by_name", "cause"),
    [
        ([A], {}, 'the input "b" is missing'),
        ([A, B, B], {}, "there is no input 2"),
        ([A], {"a": A}, 'the input "a" is given twice'),
        ([A], {"c": B}, 'no input named "c", expected one of [a, b]'),
        ([A, B.astype(np.float64)], {}, "dtype float64, expected an array of float32"),
        ([A, B.astype(B.dtype.newbyteorder())], {}, "f4, expected an array of float32"),
        ([A, B.tolist()], {}, '"b" is of type list'),
        ([A, None], {}, '"b" is of type NoneType'),
        ([A, B.T], {}, "[3, 2], expected [any, 3]"),
        ([A, B[0]], {}, "[3], expected [any, 3]"),
        ([A, np.ones((5, 3), np.float32)], {}, "[5, 3]"),
        ([A, np.ones([1] * 7, np.float32)], {}, "limit of 6"),
    ],
)
def test_a_wrong_call_names_its_cause_and_leaves_the_model_usable(by_position, by_name, cause):
    model = load(DIFFERENCE)
    model(B, B)
    with pytest.raises(weft.Error, match=re.escape(cause)):
        model(*by_position, **by_name)
    assert_array_equal(model(A, B)["less"], A - B)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: weft.load(Path("größe.onnx")), "cannot read größe.onnx"),
        (lambda: weft.load(os.fsdecode(b"\xff.onnx")), "cannot read"),
        (lambda: weft.load(b"plain text"), "model"),
        (lambda: load("(float[2, 2] x) => (float y) { y = Det(x) }"), "Det"),
        (lambda: load(DIFFERENCE, backend="cpu,"), 'no backend named ""'),
        (lambda: load(DIFFERENCE, threads=0), "threads"),
    ],
)
def test_a_failure_to_load_names_its_cause(attempt, cause):
    with pytest.raises(weft.Error, match=cause):
        attempt()


def test_threads_share_a_model():
    model = load(DIFFERENCE, threads=2)

    def work(seed):
        a = np.random.default_rng(seed).random((1 + seed * 997 % 20000, 3), np.float32)
        return np.array_equal(model(a, a)["both"], a + a)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(400)))


def test_threads_take_turns_at_a_model_with_state(shared):
    folder = shared / "models" / "mnist_lstm_f32"
    model, digit = weft.load(folder / "model.tflite"), np.load(folder / "input_0.npy")
    in_turn = [only(model(digit)).tobytes() for _ in range(100)]
    assert in_turn[0] != in_turn[1]
    model.reset_state()
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: only(model(digit)).tobytes(), range(100))) == sorted(in_turn)


def test_a_call_releases_the_gil():
    """With no forced switches, the main thread can run again before the loop ends only if a call lets it."""
    model, x = load(DIFFERENCE), np.ones((100_000, 3), np.float32)
    calls, stop = [], threading.Event()

    def work():
        while len(calls) < 10_000 and not stop.is_set():
            calls.append(len(model(x, x)))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    worker = threading.Thread(target=work)
    worker.start()
    stop.set()
    worker.join()
    sys.setswitchinterval(interval)
    assert len(calls) < 10_000


def test_the_stubs_name_all_that_the_module_has():
    stubs = (ROOT / "bindings" / "python" / "weft" / "__init__.pyi").read_text()
    names = {name for scope in (weft, weft.Model, weft.Port) for name in vars(scope) if name[0] != "_"}
    assert set(re.findall(r"(?:def|class) ([^_]\w*)", stubs)) == names
    parameters = re.compile(r"(\w+): [^=,]*(?:= ([^,)]+))?")
    signature = weft.load.__doc__.splitlines()[0].replace("'", '"')
    assert parameters.findall(stubs.split("def load")[1].split("->")[0]) == parameters.findall(signature)

"""The ONNX importer beyond the node tests: free dimensions, control flow, files, and what it refuses."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx_replaying import Arrays, assert_agrees, replay
from onnx_samples import CASES, IMAGES, NO, YES, Case, ints, unary


def saved(case: Case, folder: Path) -> Path:
    onnx.save(case.model(), folder / "model.onnx")
    return folder / "model.onnx"


def run(case: Case, folder: Path) -> list[Arrays]:
    return replay(saved(case, folder), case.feeds(), folder)


def weft(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [os.environ["WEFT_COMMAND"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_onnx_runtime(name: str, tmp_path: Path) -> None:
    case = CASES[name]
    assert_agrees(saved(case, tmp_path), case.feeds(), tmp_path, case.bound)


def test_one_error_lists_all_that_is_unsupported(tmp_path: Path) -> None:
    case = Case(
        """(bool c, double[2] x) => (float[] y) {
          a = Det(x) b = Relu<slope=1>(a) d = local.Call(b)
          y = If(c) <then_branch = a () => (float[] p) { p = local.Mine(d) },
                     else_branch = b () => (float[] q) { q = Neg(d) }> }
        <domain: "local", opset_import: ["" : 18]> Call (a) => (b) { b = Unique(a) }""",
        [],
    )
    with pytest.raises(RuntimeError) as error:
        run(case, tmp_path)
    for part in (
        "Det (opset 17)",
        "Relu (opset 17) with the attribute 'slope'",
        "local.Mine (opset 1)",
        "Unique (opset 18)",
        "double",
    ):
        assert part in str(error.value)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (unary("y = Relu(x)", [(2,)], opset=6), r"Relu \(opset 6\)"),
        (unary("y = Relu(z)", [(2,)]), "'z' is read before"),
        (unary("y = Relu(x) y = Neg(x)", [(2,)]), "'y' is defined twice"),
        (unary("d = Cast<to=11>(x) y = Cast<to=1>(d)", [(2,)]), "double"),
        (unary("y = Gather(x, i)", [(2,)], i=ints(-3)), "an index is -1"),
        (unary("y = GatherElements<axis=1>(x, i)", [(2, 2)], i=np.array([[2], [0]])), "an index is 2"),
        (unary('y = Dropout(x, "", on)', [(2,)], on=YES), "training"),
        (unary("s = Squeeze(x) y = Relu(s)", [(1, 1), (2, 3)]), "read for the rank 0"),
        (
            Case("(float[?,3] x) => (float[] y) { y = Relu(x) }", [[(2, 4)]]),
            r"expected the model's \[any, 3\]",
        ),
        (
            Case(
                """(float[2] x) => (float[] y) { y = local.Again(x) }
              <domain: "local", opset_import: ["local" : 1]> Again (a) => (b) { b = local.Again(a) }""",
                [],
            ),
            "nested past the limit",
        ),
        (
            Case(
                """(float[2] x) => (float[] y) { y = Loop("", "", x)
              <body = g (int64 i, bool c, float[2] v) => (bool d, float[] w) {
                d = Identity(c) w = Identity(v) }> }""",
                [[(2,)]],
            ),
            "turns",
        ),
    ],
)
def test_a_refusal_names_its_cause(case: Case, message: str, tmp_path: Path) -> None:
    with pytest.raises(RuntimeError, match=message):
        run(case, tmp_path)


def test_a_branch_that_cannot_be_built_fails_only_when_it_is_taken(tmp_path: Path) -> None:
    text = """(bool c, float[2,3] x) => (float[] y) {
      y = If(c) <then_branch = a () => (float[] p) { p = MatMul(x, x) },
                 else_branch = b () => (float[] q) { q = Neg(x) }> }"""
    ones = np.ones((2, 3), np.float32)
    np.testing.assert_array_equal(run(Case(text, [[NO, ones]]), tmp_path)[0][0], -ones)
    with pytest.raises(RuntimeError, match=r"node 'p' \(MatMul\)"):
        run(Case(text, [[YES, ones]]), tmp_path)


def test_noise_is_new_in_each_run_and_the_same_in_each_execution(tmp_path: Path) -> None:
    nodes = """y = RandomNormalLike<mean=2.0, scale=3.0, seed=5.0>(x)
        u = RandomUniformLike<low=-1.0>(x) v = RandomUniformLike<low=-1.0>(x)"""
    case = unary(nodes, [(200, 100), (200, 100)], "y, u, v")
    (normal, uniform, other), second = run(case, tmp_path)
    assert (normal.mean(), normal.std()) == pytest.approx((2, 3), abs=0.1)
    assert (uniform.min(), uniform.mean(), uniform.max()) == pytest.approx((-1, 0, 1), abs=0.02)
    assert not np.array_equal(uniform, other)
    assert not np.array_equal(normal, second[0])
    np.testing.assert_array_equal(run(case, tmp_path)[1][0], second[0])


def test_typed_fields_and_initializers_among_the_inputs(tmp_path: Path) -> None:
    text = """(float[2] x, float[2] f) => (float[] y, float16[] h, int8[] b, int64[] w, bool[] t)
      <float[2] f = {1.5, -2.0}, float16[1] h0 = {15360}, int8[2] b0 = {-3, 4},
       int64[1] w0 = {-9000000000}, bool[2] t0 = {1, 0}>
      { y = Add(x, f) h = Identity(h0) b = Identity(b0) w = Identity(w0) t = Not(t0) }"""
    outputs = replay(saved(Case(text, []), tmp_path), [{"x": np.ones(2, np.float32)}], tmp_path)[0]
    assert [output.tolist() for output in outputs] == [[2.5, -1], [1], [-3, 4], [-9000000000], [False, True]]


def with_external_data(folder: Path, **entries: str) -> tuple[Path, Case]:
    case = unary("y = Conv(x, w, b)", IMAGES, w=(6, 4, 3, 3), b=(6,))
    path = folder / "model" / "model.onnx"
    path.parent.mkdir()
    onnx.save(case.model(), path, save_as_external_data=True, location="weights", size_threshold=0)
    model = onnx.load(path, load_external_data=False)
    for entry in model.graph.initializer[0].external_data:
        entry.value = entries.get(entry.key, entry.value)
    path.write_bytes(model.SerializeToString())
    return path, case


def test_external_data(tmp_path: Path) -> None:
    path, case = with_external_data(tmp_path)
    assert_agrees(path, case.feeds(), tmp_path)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "../outside"}, "outside the model's folder"),
        ({"location": "ABSOLUTE"}, "outside the model's folder"),
        ({"location": "link"}, "outside the model's folder"),
        ({"location": "missing"}, "cannot read"),
        ({"offset": "18446744073709551615"}, "past the end"),
        ({"offset": "-1"}, "has the offset"),
        ({"length": "4"}, "has 4 bytes"),
    ],
)
def test_bad_external_data(entries: dict[str, str], message: str, tmp_path: Path) -> None:
    outside = tmp_path / "outside"
    outside.write_bytes(bytes(4096))
    path, case = with_external_data(
        tmp_path, **{key: value.replace("ABSOLUTE", str(outside)) for key, value in entries.items()}
    )
    (path.parent / "link").symlink_to(outside)
    with pytest.raises(RuntimeError, match=message):
        replay(path, case.feeds(), tmp_path)


def test_damaged_files_run_or_are_refused(tmp_path: Path) -> None:
    random = np.random.default_rng(2)
    folders = []
    for name, case in CASES.items():
        sound, feed = np.frombuffer(case.model().SerializeToString(), np.uint8), case.feeds()[0]
        for attempt in range(10):
            damaged = sound[: random.integers(len(sound))] if attempt == 0 else sound.copy()
            if attempt > 0:
                damaged[random.integers(len(sound))] = random.integers(16 if attempt % 2 else 256)
            folders.append(tmp_path / f"{name}_{attempt}")
            folders[-1].mkdir()
            (folders[-1] / "model").write_bytes(damaged.tobytes())
            for position, values in enumerate(feed.values()):
                np.save(folders[-1] / f"input_{position}.npy", values)
    subprocess.run([os.environ["WEFT_REPLAY"], "--each", "cpu", *folders], check=True)
    reasons = [path.read_text(errors="replace") for path in tmp_path.glob("*/refusal.txt")]
    assert len(CASES) <= len(reasons) < len(folders)
    assert any("cut short" in reason for reason in reasons)


def test_the_command_takes_onnx_files(tmp_path: Path) -> None:
    model = saved(CASES["conv_groups"], tmp_path)
    assert "free along [0, 1, 2, 3]" in weft("inspect", model).stdout
    assert "float32[2, 6, 4, 5]" in weft("run", model, "--shape", "x=2x4x8x10").stdout
    assert '"median_ms"' in weft("bench", model, "--shape", "x=1x4x8x8", "--runs", 2, "--json").stdout
    np.save(tmp_path / "x.npy", np.zeros((1, 4, 3, 3), np.float32))
    assert "float32[1, 6, 2, 2]" in weft("run", model, "--input", tmp_path / "x.npy").stdout

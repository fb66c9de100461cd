"""The `weft` command, end to end. WEFT_COMMAND names the program."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageOps
from running import CAT, LABELS, MODELS, error, model, private_folders, shown_on_a_terminal, weft  # noqa: F401

COMMANDS = ["run", "bench", "inspect", "devices", "tune", "check", "summary", "demo"]
TRACE = """\
 app-7 (7) [000] ...1 1.000000: tracing_mark_write: B|7|[NN_LA_PO]start
 app-7 (7) [000] ...1 1.001000: tracing_mark_write: B|7|[NN_LD_PC]build
 app-7 (7) [000] ...1 1.009000: tracing_mark_write: E|7
"""


def output_of(name: str, *arguments: str | Path) -> np.ndarray:
    weft("run", model(name), "--output-dir", "out/größe 1", *arguments)
    return np.asarray(np.load("out/größe 1/output_0.npy"))


def summary_row(page: str, title: str) -> list[float]:
    line = next(line for line in page.splitlines() if line.startswith(title))
    return [0 if cell in ("-", "n/a") else float(cell) for cell in line.replace("*", " ").split()[1:]]


@pytest.mark.parametrize("command", [[], *[[name] for name in COMMANDS]])
def test_help_has_an_example(command: list[str]) -> None:
    assert re.search(r"Examples?:\s+weft ", weft(*command, "--help").stdout)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "Usage"),
        ("fly", "fly"),
        ("run", "MODEL"),
        ("run m --fast", "--fast"),
        ("run m --backend cpu,cuda", "cuda"),
        ("run m --threads 0", "--threads"),
        ("run m --spin-time -1", "--spin-time"),
        ("bench m --runs -1", "--runs"),
        ("run m --input-range 0", "two numbers"),
        ("tune m --level perfect", "perfect"),
        ("rnu m", "did you mean run?"),
        ("benchmark m", "did you mean bench?"),
        ("m.tflite", "did you mean weft run m.tflite?"),
        ("--verison", "did you mean --version?"),
        ("run --hlep", "did you mean --help?"),
        ("run --inptu cat.jpg m", "did you mean --input?"),
        ("run m -profile", "did you mean --profile?"),
        ("run m --output=out", "did you mean --output-dir?"),
        ("run m --zebra", "has no option --zebra\n"),
        ("run m --dot", "belongs after weft inspect"),
        ("run m cat.jpg", "write --input cat.jpg"),
        ("inspect m cat.jpg", "did not expect cat.jpg\n"),
        ("run m --draw out.jpg", "ends in .png"),
        ("run m --min-score 50", "--min-score"),
        ("inspect m --registry --backend opencl", "excludes"),
    ],
)
def test_bad_usage_exits_with_2(line: str, cause: str) -> None:
    assert cause in error(*line.split(), status=2)


def test_bad_input_exits_with_1_and_names_the_cause() -> None:
    assert "absent.tflite" in error("run", "absent.tflite")
    Path("notes.txt").write_text("not a model, and not an input\n")
    assert "notes.txt" in error("inspect", "notes.txt")
    resnet = model("mlperf_resnet8_f32")
    np.save("small.npy", np.zeros((1, 8, 8, 3), np.float32))
    np.save("bytes.npy", np.zeros((1, 32, 32, 3), np.uint8))
    Path("cut.jpg").write_bytes(CAT.read_bytes()[:100])
    assert "[1, 8, 8, 3], expected [1, 32, 32, 3]" in error("run", resnet, "--input", "small.npy")
    assert "uint8, expected float32" in error("run", resnet, "--input", "bytes.npy")
    assert "1 input" in error("run", resnet, "--input", CAT, "--input", CAT)
    assert "JPEG or PNG" in error("run", resnet, "--input", "notes.txt")
    assert "cannot decode" in error("run", resnet, "--input", "cut.jpg")
    assert "not one picture" in error("run", model("mlperf_anomaly_int8"), "--input", CAT)
    assert "1001 labels" in error("run", resnet, "--labels", LABELS)
    assert "notes.txt" in error("run", resnet, "--output-dir", "notes.txt")
    assert "no such device" in error("run", resnet, "--backend", "opencl", "--device", "no such device")


def test_without_an_opencl_device(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    assert "no device" in weft("devices").stdout
    resnet = model("mlperf_resnet8_f32")
    assert "no device" in error("run", resnet, "--backend", "opencl")
    assert "no device" in weft("run", resnet, "--backend", "opencl,cpu").stderr


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_names_the_cat(backend: str) -> None:
    result = weft("run", model("mobilenet_v2_int8"), "--input", CAT, "--labels", LABELS, "--backend", backend)
    heading, *classes = result.stdout.splitlines()
    assert heading.split() == ["Score", "Class", "Label"]
    assert len(classes) == 5
    assert "cat" in classes[0]
    assert result.stderr == ""


def test_runs_keep_state_and_outputs_keep_their_type() -> None:
    name = "mnist_lstm_f32"
    for runs, golden in (("1", "expected_0.npy"), ("2", "second_run_0.npy")):
        found = output_of(name, "--input", model(name, "input_0.npy"), "--runs", runs)
        np.testing.assert_allclose(found, np.load(model(name, golden)), atol=1e-4)
    assert output_of("mlperf_kws_int8").dtype == np.int8


def test_ordinary_npy_files_give_the_same_output() -> None:
    name = "mlperf_resnet8_f32"
    clean = np.load(model(name, "input_0.npy"))
    expected = output_of(name, "--input", model(name, "input_0.npy"))
    with Path("other.npy").open("wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(clean[0].astype(">f8")), version=(3, 0))
    np.testing.assert_array_equal(output_of(name, "--input", "other.npy"), expected)


def test_an_image_is_cropped_resized_and_scaled() -> None:
    name = "face_landmark_fp16"
    model(name)
    photo = Image.open(MODELS / "photos" / "astronaut.jpg").crop((100, 20, 400, 260))
    photo.save("face.png")
    pixels = np.asarray(photo.crop((30, 0, 270, 240)).resize((192, 192), Image.Resampling.BILINEAR))
    np.save("face.npy", pixels / 255)
    found = output_of(name, "--input", "face.png", "--input-range", "0,1")
    np.testing.assert_allclose(found, output_of(name, "--input", "face.npy"), atol=0.2)


def save_turned(image: Image.Image, orientation: int) -> None:
    exif = Image.Exif()
    exif[0x112] = orientation
    image.save("saved.jpg", exif=exif, quality=100, subsampling=0)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_upright(orientation: int) -> None:
    name = "blazeface_fp16"
    model(name)
    save_turned(Image.open(CAT).resize((160, 128)), orientation)
    upright = ImageOps.exif_transpose(Image.open("saved.jpg"))
    assert upright is not None
    upright.save("upright.png")
    expected = output_of(name, "--input", "upright.png")
    difference = output_of(name, "--input", "saved.jpg") - expected
    assert np.abs(difference).mean() < 0.005 * np.abs(expected).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_png_is_turned_upright(orientation: int) -> None:
    name = "mlperf_resnet8_f32"
    model(name)
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.open(CAT).resize((40, 32)).save("saved.png", exif=exif)
    upright = ImageOps.exif_transpose(Image.open("saved.png"))
    assert upright is not None
    upright.save("upright.png")
    found, expected = (
        output_of(name, "--input", file, "--input-range", "0,255") for file in ("saved.png", "upright.png")
    )
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda grey: grey,
        lambda grey: grey.convert("RGBA"),
        lambda grey: Image.fromarray(np.uint16(grey) * 257),
    ],
)
def test_grey_rgba_and_16_bit_images(convert: Callable[[Image.Image], Image.Image]) -> None:
    name = "mlperf_vww_int8"
    model(name)
    grey = Image.open(CAT).convert("L").resize((96, 96))
    convert(grey).save("image ü.png")
    np.save("pixels.npy", (np.asarray(grey.convert("RGB"), np.int16) - 128).astype(np.int8))
    np.testing.assert_array_equal(
        output_of(name, "--input", "image ü.png"), output_of(name, "--input", "pixels.npy")
    )


def test_label_files_as_people_save_them() -> None:
    names = [f"größe {index}" for index in range(2)]
    pages = set()
    for text in ("\n".join(names) + "\n", "\ufeff" + "\r\n".join(names), "\n" + " \n\n".join(names) + "\n\n"):
        Path("labels.txt").write_bytes(text.encode())
        pages.add(weft("run", model("mlperf_vww_int8"), "--labels", "labels.txt").stdout)
    assert len(pages) == 1
    assert "  0  größe 0\n" in pages.pop()


@pytest.mark.parametrize(("backend", "trace"), [("cpu", "run.txt"), ("opencl", "run.json")])
def test_the_summary_of_a_trace_is_the_profile(backend: str, trace: str) -> None:
    page = weft(
        "run", model("mlperf_resnet8_f32"), "--backend", backend, "--profile", "--trace", trace
    ).stdout
    summary = weft("summary", trace)
    assert summary.stdout in page
    assert summary.stderr == ""
    assert re.search(rf"Conv2d .* {backend} .* GFLOP/s", page)
    if backend == "opencl":
        assert summary_row(page, "Driver")[2] > 0
        assert "\nCPU " not in page
        events = json.loads(Path(trace).read_text())["traceEvents"]
        assert {event["args"]["name"] for event in events if event["name"] == "process_name"} == {
            "Host",
            "Device",
        }
    else:
        assert summary_row(page, "CPU")[4] > 0


def test_a_profile_opens_with_steps_operators_and_the_slowest_layers() -> None:
    page = weft("run", model("mobilenet_v2_int8"), "--profile", "--runs", "2").stdout
    steps, operators, slowest, rest = page[page.index("Step ") :].split("\n\n", 3)
    assert re.findall(r"^(Load|Compile|First run|Run 2) +\d", steps, re.MULTILINE) == [
        "Load",
        "Compile",
        "First run",
        "Run 2",
    ]
    assert rest.index("Application") < rest.index("Kernel")
    rows = re.findall(r"^ *(\d+)  (\w+) .* (\d+\.\d{3}) +[\d.]+%", rest, re.MULTILINE)
    totals = [line.split() for line in operators.splitlines()[1:]]
    assert {op: int(count) for op, _, count, _, _ in totals} == Counter(op for _, op, _ in rows)
    for op, _, _, ms, _ in totals:
        assert float(ms) == pytest.approx(
            sum(float(row[2]) for row in rows if row[1] == op), abs=len(rows) / 2000
        )
    listed = [line.split()[:3] for line in slowest.splitlines()[1:]]
    assert all((number, op, ms) in rows for op, number, ms in listed)
    assert [ms for _, _, ms in listed] == sorted((ms for _, _, ms in rows), key=float, reverse=True)[:10]


def test_summary_options_warnings_and_errors() -> None:
    Path("cut.txt").write_text(TRACE)
    result = weft("summary", "cut.txt")
    assert summary_row(result.stdout, "Application")[-1] == 1
    assert "1 span(s) were left open" in result.stderr
    assert summary_row(weft("summary", "cut.txt", "--total-times").stdout, "Application")[-1] == 9
    assert "Percentage" in weft("summary", "cut.txt", "--per-execution").stdout
    Path("two.txt").write_text(TRACE + TRACE.replace(" 1.0", " 2.0"))
    assert [
        table["times"]["PC"]["LD"] for table in json.loads(weft("summary", "two.txt", "--json").stdout)
    ] == [8, 8]
    Path("empty.txt").write_text("# tracer: nop\n")
    assert "empty.txt: the trace has no markers" in error("summary", "empty.txt")
    assert "cannot read" in error("summary", ".")


def test_auto_takes_the_threads_that_can_run() -> None:
    arguments = ("--runs", "1", "--threads", "auto", "--spin-time", "0", "--keep-denormals", "--json")
    threads = json.loads(weft("bench", model("mlperf_anomaly_int8"), *arguments).stdout)["threads"]
    assert 1 <= threads <= len(os.sched_getaffinity(0))
    assert f" {threads} available" in weft("devices").stdout


def test_bench_prints_one_json_object() -> None:
    result = json.loads(
        weft("bench", model("mlperf_kws_int8"), "--runs", "3", "--threads", "2", "--json").stdout
    )
    assert 0 < result["min_ms"] <= result["median_ms"]
    assert result["first_result_ms"] > 0
    assert result["peak_arena_bytes"] > 0
    assert (result["backend"], result["threads"], result["layers_on_fallback"], result["runs"]) == (
        "cpu",
        2,
        0,
        3,
    )
    assert result["device"]
    assert result["isa"] in weft("devices").stdout


def test_inspect() -> None:
    page = weft("inspect", model("mlperf_resnet8_f32")).stdout
    assert "float32[1, 32, 32, 3]" in page
    assert "12.50 million" in page
    assert len(re.findall(r"Conv2d .* cpu ", page)) == 9
    dot = weft("inspect", model("mlperf_resnet8_f32"), "--dot").stdout
    assert dot.startswith("digraph")
    if shutil.which("dot"):
        subprocess.run(["dot", "-Tsvg"], input=dot, text=True, capture_output=True, check=True)


def test_tune_stores_results_that_later_runs_read() -> None:
    arguments = (model("mlperf_anomaly_int8"), "--backend", "opencl", "--cache-dir", "kept")
    shown = shown_on_a_terminal("tune", *arguments, "--level", "rapid")
    assert re.search(r"Tuning layer 1 of 10, kernel 1/\d: \S", shown)
    assert "tuning.json" in weft("tune", *arguments, "--level", "rapid").stdout
    assert '"variant"' in Path("kept/tuning.json").read_text()
    assert weft("run", *arguments).stderr == ""
    Path("kept/tuning.json").write_text("{")
    assert "tuning.json" in weft("run", *arguments).stderr


def test_progress_shows_on_a_terminal_only() -> None:
    arguments = ["bench", str(model("mlperf_kws_int8")), "--runs", "3"]
    assert weft(*arguments).stderr == ""
    assert "Timing" in shown_on_a_terminal(*arguments)


def test_a_first_opencl_run_says_what_it_compiles() -> None:
    arguments = ("run", model("mlperf_anomaly_int8"), "--backend", "opencl", "--cache-dir", "kept")
    first = shown_on_a_terminal(*arguments)
    assert first.count("This happens once: they are kept in kept") == 1
    assert re.search(r"\] Compiling layer 10 of 10: Identity", first)
    assert re.search(r"\] Launching layer 1 of 10: \S*Relu", first)
    assert "layer" not in shown_on_a_terminal(*arguments)


def test_opencl_merges_layers_on_a_terminal_too() -> None:
    graph = """<ir_version: 8, opset_import: ["" : 17]> g (float[1, 2] x) => (float[1, 2] y)
        <float[2, 2] w = {1, 2, 3, 4}> { product = MatMul(x, w) y = Abs(product) }"""
    onnx.save(onnx.parser.parse_model(graph), "model.onnx")
    arguments = ("run", "model.onnx", "--backend", "opencl", "--profile")
    assert "in its neighbour" in weft(*arguments).stdout
    assert "in its neighbour" in shown_on_a_terminal(*arguments, with_output=True)


def test_demo_checks_the_built_in_network() -> None:
    page = weft("demo", "--backend", "cpu", "--threads", "2").stdout
    assert "seeded weights" in page
    assert re.search(r"^cpu .* ok", page, re.MULTILINE)


def test_check_runs_each_family_on_each_instruction_set() -> None:
    report = weft("check", "--backend", "cpu").stdout
    assert len(re.findall(r"^3x3 convolution int8 .* ok$", report, re.MULTILINE)) == report.count("cpu: ") > 1
    assert "unsupported" not in report
    assert "agree with the reference" in report


def test_check_lists_a_models_layers() -> None:
    report = weft("check", model("mnist_lstm_int8"), "--backend", "cpu").stdout
    assert re.search(r"Lstm int8.* ok", report)
    assert re.search(r"MapChain .* ok", weft("check", model("nnse_lstm_int16"), "--backend", "cpu").stdout)
    assert "need a model" in error("check", "--input", CAT)

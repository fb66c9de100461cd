"""The code in the README, the manual and the design compiles, the lessons run, and no link is dead."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import onnx
import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DESIGN = ROOT.parent / "shared" / "design.md"
INCLUDES = re.compile(r"^(?:// )?#include .*$", re.MULTILINE)

# What a fragment may use without declaring it.
CONTEXT = """
#include <weft/cpu.hpp>
#include <weft/graph/recurrent.hpp>
#include <weft/opencl.hpp>
extern weft::Cpu cpu;
extern weft::Graph graph;
extern weft::Execution execution;
extern weft::Value features;
extern weft::LstmWeights lstm_weights;
extern weft::Tensor<float> x, w, b, image, weights, bias, weight_ih, weight_hh, bias_ih, bias_hh;
extern weft::Tensor<float> wf, rf, bf, wc, rc, bc, wo, ro, bo, vf, vo;
extern int batch;
"""

# These pages' blocks are whole programs, which run beside small models that have the ports of theirs.
LESSONS = [
    ROOT / "README.md",
    *(ROOT / f"docs/{name}.md" for name in ("walkthrough", "integration", "python", "c")),
]
STAND_INS = {
    "model.onnx": """(float[N, 3, 224, 224] image) => (float[N, 3] logits) {
        logits = ReduceMean<axes = [2, 3], keepdims = 0>(image) }""",
    "minilm.onnx": """(int64[N, T] input_ids, int64[N, T] attention_mask, int64[N, T] token_type_ids)
        => (float[N, T, 384] last_hidden_state) <int64[1] last = {2}, int64[3] width = {1, 1, 384}> {
        masked = Mul(input_ids, attention_mask) sum = Add(masked, token_type_ids) real = Cast<to = 1>(sum)
        column = Unsqueeze(real, last) last_hidden_state = Expand(column, width) }""",
}


def blocks(page: Path, language: str = "cpp") -> list[tuple[int, str]]:
    text = page.read_text(encoding="utf-8")
    found = re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [(text.count("\n", 0, block.start()) + 2, block[1]) for block in found]


def compile_text(source: str, *options: str | Path) -> None:
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-I", ROOT / "include", "-xc++", "-", "-xnone"]
    result = subprocess.run([*command, *options], input=source, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def join_blocks(pages: Iterable[Path], context: str = "") -> str:
    """One unit, since the headers take far longer than the code. A block is a program or a body."""
    headers = {"<weft/graph.hpp>"}
    bodies: list[str] = []
    for page in pages:
        for line, code in blocks(page):
            headers.update(re.findall(r"<[\w/.]+>", " ".join(INCLUDES.findall(code))))
            opening = "namespace block_{}" if "int main(" in code else "void block_{}()"
            body = INCLUDES.sub("", code).replace("int main(", "void run(")
            bodies.append(f'{opening.format(len(bodies))} {{\n#line {line} "{page}"\n{body}}}\n')
    assert len(bodies) > 3
    return "".join(f"#include {header}\n" for header in sorted(headers)) + context + "".join(bodies)


def lessons_in(language: str) -> list[str]:
    return [code for page in LESSONS for _, code in blocks(page, language)]


def assert_prints_what_it_says(code: str, command: list[str | Path], folder: Path) -> None:
    printed = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    promised = re.findall(r"(?://|#) prints (.*)", code)
    assert [line for line in printed if line in promised] == promised


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    for name, graph in STAND_INS.items():
        onnx.save(
            onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> g {graph}'), tmp_path / name
        )
    return tmp_path


def test_all_code_compiles() -> None:
    pages = [page for page in [*PAGES, DESIGN] if page.exists() and page not in LESSONS]
    compile_text(join_blocks(pages, CONTEXT), "-fsyntax-only", "-DWEFT_COMPILED")


def test_the_lessons_in_cpp_run(folder: Path) -> None:
    lessons = lessons_in("cpp")
    calls = "".join(f"block_{number}::run();" for number in range(len(lessons)))
    source = f"{join_blocks(LESSONS)}int main() {{ {calls} }}"
    compile_text(
        source, "-DWEFT_COMPILED", "-fopenmp", os.environ["WEFT_LIBRARY"], "-lzip", "-o", folder / "program"
    )
    assert_prints_what_it_says("".join(lessons), [folder / "program"], folder)


def test_the_lessons_in_python_run(folder: Path) -> None:
    pytest.importorskip("weft")
    code = "".join(lessons_in("python"))
    assert_prints_what_it_says(code, [sys.executable, "-c", code], folder)


def test_the_lesson_in_c_compiles() -> None:
    command = [
        os.environ.get("CC", "cc"),
        "-std=c99",
        "-Wall",
        "-Werror",
        "-fsyntax-only",
        "-I",
        ROOT / "include",
    ]
    (code,) = lessons_in("c")
    subprocess.run([*command, "-xc", "-"], input=code, text=True, check=True)


def test_the_readme_operator_needs_only_the_headers(tmp_path: Path) -> None:
    _, program = blocks(ROOT / "README.md")[-1]
    compile_text(program, "-o", tmp_path / "program")
    assert_prints_what_it_says(program, [tmp_path / "program"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page: Path) -> None:
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

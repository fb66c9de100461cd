"""The C++ in the README, the manual and the design compiles, and their links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DESIGN = ROOT.parent / "shared" / "design.md"
INCLUDES = re.compile(r"^(?:// )?#include .*$", re.MULTILINE)

# What a fragment may use without declaring it.
CONTEXT = """
extern weft::Cpu cpu;
extern weft::Graph graph;
extern weft::Execution execution;
extern weft::Value features;
extern weft::LstmWeights lstm_weights;
extern weft::Tensor<float> x, w, b, image, weights, bias, weight_ih, weight_hh, bias_ih, bias_hh;
extern weft::Tensor<float> wf, rf, bf, wc, rc, bc, wo, ro, bo, vf, vo;
extern int batch;
"""


def blocks(page: Path) -> list[tuple[int, str]]:
    text = page.read_text(encoding="utf-8")
    found = re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [(text.count("\n", 0, block.start()) + 2, block[1]) for block in found]


def compile_text(source: str, *options: str | Path) -> None:
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-I", ROOT / "include", *options, "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_all_code_compiles() -> None:
    """As one unit, since the headers take far longer than the code. A block is a program or a body."""
    headers = {"<weft/graph.hpp>", "<weft/graph/recurrent.hpp>", "<weft/cpu.hpp>", "<weft/opencl.hpp>"}
    bodies: list[str] = []
    for page in filter(Path.exists, [*PAGES, DESIGN]):
        for line, code in blocks(page):
            headers.update(re.findall(r"<[\w/.]+>", " ".join(INCLUDES.findall(code))))
            opening = "namespace block_{}" if "int main(" in code else "void block_{}()"
            bodies.append(
                f'{opening.format(len(bodies))} {{\n#line {line} "{page}"\n{INCLUDES.sub("", code)}}}\n'
            )
    assert len(bodies) > 10
    includes = "".join(f"#include {header}\n" for header in sorted(headers))
    compile_text(includes + CONTEXT + "".join(bodies), "-fsyntax-only", "-DWEFT_COMPILED")


def test_the_readme_program_prints_what_it_says(tmp_path: Path) -> None:
    _, program = blocks(ROOT / "README.md")[0]
    compile_text(program, "-o", tmp_path / "program")
    printed = subprocess.run([tmp_path / "program"], capture_output=True, text=True, check=True).stdout
    assert f"// prints {printed}" in program


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page: Path) -> None:
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

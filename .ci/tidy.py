"""Runs clang-tidy on the given C++ files, joined into three translation units.

Nearly all of clang-tidy's time goes into the kernels and the system headers, which every file includes, so
linting the files one by one would take an hour. To keep their private names apart, each benchmark and
example is copied, line for line, into a namespace of its own.
"""

import argparse
import re
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind

FLAGS = [
    "-std=c++20",
    "-w",
    *(f"-I{Path(folder).resolve()}" for folder in (".", "include", "src", "tests", "bench", "examples")),
    *(f"-isystem/usr/include/{folder}" for folder in ("eigen3", "stb")),
    *(f"-isystem{folder}" for folder in (nanobind.include_dir(), sysconfig.get_path("include"))),
    "-DWEFT_BINDINGS_OPENCL=1",
    "-DWEFT_TEST_OPENCL=1",
    "-DWEFT_GENERIC_TARGET",
    '-DWEFT_SHARED_DIR=""',
    '-DWEFT_VERSION=""',
]

INCLUDE = re.compile(r'^#include [<"].*\n', re.MULTILINE)
NAMED_NAMESPACE = re.compile(r"^namespace (\w[\w: ]*) \{", re.MULTILINE)
# What only works at global scope, or ahead of the first include.
NEEDS_OWN_UNIT = re.compile(r'^(#define|extern "C"|void\* operator new|template <>)', re.MULTILINE)


def is_program(source: Path) -> bool:
    """Whether no other file needs what this one defines."""
    named_so = source.stem.endswith(("_bench", "_runner")) or source.stem.startswith("compare_")
    return named_so or source.parent.name in ("examples", "package", "platforms")


def isolate(source: Path, work_dir: Path) -> str:
    """Copies a program into its own namespace. Returns its includes, which stay outside, then the copy's."""
    text = source.read_text(encoding="utf-8")
    namespace = re.sub(r"\W", "_", str(source))
    includes = "".join(INCLUDE.findall(text))
    text, renamed = NAMED_NAMESPACE.subn(rf"namespace \1::{namespace} {{", INCLUDE.sub("\n", text))
    copy = work_dir / source
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(text if renamed else f"namespace {namespace} {{ {text} }}\n", encoding="utf-8")
    return f'{includes}#include "{copy}"\n'


def join(name: str, sources: list[Path], work_dir: Path) -> Path:
    unit = work_dir / f"{name}.cpp"
    parts = [isolate(s, work_dir) if is_program(s) else f'#include "{s.resolve()}"\n' for s in sources]
    unit.write_text("// NOLINTBEGIN\n" + "".join(parts) + "// NOLINTEND\n", encoding="utf-8")
    return unit


def lint(unit: Path) -> subprocess.CompletedProcess[str]:
    mode = ["-DWEFT_TARGET=generic"] if unit.stem == "library" else ["-DWEFT_COMPILED"]
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(unit), "--", *FLAGS, *mode]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+", help="relative to the project's root")
    args = parser.parse_args()
    work_dir = args.work_dir.resolve()
    work_dir.mkdir(parents=True, exist_ok=True)

    sources = [file for file in args.files if file.suffix == ".cpp" and file.parts[0] != "src"]
    alone = [file for file in sources if NEEDS_OWN_UNIT.search(file.read_text(encoding="utf-8"))]
    # Public headers come first, as in a user's program, since they include their own bodies last.
    joined = sorted(
        set(args.files) - set(alone), key=lambda file: (file.suffix == ".cpp", "detail" in file.parts, file)
    )
    # The library's headers are read with every body. Tests see declarations, as they do when they are built.
    library = [file for file in joined if file.parts[0] in ("include", "src")]
    tests = [file for file in joined if file.parts[0] == "tests"]
    others = [file for file in joined if file not in library and file not in tests]
    units = [
        join("library", library, work_dir),
        join("tests", tests, work_dir),
        join("others", others, work_dir),
        *alone,
    ]

    with ThreadPoolExecutor(args.jobs) as pool:
        failures = [result for result in pool.map(lint, units) if result.returncode != 0]
    for failure in failures:
        print(failure.stdout.replace(f"{work_dir}/", ""))
    print(f"clang-tidy read {len(args.files)} files as {len(units)} units, of which {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

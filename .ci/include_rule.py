"""Checks that includes point one way, and that each entry header needs only its own dependencies."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE_DIR = Path(__file__).resolve().parent.parent / "include"

BELOW_BACKENDS = {"core", "profile", "ops"}
MAY_INCLUDE = {
    "core": set(),
    "profile": {"core"},
    "ops": {"core", "profile"},
    "cpu": BELOW_BACKENDS,
    "opencl": BELOW_BACKENDS,
    "graph": BELOW_BACKENDS,
    "graph/backends": BELOW_BACKENDS | {"graph", "cpu", "opencl"},
    "io": BELOW_BACKENDS | {"graph"},
    "import": BELOW_BACKENDS | {"graph", "io"},
    "tflite": BELOW_BACKENDS | {"graph", "io", "import"},
    "onnx": BELOW_BACKENDS | {"graph", "io", "import"},
    "model": BELOW_BACKENDS | {"graph", "io", "import", "tflite", "onnx"},
    "eigen": {"core"},
    "c_api": set(),
}

# The layers of those folders of `detail` that have no public folder of the same name.
PRIVATE_FOLDERS = {"operator": "ops", "families": "ops"}
# Within the graph, what rewrites it and what runs it know nothing of each other.
STRANGERS = [("weft/detail/graph/passes/", "weft/detail/graph/runtime/")]

HEAVY = ("Eigen/", "unsupported/Eigen/", "flatbuffers/", "nlohmann/", "protozero/")
STREAMS = ("iostream", "fstream", "sstream")
MUST_NOT_REACH = {
    "weft/cpu.hpp": (*HEAVY, *STREAMS, "CL/"),
    "weft/graph/backends/cpu.hpp": (*HEAVY, "CL/"),
    "weft/graph.hpp": (*HEAVY, "CL/", "xsimd/"),
    "weft/opencl.hpp": ("Eigen/", "flatbuffers/", "xsimd/"),
    "weft/tflite.hpp": ("Eigen/", "nlohmann/", "CL/", "xsimd/", "zip.h", "protozero/"),
    "weft/onnx.hpp": ("Eigen/", "nlohmann/", "CL/", "xsimd/", "zip.h", "flatbuffers/"),
}


def layer(header: str) -> str:
    """`weft/cpu.hpp`, `weft/cpu/abs.hpp` and `weft/detail/cpu/map/row.hpp` are all in the layer `cpu`."""
    path = header.removeprefix("weft/").removeprefix("detail/")
    # The reference backend needs nothing beyond the operators, and the graph computes constants on it.
    if path.startswith("graph/backends/") and not path.startswith("graph/backends/reference."):
        return "graph/backends"
    if path.endswith(("_model.ipp", "model_format.hpp", "/description.hpp")):
        return "model"
    if path.startswith(("import/tflite/", "import/onnx/")):
        return path.split("/")[1]
    folder = re.split("[/.]", path)[0]
    return PRIVATE_FOLDERS.get(folder, folder)


def read_includes() -> dict[str, list[str]]:
    """Maps each header to those that it includes, directly or through a macro that names one."""
    pattern = re.compile(r'^\s*#\s*(?:include\s*[<"]|define\s+\w+\s+"(?=weft/))([^>"]+)', re.MULTILINE)
    return {
        path.relative_to(INCLUDE_DIR).as_posix(): pattern.findall(path.read_text(encoding="utf-8"))
        for path in sorted(INCLUDE_DIR.rglob("*"))
        if path.is_file()
    }


def direction_faults(includes: dict[str, list[str]]) -> Iterator[str]:
    for header, targets in includes.items():
        allowed = MAY_INCLUDE[layer(header)] | {layer(header)}
        for target in targets:
            if target.startswith("weft/") and layer(target) not in allowed:
                yield f"{header} includes {target}, but {layer(header)} may not depend on {layer(target)}"


def stranger_faults(includes: dict[str, list[str]]) -> Iterator[str]:
    for first, second in STRANGERS:
        for header, targets in includes.items():
            for target in targets:
                pair = sorted([header, target])
                if pair[0].startswith(first) and pair[1].startswith(second):
                    yield f"{header} includes {target}, but {first} and {second} must stay apart"


def dependency_faults(includes: dict[str, list[str]]) -> Iterator[str]:
    for entry, forbidden in MUST_NOT_REACH.items():
        reached = [entry]
        for header in reached:
            for target in includes[header]:
                if target.startswith(forbidden):
                    yield f"{entry} must not need <{target}>, which {header} includes"
                elif target in includes and target not in reached:
                    reached.append(target)


def main() -> int:
    includes = read_includes()
    faults = [*direction_faults(includes), *stranger_faults(includes), *dependency_faults(includes)]
    print("\n".join(faults) or f"{len(includes)} headers keep the include rule")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

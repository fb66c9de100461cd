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
    "tflite": BELOW_BACKENDS | {"graph", "io"},
    "eigen": {"core"},
}

HEAVY = ("Eigen/", "unsupported/Eigen/", "flatbuffers/", "nlohmann/")
STREAMS = ("iostream", "fstream", "sstream")
MUST_NOT_REACH = {
    "weft/cpu.hpp": (*HEAVY, *STREAMS, "CL/"),
    "weft/graph/backends/cpu.hpp": (*HEAVY, "CL/"),
    "weft/graph.hpp": (*HEAVY, "CL/", "xsimd/"),
    "weft/opencl.hpp": ("Eigen/", "flatbuffers/", "xsimd/"),
    "weft/tflite.hpp": ("Eigen/", "nlohmann/", "CL/", "xsimd/"),
}


def layer(header: str) -> str:
    """`weft/cpu/abs.hpp` and `weft/cpu.hpp` are both in the layer `cpu`."""
    return "graph/backends" if header.startswith("weft/graph/backends/") else re.split("[/.]", header)[1]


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
    faults = [*direction_faults(includes), *dependency_faults(includes)]
    print("\n".join(faults) or f"{len(includes)} headers keep the include rule")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

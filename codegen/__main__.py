"""Writes the OpenCL kernels' headers from the templates in kernels_cl/, and the reference of operators."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from codegen import families, reference
from codegen.family import OUTPUT_DIR, ROOT, Family


def all_families() -> list[Family]:
    modules = pkgutil.iter_modules(families.__path__, prefix=f"{families.__name__}.")
    return [importlib.import_module(module.name).FAMILY for module in modules]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m codegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is stale")
    check = parser.parse_args().check

    wanted = {OUTPUT_DIR / f"{family.name}.hpp": family.header() for family in all_families()}
    wanted[reference.PAGE] = reference.page()
    present = filter(Path.exists, [*OUTPUT_DIR.glob("*.hpp"), reference.PAGE])
    found = {path: path.read_text(encoding="utf-8") for path in present}
    stale = sorted(path for path in wanted.keys() | found.keys() if wanted.get(path) != found.get(path))
    for path in stale:
        name = path.relative_to(ROOT)
        if check:
            print(f"{name} is stale: run `python -m codegen`", file=sys.stderr)
        elif path in wanted:
            path.write_text(wanted[path], encoding="utf-8", newline="\n")
            print(f"wrote {name}")
        else:
            path.unlink()
            print(f"removed {name}")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())

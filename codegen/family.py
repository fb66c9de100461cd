"""A kernel family, and the header that is generated for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

ROOT = Path(__file__).resolve().parent.parent
TEMPLATE_DIR = ROOT / "kernels_cl"
OUTPUT_DIR = ROOT / "include" / "weft" / "opencl" / "generated"

HEADER = """\
// Generated from kernels_cl/{name}.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/opencl/kernel_source.hpp"

namespace weft::inline v1::detail::generated {{

inline constexpr KernelSource {name}{{"{name}", R"OPENCL(
{source}
)OPENCL"}};

}}  // namespace weft::inline v1::detail::generated
"""


@dataclass(frozen=True)
class Family:
    """The template `kernels_cl/NAME.cl.j2`, and the variables that it is rendered with."""

    name: str
    variables: Mapping[str, object] = field(default_factory=dict)

    def source(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(TEMPLATE_DIR),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(f"{self.name}.cl.j2").render(self.variables).strip()

    def header(self) -> str:
        return HEADER.format(name=self.name, source=self.source())

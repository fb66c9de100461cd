"""A kernel family, and the header that is generated for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

ROOT = Path(__file__).resolve().parent.parent
TEMPLATE_DIR = ROOT / "kernels_cl"
OUTPUT_DIR = ROOT / "include" / "weft" / "detail" / "opencl" / "generated"

HEADER = """\
// Generated from kernels_cl/{name}.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {{

inline constexpr KernelSource {name}{{"{name}", R"OPENCL(
{source}
)OPENCL"}};
{lists}
}}  // namespace weft::inline v1::detail::generated
"""


@dataclass(frozen=True)
class Family:
    """The template `kernels_cl/NAME.cl.j2`, and the variables that it is rendered with."""

    name: str
    variables: Mapping[str, object] = field(default_factory=dict)
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Names that the host looks up. Each list becomes the array `generated::NAME_KEY`."""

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
        lists = "".join(
            f"\ninline constexpr std::string_view {self.name}_{key}[]{{\n"
            + "".join(f'    "{name}",\n' for name in names)
            + "};\n"
            for key, names in self.lists.items()
        )
        return HEADER.format(name=self.name, source=self.source(), lists=lists)

"""The manual's page of each operator's parameters and weights, cut from the headers in include/weft/ops.

clang-format starts each declaration of a namespace in the first column and indents all that is inside it, so
a few patterns can stand in for a parser. An operator is any `Name` for which there is a `NameParams`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from codegen.family import ROOT

PAGE = ROOT / "docs" / "reference.md"
HEADER_DIR = ROOT / "include" / "weft" / "ops"

INTRODUCTION = """\
<!-- Generated from include/weft/ops by `python -m codegen`. Do not edit. -->
# Reference of operators

Each operator's shapes, weight layout and parameters, with their defaults. All names are in `weft`.
Unless an entry shows otherwise, you make an operator as `Op<T> op(context, params, weights...)` and call it
as `op(inputs..., output)`. [Operators](operators.md) has the rules that they share, and each one's types.
"""

PRIVATE = re.compile(
    r"^namespace detail[\w:]* \{\n.*?^\}(?:  // namespace[^\n]*)?$", re.MULTILINE | re.DOTALL
)
DECLARATION = re.compile(
    r"""^(?P<comment>(?:///.*\n)*)
        (?P<code>(?:template\ <.*\n(?:\ .*\n)*)?
                 (?P<keyword>struct|enum\ class|class|using)\ (?P<name>[A-Z]\w*)\b[^;\n].*\n
                 (?:(?:\ .*)?\n(?=[ \n}]))*(?:\ .*\n)?(?:\};\n)?)""",
    re.MULTILINE | re.VERBOSE,
)
# What says nothing of an operator: equality, and the fields that only the library sets.
NOISE = re.compile(r"\n?  bool operator==.*\n|(?:  ///.*\n)*  .*detail::.*\{\};\n")
LONG_BODY = re.compile(r" \{\n(?:    .*\n)+  \}")


@dataclass(frozen=True)
class Declaration:
    header: Path
    keyword: str
    name: str
    comment: str
    code: str

    def is_data(self) -> bool:
        return self.keyword in ("struct", "enum class") and not self.code.rstrip().endswith("{};")

    def prose(self) -> str:
        return re.sub(r"^/// ?", "", self.comment, flags=re.MULTILINE)

    def listing(self) -> str:
        return self.comment + LONG_BODY.sub(";", NOISE.sub("", self.code.rstrip() + "\n"))

    def constructors(self) -> Iterator[str]:
        """Those of a class, which name its weights in their order."""
        pattern = rf"^((?:  ///.*\n)*)  (?:WEFT_INLINE )?(?:explicit )?({self.name}\([^:]*?\))\n? +:"
        for comment, signature in re.findall(pattern, self.code, re.MULTILINE):
            yield f"{comment.replace('  ///', '///')}{' '.join(signature.split())};\n"


def read_declarations() -> dict[str, Declaration]:
    found = [
        Declaration(header, **match.groupdict())
        for header in sorted(HEADER_DIR.rglob("*.hpp"))
        if header.name != "layer_kernel.hpp"  # that is for backends, and no operator's
        for match in DECLARATION.finditer(PRIVATE.sub("", header.read_text(encoding="utf-8")))
    ]
    return {declaration.name: declaration for declaration in found}


def fenced(listings: Iterable[str]) -> str:
    """The tests compile blocks that are marked `cpp` as programs, and these are only extracts."""
    code = "\n".join(listings)
    return f"\n```c++\n{code}```\n" if code else ""


def operator_entry(operator: Declaration, data: list[Declaration]) -> str:
    if not operator.comment:
        raise SystemExit(f"{operator.header}: {operator.name} needs a comment for {PAGE.name}")
    source = operator.header.relative_to(ROOT).as_posix()
    include = f"`<weft/cpu/{operator.header.name}>` ([source](../{source}))"
    listings = [*(declaration.listing() for declaration in data), *operator.constructors()]
    return f"\n## {operator.name}\n\n{include}\n\n{operator.prose()}{fenced(listings)}"


def page() -> str:
    declarations = read_declarations()
    names = sorted(name.removesuffix("Params") for name in declarations if name.endswith("Params"))
    unlisted = [declaration for declaration in declarations.values() if declaration.is_data()]
    entries = []
    for name in names:
        headers = {declarations[name].header, declarations[f"{name}Params"].header}
        entries.append(
            operator_entry(declarations[name], [data for data in unlisted if data.header in headers])
        )
        unlisted = [data for data in unlisted if data.header not in headers]
    contents = ", ".join(f"[{name}](#{name.lower()})" for name in names)
    shared = fenced(data.listing() for data in unlisted)
    index = f"{contents}, and [shared types](#shared-types)."
    return f"{INTRODUCTION}\n{index}\n{''.join(entries)}\n## Shared types\n{shared}"

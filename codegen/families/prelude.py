"""What every program starts with: the element types, and the arithmetic that all backends share."""

from dataclasses import dataclass

from codegen.family import Family


@dataclass(frozen=True)
class ElementType:
    name: str
    storage: str
    value: str
    """The type in which a loaded element is computed with."""
    size: int


TYPES = (
    ElementType("f32", "float", "float", 4),
    ElementType("f16", "half", "float", 2),
    ElementType("i8", "char", "int", 1),
    ElementType("u8", "uchar", "int", 1),
    ElementType("i16", "short", "int", 2),
    ElementType("u16", "ushort", "int", 2),
    ElementType("i32", "int", "int", 4),
    ElementType("i64", "long", "long", 8),
    ElementType("b8", "uchar", "int", 1),
)

FAMILY = Family("prelude", {"types": TYPES})

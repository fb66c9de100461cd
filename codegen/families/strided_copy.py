"""The strided-copy family, which moves words of each size and never looks at their type."""

from codegen.family import Family

WORDS = ("uchar", "ushort", "uint", "uint2", "uint4")
"""The type of a word of `1 << index` bytes."""

FAMILY = Family(
    "strided_copy",
    {
        "words": WORDS,
        "elements": {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"},
        "quantized": ("i8", "u8", "i16"),
        "slots": 8,
    },
)

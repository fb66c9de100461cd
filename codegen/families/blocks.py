"""Products with block weights."""

from codegen.family import Family

FAMILY = Family("blocks")

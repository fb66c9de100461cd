"""The gather family."""

from codegen.families.strided_copy import WORDS
from codegen.family import Family

FAMILY = Family("gather", {"words": WORDS})

"""Reductions, pooling, and the search for an extreme."""

from codegen.family import Family

FAMILY = Family("reduce")

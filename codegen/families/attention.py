"""Attention with a running softmax."""

from codegen.family import Family

FAMILY = Family("attention")

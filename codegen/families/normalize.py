"""Softmax and the normalisations."""

from codegen.family import Family

FAMILY = Family("normalize")

"""Quantises activations as they run, and rescales the sums of their products."""

from codegen.family import Family

FAMILY = Family("dynamic")

"""Nearest and bilinear resizing."""

from codegen.family import Family

FAMILY = Family("resize")

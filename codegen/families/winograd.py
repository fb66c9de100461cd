"""The transforms of Winograd convolution."""

from codegen.family import Family

FAMILY = Family("winograd")

"""The depthwise convolution."""

from codegen.family import Family

FAMILY = Family("depthwise")

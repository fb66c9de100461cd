"""The depthwise convolution."""

from codegen.families.map import LINKS
from codegen.family import Family

FAMILY = Family("depthwise", LINKS)

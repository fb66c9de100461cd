"""The transforms of Winograd convolution."""

from codegen.families.map import LINKS
from codegen.family import Family

FAMILY = Family("winograd", LINKS)

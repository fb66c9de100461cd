"""The implicit GEMM of the convolutions, the fully connected layer and BatchMatMul."""

from codegen.families.map import LINKS
from codegen.family import Family

FAMILY = Family("gemm", LINKS)

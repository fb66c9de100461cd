"""The implicit GEMM of the convolutions, the fully connected layer and BatchMatMul."""

from codegen.family import Family

FAMILY = Family("gemm")

"""Packs the operands of a BatchMatMul on the device."""

from codegen.family import Family

FAMILY = Family("gemm_packing")

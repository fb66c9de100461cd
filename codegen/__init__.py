"""Turns the templates in kernels_cl/ into the headers in include/weft/detail/opencl/generated/."""

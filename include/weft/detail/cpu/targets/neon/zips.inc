#include "weft/detail/cpu/targets/parts/xsimd_zips.inc"

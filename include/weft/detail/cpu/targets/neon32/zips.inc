#include "weft/detail/cpu/targets/parts/narrow_zips.inc"

#include "weft/detail/io/npy.ipp"
#include "weft/detail/profile/layer_table.ipp"

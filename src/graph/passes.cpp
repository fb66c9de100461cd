#include "weft/detail/graph/passes/optimize.ipp"

#include "weft/detail/graph/compile.ipp"
#include "weft/detail/graph/runtime/execution.ipp"
#include "weft/detail/graph/runtime/network.ipp"

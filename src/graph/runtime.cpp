#include "weft/detail/graph/compile.ipp"
#include "weft/detail/graph/runtime/control_runners.ipp"
#include "weft/detail/graph/runtime/execution.ipp"
#include "weft/detail/graph/runtime/network.ipp"

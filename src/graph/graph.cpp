#include "weft/detail/graph/graph.ipp"
#include "weft/detail/graph/shape_of.ipp"
#include "weft/detail/graph/topology.ipp"
#include "weft/detail/io/dot.ipp"

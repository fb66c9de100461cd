#include "weft/detail/graph/backends/cpu.ipp"
#include "weft/detail/graph/backends/reference.ipp"
#include "weft/graph/backends/cpu.hpp"

template std::shared_ptr<const weft::Backend> weft::backend(const Cpu&);
template std::shared_ptr<const weft::Backend> weft::backend(const Reference&);

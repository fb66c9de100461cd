#include "weft/graph/backends/cpu.hpp"

#include "backends/backends.hpp"

std::shared_ptr<const weft::Backend> prebuilt::backend(const weft::Cpu& cpu) { return weft::backend(cpu); }

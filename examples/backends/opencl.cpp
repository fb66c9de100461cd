#include "weft/graph/backends/opencl.hpp"

#include "backends/backends.hpp"

std::shared_ptr<const weft::Backend> prebuilt::backend(const weft::OpenCL& gpu) { return weft::backend(gpu); }

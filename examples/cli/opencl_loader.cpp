// The command loads the OpenCL library at run time, so that it also starts where there is none.

#include "weft/opencl/loader.hpp"

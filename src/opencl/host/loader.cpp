// A unit of its own, so that a program which includes the loader itself can do without it.

#include "weft/opencl/loader.hpp"

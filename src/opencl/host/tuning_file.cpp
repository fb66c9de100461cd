#include "weft/detail/opencl/runtime/tuning_file.ipp"
